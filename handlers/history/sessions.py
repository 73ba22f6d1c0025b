"""Items that were an agent's to move for a whole session, which it never touched."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from contracts.policy.model import Policy
from contracts.workflow.events import Commanded
from contracts.workflow.wakes import Now
from handlers.history.life import Life
from handlers.history.samples import Case


@dataclass
class Session:
    """All that GitHub knows of one is the commands that carry its `session=`."""

    times: list[datetime] = field(default_factory=list)
    touched: set[Life] = field(default_factory=set)


def untouched(lives: list[Life], policy: Policy, now: datetime) -> Iterator[Case]:
    """A case for each item that was due when a session began, dated by the session's end."""
    sessions, owned = _sessions(lives), _by_owner(lives)
    latest: dict[str, datetime] = {}
    for (actor, _), session in sessions.items():
        latest[actor] = max(min(session.times), latest.get(actor, session.times[0]))
    for (actor, _), session in sessions.items():
        start, end = min(session.times), max(session.times)
        if latest[actor] <= end and now < end + policy.durations.lease:
            continue  # It may still be running.
        for life in owned[actor]:
            if _is_due(life, actor, start):
                left = life not in session.touched and _lay_still(life, actor, start, end)
                yield Case.settled(end, left)


def _sessions(lives: list[Life]) -> dict[tuple[str, str], Session]:
    sessions: defaultdict[tuple[str, str], Session] = defaultdict(Session)
    for life in lives:
        for entry in life.ledger.entries:
            options = entry.event.line.options if isinstance(entry.event, Commanded) else {}
            if entry.actor and (name := options.get("session")):
                sessions[entry.actor, name].times.append(entry.event.at)
                sessions[entry.actor, name].touched.add(life)
    return sessions


def _by_owner(lives: list[Life]) -> defaultdict[str | None, set[Life]]:
    owned: defaultdict[str | None, set[Life]] = defaultdict(set)
    for life in lives:
        for stretch in life.stretches:
            owned[stretch.record.owner].add(life)
    return owned


def _is_due(life: Life, actor: str, at: datetime) -> bool:
    """As the item stood just before `at`: the session's first command may be about it."""
    earlier = [stretch.record for stretch in life.stretches if stretch.start < at]
    if not earlier or earlier[-1].owner != actor or (wake := earlier[-1].wake) is None:
        return False
    return isinstance(wake, Now) or wake.kind == "lease"


def _lay_still(life: Life, actor: str, start: datetime, end: datetime) -> bool:
    during = (each.entry for each in life.stretches if each.entry and start <= each.start <= end)
    return life.is_open_at(end) and not any(entry.actor == actor for entry in during)
