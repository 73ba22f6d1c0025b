"""Which of a repository's items have failed since their last good pass."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.github import GitHubError


@dataclass(frozen=True)
class Failure:
    since: datetime
    last: datetime
    own_faults: int
    """How often the error was not GitHub's."""

    def lasts(self, grace: timedelta) -> bool:
        """GitHub's errors often pass. One of our own that comes twice will come again."""
        return self.own_faults > 1 or self.last - self.since > grace


class Failures:
    def __init__(self) -> None:
        self._by_number: dict[int, Failure] = {}

    def of(self, number: int) -> Failure | None:
        return self._by_number.get(number)

    def note(self, number: int, error: Exception, now: datetime) -> None:
        if getattr(error, "until", None):
            return  # It waits for its time, which is no fault.
        known = self.of(number) or Failure(now, now, 0)
        own_faults = known.own_faults + (not isinstance(error, GitHubError))
        self._by_number[number] = Failure(known.since, now, own_faults)

    def clear(self, number: int) -> None:
        self._by_number.pop(number, None)

    def excuse(self) -> None:
        """GitHub has failed the whole repository, so its errors say nothing about an item."""
        self._by_number = {n: each for n, each in self._by_number.items() if each.own_faults}

    def lasting(self, grace: timedelta) -> dict[int, Failure]:
        return {n: each for n, each in self._by_number.items() if each.lasts(grace)}
