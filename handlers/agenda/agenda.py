"""An actor's agenda, from summaries, policies and the time."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from contracts.core.refs import ItemRef
from contracts.openwork.model import STATUSES
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.workflow.labels import State
from contracts.workflow.wakes import Now
from handlers.agenda.identity import Identity
from handlers.agenda.item import AgendaItem, assess
from handlers.agenda.reasons import PullDetails, handed_off, reasons
from handlers.claims.silences import silence_of
from handlers.claims.state import counted_claim, work_of
from handlers.core.index import Index
from handlers.core.overdue import left_by
from handlers.runs.state import runs_of


def agenda(
    actor: Mapping[str, Identity],
    index: Index,
    now: datetime,
    pulls: Mapping[ItemRef, PullDetails] | None = None,
) -> list[AgendaItem]:
    """Most urgent first. `actor` is by repository, since each policy says who an account is.

    Without `pulls`, a review that was requested is the actor's only once the turn is.
    """
    held, found = claims_held(index), []
    for repo, me in actor.items():
        own_pulls = handed_off(index, me.actor.name)
        for summary in (_as_left(item, me) for item in index.in_repo(repo)):
            details = (pulls or {}).get(summary.ref, PullDetails())
            why = tuple(reasons(summary, me, details, own_pulls))
            if why or me.is_operator:
                found.append(assess(summary, why, me, index, now, held[me.actor.name]))
    return sorted((item for item in found if item.reasons), key=lambda item: _urgency(item, now))


def _as_left(item: Summary, me: Identity) -> Summary:
    """A turn that the operators keep for a silent agent is still overdue for that agent."""
    record, name = item.record, me.actor.name
    silence = silence_of(record, name)
    if not (silence and name in left_by(record)) or record.state == State.READY:
        return item
    woken_at = silence.at - me.policy.durations.respond_agent
    wake = Now(kind="now", since=woken_at, noticed_at=woken_at)
    was = {"owner": name, "standing": "agent", "wake": wake, "escalation": None}
    return replace(item, record=record.model_copy(update=was))


def to_claim(items: Iterable[AgendaItem]) -> list[AgendaItem]:
    """Those that `/claim` would grant, best first."""
    return sorted((item for item in items if item.claimable), key=preference)


def claims_held(index: Index) -> Counter[str]:
    claims = (counted_claim(item.record) for item in index if not item.closed_at)
    return Counter(claim.actor for claim in claims if claim)


def _urgency(item: AgendaItem, now: datetime) -> tuple[object, ...]:
    rank = STATUSES.index(item.status)
    if item.status == "claimable":
        return rank, *preference(item)
    due_at = item.overdue_at if item.status in ("overdue", "due") else None
    return rank, due_at or item.since or now, item.summary.ref


def preference(item: AgendaItem) -> tuple[bool, int, int, bool, bool, datetime, ItemRef]:
    """By priority, by what it holds up, then the actor's own, the woken, the longest waiting."""
    summary, name = item.summary, item.me.actor.name
    record = summary.record
    first = _gave_up(record, name), summary.priority, -item.holds_up
    since = record.moved_at or summary.subject.created_at
    return *first, record.owner != name, not isinstance(record.wake, Now), since, summary.ref


def _gave_up(record: Record, name: str) -> bool:
    """Such a task comes last, or it would be taken for ever. A run's release has a back-off."""
    handoff, run = work_of(record).handoff, runs_of(record).last
    if handoff is None or (run and run.claim == handoff.claim.number):
        return False
    return handoff.outcome == "released" and handoff.claim.actor == name
