"""Which agents and lanes have been renamed, going by the policy's earlier versions.

A wrong guess would give one agent another's claims and verdicts, so a doubtful name has no heir.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import product

from contracts.policy.model import Policy
from contracts.policy.sections import Agent

_LIKENESSES: tuple[Callable[[Agent, Agent], bool], ...] = (
    lambda a, b: a == b,
    lambda a, b: a.evolve(lanes=b.lanes) == b,
    lambda a, b: not set(a.accounts).isdisjoint(b.accounts),
)
"""From the closest to the loosest."""


def renames(earlier: Iterable[Policy], now: Policy) -> dict[str, str]:
    """Today's name for each that is gone. `earlier` has the newest first, which counts most."""
    versions, found = list(earlier), dict[str, str]()
    for then in versions:
        pairs = _agents(then, now, found).items()
        agents = {old: new for old, new in pairs if not _were_both_in(versions, old, new)}
        found = _lanes(then, now, agents) | agents | found
    return found


def _agents(then: Policy, now: Policy, known: dict[str, str]) -> dict[str, str]:
    """A name went and a name came, and each resembles the other alone."""
    gone = {name: it for name, it in then.actors.items() if not now.is_agent_or_lane(name)}
    come = {name: it for name, it in now.actors.items() if name not in then.actors}
    pairs = {old: new for old, new in known.items() if old in gone}
    for is_like in _LIKENESSES:
        free = product(gone.keys() - pairs, come.keys() - pairs.values())
        alike = [(old, new) for old, new in free if is_like(gone[old], come[new])]
        mentions = Counter(name for pair in alike for name in pair)
        pairs |= {old: new for old, new in alike if mentions[old] == mentions[new] == 1}
    return pairs


def _were_both_in(versions: Iterable[Policy], one: str, other: str) -> bool:
    """Then they are two agents, and one was removed."""
    return any(one in it.actors and other in it.actors for it in versions)


def _lanes(then: Policy, now: Policy, agents: dict[str, str]) -> dict[str, str]:
    """A lane went, and its agents have another in its place."""
    today = {name: agents.get(name, name) for name in then.actors}
    gone = _by_agents(then, (it for it in then.lanes if not now.is_agent_or_lane(it)))
    come = _by_agents(now, (it for it in now.lanes if it not in then.lanes))
    pairs: dict[str, str] = {}
    for members, lanes in gone.items():
        # Among lanes of the very same agents, going by their order gives nobody another's work.
        if len(heirs := come.get(frozenset(map(today.__getitem__, members)), [])) == len(lanes):
            pairs |= zip(lanes, heirs, strict=True)
        elif len(gained := _gained_by(members, then, now, today)) == 1:
            pairs |= dict.fromkeys(lanes, gained.pop())
    return pairs


def _by_agents(policy: Policy, lanes: Iterable[str]) -> dict[frozenset[str], list[str]]:
    """In the order of the file."""
    wanted, found = set(lanes), dict[frozenset[str], list[str]]()
    for lane in dict.fromkeys(it for agent in policy.actors.values() for it in agent.lanes):
        if lane in wanted:
            found.setdefault(frozenset(policy.agents_for(lane)), []).append(lane)
    return found


def _gained_by(names: Iterable[str], then: Policy, now: Policy, today: dict[str, str]) -> set[str]:
    kept = ((then.actors[it], now.actors[today[it]]) for it in names if today[it] in now.actors)
    return {lane for was, agent in kept for lane in agent.lanes if lane not in was.lanes}
