"""From a person's needs, and what they have been told, to what they are told next."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from contracts.notifications.told import MOST_KEYS, Telling
from handlers.interruptions import pace
from handlers.interruptions.last_told import last_told, was_announced
from handlers.interruptions.memory import NEVER, Memory
from handlers.interruptions.needs import Need, in_order
from handlers.interruptions.person import MONDAY, WORKING_DAYS, Person

GATHER = timedelta(minutes=5)
"""A message waits this long at most for other needs that have begun."""
NEWS_FOR = timedelta(days=7)
"""The record of an older need may have closed with another item, so it is left to the digest."""


@dataclass(frozen=True)
class Message:
    to: str
    needs: tuple[Need, ...]
    """What holds up the most work first, then what is new to them."""
    due_at: datetime
    digest: bool = False
    minor: bool = False
    urgent: bool = False

    @property
    def patience(self) -> timedelta:
        """How long it may wait for the needs that an App which is behind has yet to find."""
        if self.urgent:
            return timedelta()
        blocks = any(need.agent or need.kind in ("question", "signal") for need in self.needs)
        return timedelta(minutes=10) if blocks else timedelta(hours=2)

    @property
    def fall_back_at(self) -> datetime:
        """Until then a channel that fails is tried again. After that they are mentioned."""
        return self.due_at + timedelta(minutes=2 if self.urgent else 15)

    def in_repo(self, repo: str) -> list[Need]:
        return [need for need in self.needs if need.repo == repo]

    def is_one_turn(self, repo: str) -> bool:
        """Then it is told on that item, and not as a list."""
        first, *others = self.in_repo(repo)
        return first.kind != "stall" and not (others or self.digest)

    def telling(self, repo: str, way: Literal["channel", "mention"], at: datetime) -> Telling:
        needs = self.in_repo(repo)
        return Telling(
            to=self.to,
            at=at,
            way=way,
            digest=self.digest,
            minor=self.minor,
            stalls=any(need.kind == "stall" for need in needs),
            needs=[need.key for need in needs[:MOST_KEYS]],
            more=len(needs[MOST_KEYS:]),
            horizon=max((need.since for need in needs[MOST_KEYS:]), default=None),
        )


def next_message(
    person: Person, needs: Sequence[Need], memory: Memory, now: datetime
) -> Message | None:
    """It is to be sent if `due_at` has come. Otherwise ask again then, or when a need changes."""
    person = replace(person, needed_in=frozenset(need.repo for need in needs))
    news, for_digest = _sort_out(person, [it for it in needs if not it.behind], memory, now)
    if urgent := [it for it in news if pace.is_urgent(it, person.policies[it.repo])]:
        return Message(person.name, tuple(urgent), min(it.since for it in urgent), urgent=True)
    digest_at = min((at for at in for_digest.values() if at), default=None)
    if not (times := [at for at in (_gathered(news.values()), digest_at) if at]):
        return None
    due_at = min(times) if person.is_agent else _awake(person, min(times), now)
    at = max(due_at, now)
    told = [need for need, ripe_at in news.items() if ripe_at <= at]
    listed = [need for need in for_digest if need.since <= at]
    # The day's digest goes along with any earlier message of that day.
    digest = digest_at is not None and person.day_start(digest_at) <= at
    minor = digest or all(pace.can_wait(need, person) for need in told)
    ordered = _news_first(told + listed * digest, person, memory)
    return Message(person.name, ordered, due_at, digest, minor)


def _news_first(needs: Sequence[Need], person: Person, memory: Memory) -> tuple[Need, ...]:
    """A long message names only its first needs, so reminders must not crowd out the others."""

    def rank(need: Need) -> tuple[int, bool]:
        return -need.holds_up, last_told(need, person, memory) is not None

    return tuple(sorted(in_order(needs), key=rank))


def _sort_out(
    person: Person, needs: Sequence[Need], memory: Memory, now: datetime
) -> tuple[dict[Need, datetime], dict[Need, datetime | None]]:
    """When each new need is ripe, and which digest each of the others asks for, if any."""
    heard, news, for_digest = memory.of[person.name], {}, dict[Need, datetime | None]()
    slowed = "at once" if person.is_agent else pace.minor_pace(needs, heard, now)
    for need in needs:
        told_at = last_told(need, person, memory)
        waits = slowed != "at once" and pace.can_wait(need, person)
        if told_at is None and not (waits or _is_old(need, now)):
            news[need] = pace.ripe_at(need, person, heard)
        elif not person.is_agent and (told_at is None or need.stall):
            at = (
                _reminder_at(need, max(told_at, heard.digest_at), person, memory)
                if told_at
                else pace.ripe_at(need, person, heard)
            )
            is_weekly = slowed == "weekly" and pace.can_wait_a_week(need, person, bool(told_at))
            for_digest[need] = at and _digest_at(person, at, heard.digest_at, is_weekly)
    return news, for_digest


def _is_old(need: Need, now: datetime) -> bool:
    return now - (need.wake.noticed_at if need.wake else need.since) > NEWS_FOR


def _reminder_at(need: Need, told_at: datetime, person: Person, memory: Memory) -> datetime | None:
    """What release 0.1 announced is listed in a digest, but is no reason for one."""
    return None if was_announced(need, memory) else pace.reminder_after(need, told_at, person)


def _gathered(ripe: Collection[datetime]) -> datetime | None:
    first = min(ripe, default=None)
    return first and max(at for at in ripe if at <= first + GATHER)


def _digest_at(person: Person, first: datetime, last: datetime, weekly: bool) -> datetime:
    earliest = first if last == NEVER else max(first, person.day_start(last) + pace.DAY)
    return person.morning_after(earliest, MONDAY if weekly else WORKING_DAYS)


def _awake(person: Person, due_at: datetime, now: datetime) -> datetime:
    """What fell due by day and could not be sent then waits for the morning too."""
    morning = person.awake_from(max(due_at, now))
    return morning if morning > now else person.awake_from(due_at)
