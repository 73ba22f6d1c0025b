"""How soon each need is worth an interruption."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from contracts.policy.model import Policy
from contracts.report.findings import StallCode
from handlers.claims.state import work_of
from handlers.interruptions.memory import Heard
from handlers.interruptions.needs import Need
from handlers.interruptions.person import MONDAY, Person

Pace = Literal["at once", "daily", "weekly"]
"""For what can wait: in a message of its own, or in which digest."""

WAIT = timedelta(minutes=3)
"""A need that passes sooner is never told."""
AFTER_OWN_ACT = timedelta(hours=1)
MANY = 3
DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
_GRAVE = {
    StallCode.BAD_POLICY,
    StallCode.TAMPERED,
    StallCode.UNWRITABLE,
    StallCode.STOPPED,
    StallCode.NO_HANDOFF,
    StallCode.BAD_BRIEF,
}


def is_urgent(need: Need, policy: Policy) -> bool:
    signal = need.item.record.signal if need.item and need.kind == "signal" else None
    return signal is not None and policy.signals.is_urgent(signal.source)


def ripe_at(need: Need, person: Person, heard: Heard) -> datetime:
    """When a need may first be told, were it day."""
    policy = person.policies[need.repo]
    if need.agent or is_urgent(need, policy):
        return need.since  # Word of a stopped agent has been held back already.
    if need.kind == "stall":
        waited = need.since if person.is_agent else need.since + WAIT
        return max(waited, heard.stalls_at + policy.durations.announce)
    return need.since + (AFTER_OWN_ACT if person.is_among([need.attention.caused_by]) else WAIT)


def minor_pace(needs: Sequence[Need], heard: Heard, now: datetime) -> Pace:
    """It slows for someone who has had many such messages this week, or leaves stalls lying."""
    ignored = sum(1 for it in needs if it.stall and it.stall.counts_from <= now - WEEK)
    lately = sum(1 for at in heard.minor if at > now - WEEK)
    if ignored >= MANY:
        return "weekly"
    return "daily" if lately >= MANY else "at once"


def can_wait(need: Need, person: Person) -> bool:
    """Whether it can be left to the digest: it is not theirs by name, and no agent waits for it."""
    if blocks(need, person):
        return False
    if need.kind == "stall":
        return need.stall is not None and need.stall.code not in _GRAVE
    return need.owner != person.name and need.kind not in ("question", "signal")


def can_wait_a_week(need: Need, person: Person, is_told: bool) -> bool:
    """A stall that is listed for only a few days would be gone by then."""
    if is_told:
        return not blocks(need, person)
    return can_wait(need, person) and not (need.stall and need.stall.expires)


def blocks(need: Need, person: Person) -> bool:
    """Whether other work, or an agent, waits for it."""
    return bool(need.holds_up or need.agent) or _is_agents_work(need, person.policies[need.repo])


def _is_agents_work(need: Need, policy: Policy) -> bool:
    if need.item is None:
        return False
    record, author = need.item.record, need.item.subject.author
    bypass = record.review.bypass if record.review else None
    accounts = (author, bypass.by if bypass else None)
    return bool(work_of(record).latest) or any(map(policy.agents_on, filter(None, accounts)))


def reminder_after(need: Need, told_at: datetime, person: Person) -> datetime | None:
    """Once it is overdue, and then ever more seldom. From the second week on, only on a Monday."""
    if need.stall is None or (need.agent and not need.holds_up):
        return None  # A stopped agent whose lane has taken over is not worth a second message.
    if need.grew_at and need.grew_at > told_at:
        return need.grew_at
    late = need.stall.counts_from + (DAY if need.kind == "stall" else timedelta())
    early = [late + days * DAY for days in ((0, 1, 3) if blocks(need, person) else (0,))]
    if at := next((at for at in early if at > told_at), None):
        return at
    mondays = (person.morning_after(late + weeks * WEEK, MONDAY) for weeks in (1, 3, 7, 15))
    return next((at for at in mondays if at > told_at), None)
