"""How long an owner has, once woken."""

from datetime import datetime

from contracts.policy.model import Policy
from contracts.record import Record
from contracts.times.working_days import after_working_time
from contracts.workflow.actors import AGENTS, OPERATOR
from contracts.workflow.wakes import Now


def answer_by(record: Record, policy: Policy) -> datetime | None:
    """Moving the item restarts the time. Talk does not, nor does anything that the App does."""
    if record.owner is None or not isinstance(record.wake, Now):
        return None
    start = max(record.wake.noticed_at, record.moved_at or record.wake.noticed_at)
    if record.standing in AGENTS:
        return start + policy.durations.respond_agent
    start = _told_at(record, start, policy)
    if record.standing == "outsider":
        return start + policy.durations.respond_outsider
    if not record.wake.escalates:
        return start + policy.durations.respond
    return after_working_time(start, policy.durations.respond, policy.zone)


def _told_at(record: Record, woken_at: datetime, policy: Policy) -> datetime:
    """Nobody is told in their quiet hours. The operators' time runs once the first of them is."""
    is_urgent = record.signal is not None and policy.signals.is_urgent(record.signal.source)
    if is_urgent or not (isinstance(record.wake, Now) and record.wake.escalates):
        return woken_at
    names = policy.operators if record.owner == OPERATOR else ()
    all_hours = map(policy.quiet_hours, names or [record.owner or ""])
    return min(hours.end_after(woken_at) if hours else woken_at for hours in all_hours)


def left_by(record: Record) -> tuple[str, ...]:
    """The silent agents whose turn the operators have. Their stall says so, and nothing else."""
    return record.escalation.agents if record.escalation and record.owner == OPERATOR else ()
