"""How soon each need is worth an interruption."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from contracts.policy.model import Policy
from contracts.report.findings import StallCode
from handlers.interruptions.memory import Heard
from handlers.interruptions.needs import Need
from handlers.interruptions.person import Person

WAIT = timedelta(minutes=3)
"""A need that passes sooner is never told."""
AFTER_OWN_ACT = timedelta(hours=1)
FALL_BACK_AFTER = timedelta(minutes=15)
"""For this long a channel is tried alone."""
IGNORED_FOR, MANY_IGNORED = timedelta(weeks=1), 3
DAY = timedelta(days=1)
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


def ignores_stalls(needs: Sequence[Need], now: datetime) -> bool:
    old = (it for it in needs if it.stall and now - it.stall.counts_from >= IGNORED_FOR)
    return sum(1 for _ in old) >= MANY_IGNORED


def can_wait(need: Need, person: Person) -> bool:
    """Whether it can be left to the digest: it is not theirs by name, and no agent waits for it."""
    item, policy = need.item, person.policies[need.repo]
    if need.holds_up or (item and _is_agents_work(need, policy)):
        return False
    if need.kind == "stall":
        return need.stall is not None and need.stall.code not in _GRAVE
    return need.owner != person.name and need.kind not in ("question", "signal")


def _is_agents_work(need: Need, policy: Policy) -> bool:
    assert need.item is not None
    record, author = need.item.record, need.item.subject.author
    bypass = record.review.bypass if record.review else None
    accounts = (author, bypass.by if bypass else None)
    return bool(record.work and record.work.latest) or any(
        policy.agents_on(account) for account in accounts if account
    )


def reminder_after(need: Need, told_at: datetime) -> datetime | None:
    """When it is overdue, and then 2, 8, 26 and 80 days later."""
    if need.stall is None:
        return None
    late = need.stall.counts_from + (DAY if need.kind == "stall" else timedelta())
    return next((at for n in range(5) if (at := late + (3**n - 1) * DAY) > told_at), None)
