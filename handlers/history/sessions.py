"""Items that were an agent's to move for a whole session, which it never touched."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from contracts.policy.model import Policy
from contracts.workflow.events import Commanded
from contracts.workflow.wakes import Now
from handlers.history.records import RecordHistory
from handlers.history.samples import Trial


@dataclass
class Session:
    """All that GitHub knows of one is the commands that carry its `session=`."""

    times: list[datetime] = field(default_factory=list)
    touched: set[RecordHistory] = field(default_factory=set)


def untouched(histories: list[RecordHistory], policy: Policy, now: datetime) -> Iterator[Trial]:
    """A trial for each item that was due when a session began, dated by the session's end."""
    sessions, owned = _sessions(histories), _by_owner(histories)
    latest: dict[str, datetime] = {}
    for (actor, _), session in sessions.items():
        latest[actor] = max(min(session.times), latest.get(actor, session.times[0]))
    for (actor, _), session in sessions.items():
        start, end = min(session.times), max(session.times)
        if latest[actor] <= end and now < end + policy.durations.lease:
            continue  # It may still be running.
        for past in owned[actor]:
            if _is_due(past, actor, start):
                left = past not in session.touched and _was_untouched(past, actor, start, end)
                yield Trial.settled(end, left)


def _sessions(histories: list[RecordHistory]) -> dict[tuple[str, str], Session]:
    sessions: defaultdict[tuple[str, str], Session] = defaultdict(Session)
    for past in histories:
        for entry in past.ledger.entries:
            options = entry.event.line.options if isinstance(entry.event, Commanded) else {}
            if entry.actor and (name := options.get("session")):
                sessions[entry.actor, name].times.append(entry.event.at)
                sessions[entry.actor, name].touched.add(past)
    return sessions


def _by_owner(histories: list[RecordHistory]) -> defaultdict[str | None, set[RecordHistory]]:
    owned: defaultdict[str | None, set[RecordHistory]] = defaultdict(set)
    for past in histories:
        for version in past.versions:
            owned[version.record.owner].add(past)
    return owned


def _is_due(past: RecordHistory, actor: str, at: datetime) -> bool:
    """As the item stood just before `at`: the session's first command may be about it."""
    earlier = [version.record for version in past.versions if version.start < at]
    if not earlier or earlier[-1].owner != actor or (wake := earlier[-1].wake) is None:
        return False
    return isinstance(wake, Now) or wake.kind == "lease"


def _was_untouched(past: RecordHistory, actor: str, start: datetime, end: datetime) -> bool:
    during = (each.entry for each in past.versions if each.entry and start <= each.start <= end)
    return past.is_open_at(end) and not any(entry.actor == actor for entry in during)
