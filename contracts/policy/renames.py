"""Which agents and lanes have been renamed, going by the policy's earlier versions."""

from collections.abc import Iterable, Sequence

from contracts.policy.model import Policy


def renames(earlier: Iterable[Policy], now: Policy) -> dict[str, str]:
    """Today's name for each that is gone. `earlier` has the newest first, which counts most."""
    found: dict[str, str] = {}
    for then in earlier:
        agents = _agents(then, now)
        found = _lanes(then, now, agents) | agents | found
    return found


def _agents(then: Policy, now: Policy) -> dict[str, str]:
    """A name went, and one came on the same account. If several did, their order pairs them."""
    gone = [name for name in then.actors if not now.is_agent_or_lane(name)]
    come = [name for name in now.actors if name not in then.actors]
    pairs: dict[str, str] = {}
    for name in gone:
        accounts = set(then.actors[name].accounts)
        rivals = [it for it in gone if accounts & set(then.actors[it].accounts)]
        heirs = [it for it in come if accounts & set(now.actors[it].accounts)]
        alike = [it for it in heirs if now.actors[it] == then.actors[name]]
        twins = [it for it in rivals if then.actors[it] == then.actors[name]]
        if heir := _heir(name, twins, alike) or _heir(name, rivals, heirs):
            pairs[name] = heir
    return pairs


def _lanes(then: Policy, now: Policy, agents: dict[str, str]) -> dict[str, str]:
    """A lane went, and one of its agents has another in its place."""
    pairs: dict[str, str] = {}
    for name, was in then.actors.items():
        if agent := now.actors.get(agents.get(name, name)):
            gone = [lane for lane in was.lanes if not now.is_agent_or_lane(lane)]
            come = [lane for lane in agent.lanes if lane not in was.lanes]
            pairs = {it: heir for it in gone if (heir := _heir(it, gone, come))} | pairs
    return pairs


def _heir(name: str, gone: Sequence[str], come: Sequence[str]) -> str | None:
    """Several that became one were merged. Any other mismatch would be a guess."""
    if len(come) == 1:
        return come[0]
    return come[gone.index(name)] if len(come) == len(gone) else None
