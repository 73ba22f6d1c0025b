"""Someone who can be told, and which needs are theirs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from functools import cached_property

from contracts.policy.model import Policy
from contracts.times.quiet_hours import QuietHours
from handlers.interruptions.needs import Need

MORNING = time(9)
MONDAY, WORKING_DAYS = (0,), (0, 1, 2, 3, 4)


@dataclass(frozen=True)
class Person:
    """`name` may also be a team, an agent, or `operator` for a channel that the operators share."""

    name: str
    policies: Mapping[str, Policy]
    """By repository."""
    members: frozenset[str] = frozenset()
    """Those whom a shared name stands for."""
    needed_in: frozenset[str] = frozenset()

    @cached_property
    def is_agent(self) -> bool:
        return any(policy.is_agent_or_lane(self.name) for policy in self.policies.values())

    @cached_property
    def _login(self) -> str:
        """A name that stands for one person keeps that person's hours."""
        return min(self.members) if len(self.members) == 1 else self.name

    @cached_property
    def _clocks(self) -> list[Policy]:
        """Those that say when their night is: their own setting, or else where they are needed."""
        repos = sorted(self.policies, key=lambda repo: (repo not in self.needed_in, repo))
        ranked = [self.policies[repo] for repo in repos]
        settings = ((it, it.people.get(self._login)) for it in ranked)
        own = [policy for policy, it in settings if it and (it.timezone or it.quiet)]
        theirs = [it for it in ranked[: len(self.needed_in)] if it.quiet_hours(self._login)]
        others = (it for it in ranked if it.quiet_hours(self._login))
        return own[:1] or theirs or [next(others, ranked[0])]

    @cached_property
    def _quiet(self) -> list[QuietHours]:
        """Two nights at most, as three can leave no hour of the day."""
        all_hours = (policy.quiet_hours(self._login) for policy in self._clocks)
        return list(dict.fromkeys(filter(None, all_hours)))[:2]

    @property
    def _zone(self) -> tzinfo:
        return self._clocks[0].zone_of(self._login)

    def is_among(self, logins: Iterable[str | None]) -> bool:
        return any(it == self.name or it in self.members for it in logins)

    def awake_from(self, at: datetime) -> datetime:
        for hours in self._quiet * 2:  # One's end may lie within another's.
            at = hours.end_after(at)
        return at

    def morning_after(self, at: datetime, weekdays: Sequence[int] = WORKING_DAYS) -> datetime:
        first = self.day_start(at)
        days = (first + timedelta(days=n) for n in range(8))
        mornings = (datetime.combine(day, MORNING, day.tzinfo) for day in days)
        return next(it for it in mornings if it >= at and it.weekday() in weekdays)

    def day_start(self, at: datetime) -> datetime:
        local = at.astimezone(self._zone)
        return local.replace(hour=0, minute=0, second=0, microsecond=0)


def by_person(
    needs: Iterable[Need], names_behind: Callable[[str, str], Sequence[str]]
) -> dict[str, list[Need]]:
    """`names_behind` gives those who are told for an owner in a repository.

    Nobody is called to review their own change while someone else can be.
    """
    found: defaultdict[str, list[Need]] = defaultdict(list)
    for need in needs:
        names = names_behind(need.repo, need.owner)
        author = need.item.subject.author if need.item and need.kind == "review" else None
        for name in [it for it in names if it != author] or names:
            found[name].append(need)
    return found
