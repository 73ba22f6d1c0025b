"""The one stall for an agent that has stopped. It stands where the agent first fell silent."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from contracts.core.refs import ItemRef
from contracts.core.text import as_code, moment
from contracts.policy.model import Policy
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.actors import OPERATOR
from contracts.workflow.escalation import Silence
from handlers.core.index import Index

MOST_NAMED = 30


@dataclass(frozen=True)
class Stop:
    silence: Silence
    repo: str


def stops_in(repo: str, index: Index, policy: Policy) -> list[Stop]:
    """Including those that do not count yet."""
    stops = (_stop_of(agent, index) for agent in policy.actors)
    return [stop for stop in stops if stop and stop.repo == repo]


def _stop_of(agent: str, index: Index) -> Stop | None:
    return min(
        _unbroken(agent, index),
        key=lambda it: (it.silence.counts_from, it.silence.at, it.repo),
        default=None,
    )


def _unbroken(agent: str, index: Index) -> list[Stop]:
    acted = index.last_acted(agent)
    return [
        Stop(silence, ref.repo)
        for ref, silence in index.silences(agent).items()
        if acted is None or acted <= silence.at
    ]


def _name(stop: Stop) -> str:
    return f"{stop.silence.agent} {int(stop.silence.at.timestamp())}"


def stall_of(
    stop: Stop, index: Index, policy: Policy, may_see: Callable[[ItemRef], bool]
) -> Finding:
    agent, at = stop.silence.agent, stop.silence.at
    what = f"{as_code(agent)} let its time run out on {moment(at, policy.zone)}, and has stopped."
    return Finding(
        code=StallCode.STOPPED,
        item=None,
        about=_name(stop),
        also_about=tuple(map(_name, _unbroken(agent, index))),
        since=at,
        counts_from=stop.silence.counts_from,
        owner=OPERATOR,
        what=" ".join([what, *_holdings(agent, stop.repo, index, may_see)]),
        fix=f"Restart {as_code(agent)}, or pass its items on with `/next WHO`.",
    )


def _holdings(
    agent: str, repo: str, index: Index, may_see: Callable[[ItemRef], bool]
) -> Iterator[str]:
    silences = index.silences(agent)
    held = [
        it for it in index if it.ref in silences or (it.record.owner == agent and not it.ignored)
    ]
    held.sort(key=lambda it: (it.record.terminal, it.ref.repo != repo, it.ref))
    named = [item for item in held if may_see(item.ref)][:MOST_NAMED]
    places: defaultdict[str, list[str]] = defaultdict(list)
    for item in named:
        places[_place(item, agent)].append(as_code(item.ref.seen_from(repo)))
    yield from (f"{place}: {', '.join(names)}." for place, names in places.items())
    if rest := len(held) - len(named):
        yield f"Not named here: {rest:,} more."


def _place(item: Summary, agent: str) -> str:
    owner = item.record.owner
    if item.record.terminal:
        return "Closed since"
    return "It still holds" if owner == agent else f"Now with {as_code(owner or 'nobody')}"


def concerned(before: Summary | None, after: Summary, index: Index) -> set[ItemRef]:
    """The items whose silences, or whose report, a change to this one may bear on."""
    if before and _bearing(before) == _bearing(after):
        return set()
    records = [item.record for item in (before, after) if item]
    agents = {agent for agent, _ in after.acts} | {record.owner or "" for record in records}
    silent = {silence.agent for record in records for silence in record.silences}
    refs = {ref for agent in agents | silent for ref in index.silences(agent)}
    return refs | {after.ref} if silent else refs


def _bearing(item: Summary) -> tuple[object, ...]:
    return item.acts, item.record.owner, item.record.silences


def has_broken_silence(ref: ItemRef, index: Index) -> bool:
    silences = item.record.silences if (item := index.get(ref)) else ()
    return any((index.last_acted(it.agent) or it.at) > it.at for it in silences)
