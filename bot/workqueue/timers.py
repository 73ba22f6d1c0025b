"""When each key is next due."""

import heapq
import itertools
from collections.abc import Hashable, Iterator
from datetime import datetime
from typing import Generic, TypeVar

from bot.github import Priority

K = TypeVar("K", bound=Hashable)


class Timers(Generic[K]):
    """A key has one timer per priority, so that an outsider's never replaces a wake."""

    def __init__(self) -> None:
        self._arrivals = itertools.count()
        self._due: dict[tuple[K, Priority], datetime] = {}
        self._alarms: list[tuple[datetime, int, tuple[K, Priority]]] = []

    def set(self, key: K, priority: Priority, when: datetime) -> None:
        """The earlier time stands."""
        if (timer := (key, priority)) not in self._due or when < self._due[timer]:
            self._due[timer] = when
            heapq.heappush(self._alarms, (when, next(self._arrivals), timer))
            self._drop_dead_alarms()

    def cancel(self, key: K) -> dict[Priority, datetime]:
        return {each: when for each in Priority if (when := self._due.pop((key, each), None))}

    def take_due(self, now: datetime) -> Iterator[tuple[K, Priority]]:
        while self._alarms and self._alarms[0][0] <= now:
            when, _, timer = heapq.heappop(self._alarms)
            if self._due.get(timer) == when:
                del self._due[timer]
                yield timer

    def _drop_dead_alarms(self) -> None:
        """Each run of a parked key leaves one behind, which could otherwise stay for months."""
        if len(self._alarms) > 2 * len(self._due):
            timers = self._due.items()
            self._alarms = sorted((when, next(self._arrivals), timer) for timer, when in timers)
