"""What each agent is doing, and what is queued for it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from contracts.core.refs import ItemRef
from contracts.report.findings import Summary
from handlers.claims.state import claim_on, why_unclaimable
from handlers.escalation.stopped import stops_in
from handlers.overview.model import Source
from handlers.runs.state import paused_by, run_on

Activity = Literal["stopped", "working", "resting", "paused", "waiting", "idle"]


class Task(NamedTuple):
    item: Summary
    since: datetime
    suspended: bool
    """The agent holds it, and waits for something."""


@dataclass
class AgentStatus:
    name: str
    tasks: list[Task] = field(default_factory=list)
    turns: int = 0
    """Items on which it has been woken, and has yet to start."""
    ready: int = 0
    """Tasks that it could claim once it has room. Others in its lanes count them too."""
    seen_at: datetime | None = None
    stopped: bool = False
    rests_until: datetime | None = None
    paused_by: ItemRef | None = None

    @property
    def activity(self) -> Activity:
        if self.stopped:
            return "stopped"
        if not all(task.suspended for task in self.tasks):
            return "working"
        if self.rests_until:
            return "resting"
        return "paused" if self.paused_by else "waiting" if self.tasks else "idle"


class _Queue(NamedTuple):
    tasks: Mapping[str, list[Task]]
    turns: int
    ready: int


def statuses(sources: Iterable[Source], now: datetime) -> list[AgentStatus]:
    """By name, so that rows keep their places."""
    agents: dict[str, AgentStatus] = {}
    for source in sources:
        for name in source.policy.actors:
            _add_standing(agents.setdefault(name, AgentStatus(name)), source, now)
        _add_work(agents, source)
        for stop in stops_in(source.repo, source.index, source.policy):
            agents[stop.silence.agent].stopped |= stop.silence.counts_from <= now
    return [agents[name] for name in sorted(agents)]


def _add_standing(agent: AgentStatus, source: Source, now: datetime) -> None:
    repo, index = source.repo, source.index
    agent.seen_at = _latest(agent.seen_at, index.last_acted(agent.name, repo))
    agent.rests_until = _latest(agent.rests_until, index.rests(repo, now).get(agent.name))
    agent.paused_by = agent.paused_by or paused_by(index, repo)


def _add_work(agents: Mapping[str, AgentStatus], source: Source) -> None:
    """A lane's queue is the same for all its agents of one role, so it is gone through once."""
    items, queues = _by_holder(source), dict[tuple[str, str], _Queue]()
    for name, actor in source.policy.actors.items():
        for owner in dict.fromkeys((name, *actor.lanes)):
            if (key := (owner, actor.role)) not in queues:
                queues[key] = _queue(items[owner], name, source)
            agent, queue = agents[name], queues[key]
            agent.tasks += queue.tasks.get(name, ())
            agent.turns += queue.turns
            agent.ready += queue.ready


def _by_holder(source: Source) -> defaultdict[str | None, list[Summary]]:
    """By agent or lane. A claimed task stays its holder's while the turn is another's."""
    found: defaultdict[str | None, list[Summary]] = defaultdict(list)
    for item in source.index.in_group(source.repo, "with-agents").values():
        claim = claim_on(item.record)
        found[claim.actor if claim else item.record.owner].append(item)
    return found


def _queue(items: Iterable[Summary], agent: str, source: Source) -> _Queue:
    tasks, turns, ready = defaultdict(list), 0, 0
    for item in items:
        record, subject = item.record, item.subject
        if claim := claim_on(record):
            tasks[claim.actor].append(Task(item, claim.since, claim.until is None))
        elif run := run_on(record):
            tasks[run.actor].append(Task(item, run.since, suspended=False))
        elif not (
            subject.is_pull or why_unclaimable(record, subject.ref, agent, True, source.policy)
        ):
            ready += not item.obstacle
        elif record.wake and record.wake.kind == "now":
            turns += 1
    return _Queue(tasks, turns, ready)


def _latest(*times: datetime | None) -> datetime | None:
    return max(filter(None, times), default=None)
