"""When a write may go out: one at a time, most urgent first, within GitHub's budget."""

import asyncio
import heapq
import itertools
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from enum import IntEnum

from bot.github.clock import Clock
from bot.github.errors import Deferred

CREATES_PER_MINUTE = 80


class Priority(IntEnum):
    """Most urgent first."""

    CHECK = 0
    COMMAND = 1
    WAKE = 2
    SIGNAL = 3
    REPORT = 4
    BOARD = 5


# A priority stops once this percentage of a limit is spent, by whomever.
SHARE = {
    Priority.CHECK: 100,
    Priority.COMMAND: 90,
    Priority.WAKE: 80,
    Priority.SIGNAL: 70,
    Priority.REPORT: 60,
    Priority.BOARD: 50,
}


class Pacer:
    """A lock that passes to the most urgent waiter, `interval` seconds after it was used."""

    def __init__(self, interval: float) -> None:
        self._interval = interval
        self._taken = False
        self._arrivals = itertools.count()
        self._waiting: list[tuple[Priority, int, asyncio.Future[None]]] = []

    @asynccontextmanager
    async def turn(self, priority: Priority) -> AsyncIterator[None]:
        await self._acquire(priority)
        try:
            yield
        except BaseException:
            self._pass_on()  # Nothing is sent, so the next write need not keep its distance.
            raise
        asyncio.get_running_loop().call_later(self._interval, self._pass_on)

    async def _acquire(self, priority: Priority) -> None:
        if not self._taken:
            self._taken = True
            return
        called = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._arrivals), called))
        try:
            await called
        except asyncio.CancelledError:
            if not called.cancelled():
                self._pass_on()
            raise

    def _pass_on(self) -> None:
        while self._waiting:
            *_, called = heapq.heappop(self._waiting)
            if not called.cancelled():
                called.set_result(None)
                return
        self._taken = False


class Budget:
    """Content-creating requests of the last minute and hour. `per_hour=0` lifts both limits."""

    def __init__(self, clock: Clock, per_hour: int) -> None:
        self._clock = clock
        limits = {timedelta(minutes=1): CREATES_PER_MINUTE, timedelta(hours=1): per_hour}
        self._limits = limits if per_hour else {}
        self._spent: deque[datetime] = deque(maxlen=max(per_hour, CREATES_PER_MINUTE))

    def check(self, priority: Priority) -> None:
        until = max(self._full_until(priority), default=None)
        if until and until > self._clock.now():
            raise Deferred(f"The budget for {priority.name.lower()} writes is spent", until)

    def spend(self, priority: Priority) -> datetime:
        """Count one request, and return the receipt that `refund` takes."""
        self.check(priority)
        self._spent.append(self._clock.now())
        return self._spent[-1]

    def refund(self, receipt: datetime) -> None:
        with suppress(ValueError):
            self._spent.remove(receipt)

    def _full_until(self, priority: Priority) -> list[datetime]:
        """For each limit, when the oldest request of a full share leaves its window."""
        return [
            self._spent[-share] + window
            for window, limit in self._limits.items()
            if (share := max(1, limit * SHARE[priority] // 100)) <= len(self._spent)
        ]
