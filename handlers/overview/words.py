"""The overview's short phrases, in plain text."""

from datetime import datetime, timedelta, tzinfo

from contracts.core.text import counted, moment
from contracts.policy.model import Policy
from contracts.report.findings import Summary
from contracts.workflow.labels import State
from contracts.workflow.wakes import At, Now
from handlers.core.wakes import describe
from handlers.core.wording import words
from handlers.notifications.view import without_markup
from handlers.overview.agents import AgentStatus

NEEDS_NO_YEAR = timedelta(days=180)
_UNITS = (("d", 86_400, 2), ("h", 3_600, 1), ("m", 60, 1))


def age(since: datetime, now: datetime) -> str:
    """Such as `12m`, `30h` or `3d`, rounded down."""
    seconds = int((now - since).total_seconds())
    fitting = (
        f"{seconds // size}{unit}" for unit, size, least in _UNITS if seconds >= size * least
    )
    return next(fitting, "<1m")


def ago(at: datetime, now: datetime) -> str:
    return "just now" if (now - at).total_seconds() < 60 else f"{age(at, now)} ago"


def day_and_time(at: datetime, zone: tzinfo) -> str:
    local = at.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %H:%M %Z}"


def wait_of(item: Summary, policy: Policy, zone: tzinfo, now: datetime) -> str:
    """On what it waits, or until when."""
    record, wake = item.record, item.record.wake
    owner = record.owner or "nobody"
    if isinstance(wake, Now):
        action = without_markup(words(record.action)).rstrip(".")
        return f"on {owner} for {age(wake.since, now)}" + (f": {action}" if action else "")
    if isinstance(wake, At):
        spell = day_and_time if wake.at - now < NEEDS_NO_YEAR else moment
        return f"wakes {owner} on {spell(wake.at, zone)}"
    when = without_markup(describe(wake, item.ref.repo, policy)) if wake else "never"
    return f"wakes {owner} {when}"


def ending_of(item: Summary) -> str:
    state = item.record.state
    return "merged" if item.subject.is_pull and state == State.DONE else str(state)


def queue_of(agent: AgentStatus) -> str:
    parts = (
        counted(agent.turns, "turn") * bool(agent.turns),
        f"{agent.ready:,} ready" * bool(agent.ready),
    )
    return f"Queue: {', '.join(filter(None, parts)) or 'empty'}"


def sign_of_life(agent: AgentStatus, now: datetime) -> str:
    return f"seen {ago(agent.seen_at, now)}" if agent.seen_at else "not seen yet"


def hold_on(agent: AgentStatus, zone: tzinfo) -> str:
    """Why no runner starts it."""
    if agent.rests_until:
        return f"At its usage limit until {day_and_time(agent.rests_until, zone)}"
    return f"Runners are paused by {agent.paused_by}" if agent.paused_by else ""
