"""The overview, in one pass over the items. The inbox and `open-work --everyone` only show it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from heapq import nlargest, nsmallest

from contracts.core.refs import ItemRef
from contracts.policy.model import Policy
from contracts.report.findings import Summary
from contracts.workflow.actors import PEOPLE
from contracts.workflow.labels import TERMINAL, Kind
from handlers.claims.state import claim_on
from handlers.core.index import Index
from handlers.interruptions.needs import Need, in_order
from handlers.overview.agents import AgentStatus, statuses
from handlers.overview.model import Some, Source

LATELY = timedelta(days=7)
_TURN, _EVENT, _TIME = 1, 2, 3
_RANKS = {"now": _TURN, "time": _TIME} | dict.fromkeys(("blockers", "pr", "reply", "ci"), _EVENT)
"""Of the wakes that an item is shown to wait for."""


@dataclass(frozen=True)
class Overview:
    needs: Some[Need]
    agents: Sequence[AgentStatus]
    waiting: Some[Summary]
    """Other people's turns, then waits for items and events, then for a time, the soonest first."""
    done: Some[Summary]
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
    ours = [need for need in needs if need.repo in by_name]
    shown = in_order(need for need in ours if not need.behind)
    items, needed = _Sorted(now - LATELY), {need.item.ref for need in ours if need.item}
    for source in by_name.values():
        items.take(source.repo, source.index, needed)
    return Overview(
        needs=Some(shown[:most], len(shown)),
        agents=statuses(by_name.values(), items.of_agents, now),
        waiting=Some([it[-1] for it in nsmallest(most, items.waiting)], len(items.waiting)),
        done=Some(nlargest(most, items.done, key=ended_at), len(items.done)),
        sources=by_name,
        at=now,
    )


def ended_at(item: Summary) -> datetime:
    ending = item.record.ending
    return item.closed_at or (ending.at if ending else item.subject.created_at)


@dataclass
class _Sorted:
    since: datetime
    waiting: list[tuple[int, datetime, ItemRef, Summary]] = field(default_factory=list)
    """Each after its place in the order."""
    done: list[Summary] = field(default_factory=list)
    of_agents: defaultdict[tuple[str, str], list[Summary]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """By repository and by agent or lane."""

    def take(self, repo: str, index: Index, needed: Container[ItemRef]) -> None:
        """It reads each field once: with 10,000 items, that is where a page's time goes."""
        for item in index.in_repo(repo):
            record = item.record
            if item.ignored or not record.enrolled:
                continue
            if record.state in TERMINAL:
                if ended_at(item) >= self.since and _is_a_result(item, index):
                    self.done.append(item)
                continue
            standing, wake = record.standing, record.wake
            if claim := claim_on(record):  # It stays its holder's while the turn is another's.
                self.of_agents[repo, claim.actor].append(item)
            elif standing in ("agent", "lane"):
                self.of_agents[repo, record.owner or ""].append(item)
            if wake and (rank := _RANKS.get(wake.kind)) and (rank != _TURN or standing in PEOPLE):
                ref, at = item.subject.ref, wake.at if wake.kind == "time" else wake.since
                if ref not in needed:
                    self.waiting.append((rank, at, ref, item))


def _is_a_result(item: Summary, index: Index) -> bool:
    """A question is none, and a task stands for the pull request that closed it."""
    tasks = filter(None, map(index.get, item.links))
    return item.record.kind != Kind.REQUEST and not any(task.record.terminal for task in tasks)
