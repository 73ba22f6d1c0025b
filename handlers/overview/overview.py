"""The overview. The inbox and `open-work --everyone` only show it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from heapq import nlargest, nsmallest
from operator import attrgetter

from contracts.policy.model import Policy
from contracts.report.findings import Summary
from contracts.workflow.labels import Kind
from handlers.agenda.order import holds_up
from handlers.core.groups import Group
from handlers.core.index import Index
from handlers.core.overdue import left_by
from handlers.interruptions.needs import Need, in_order
from handlers.overview.agents import AgentStatus, statuses
from handlers.overview.model import Listing, Source, find

LATELY = timedelta(days=7)
_WAITING: dict[Group, str] = {"persons-turn": "since", "awaits-event": "since", "awaits-time": "at"}
"""In the order shown, each with the field of the wake that orders its items."""


@dataclass(frozen=True)
class Overview:
    needs: Listing[Need]
    agents: Sequence[AgentStatus]
    waiting: Listing[Summary]
    """Other people's turns, then waits for items and events, then for a time, the soonest first."""
    done: Listing[Summary]
    """The newest first."""
    sources: dict[str, Source]
    at: datetime

    def policy_of(self, item: Summary) -> Policy:
        return self.sources[item.ref.repo].policy


def overview(
    sources: Iterable[Source], needs: Iterable[Need], now: datetime, most: int = 50
) -> Overview:
    """Nothing outside `sources` is shown. As in a message, a root cause speaks for what is behind
    it. `most` limits each list."""
    by_name = {source.repo: source for source in sources}
    ours = needs_within(needs, by_name)
    shown = in_order(need for need in ours if not need.behind)
    done = [item for source in by_name.values() for item in _done(source, now - LATELY)]
    return Overview(
        needs=Listing(shown[:most], len(shown)),
        agents=statuses(by_name.values(), now),
        waiting=_waiting(by_name.values(), ours, most),
        done=Listing(nlargest(most, done, key=ended_at), len(done)),
        sources=by_name,
        at=now,
    )


def needs_within(needs: Iterable[Need], sources: Mapping[str, Source]) -> list[Need]:
    """Not even a count may tell of another repository."""
    ours = (need for need in needs if need.repo in sources)
    return [replace(it, holds_up=_held_up(it, sources)) if it.holds_up else it for it in ours]


def _held_up(need: Need, sources: Mapping[str, Source]) -> int:
    index = sources[need.repo].index
    if need.item:
        return holds_up(need.item.ref, index, sources)
    silent_on = (find(ref, sources) for ref in index.silences(need.agent or ""))
    seen = sum(need.agent in left_by(item.record) for item in silent_on if item)
    return min(seen, need.holds_up)


def ended_at(item: Summary) -> datetime:
    ending = item.record.ending
    return item.closed_at or (ending.at if ending else item.subject.created_at)


def _waiting(sources: Collection[Source], needs: Iterable[Need], most: int) -> Listing[Summary]:
    """What is not among the needs. A group whose rows are not reached is only counted."""
    needed: defaultdict[str, set[int]] = defaultdict(set)
    for ref in (need.item.ref for need in needs if need.item):
        needed[ref.repo].add(ref.number)
    rows, total = list[Summary](), 0
    for group, time in _WAITING.items():
        items = [it for source in sources for it in _others(source, group, needed[source.repo])]
        order = attrgetter(f"record.wake.{time}", "subject.ref")
        rows += nsmallest(most - len(rows), items, key=order)
        total += len(items)
    return Listing(rows, total)


def _others(source: Source, group: Group, numbers: set[int]) -> list[Summary]:
    items = source.index.in_group(source.repo, group)
    return [item for number, item in items.items() if number not in numbers]


def _done(source: Source, since: datetime) -> Iterator[Summary]:
    ended = source.index.in_group(source.repo, "ended").values()
    return (it for it in ended if ended_at(it) >= since and _is_a_result(it, source.index))


def _is_a_result(item: Summary, index: Index) -> bool:
    """A question is none, and a task stands for the pull request that closed it."""
    tasks = filter(None, map(index.get, item.links))
    return item.record.kind != Kind.REQUEST and not any(task.record.terminal for task in tasks)
