"""A queue of keys. They coalesce; one never runs twice at once; one added mid-run runs again."""

import asyncio
import heapq
import itertools
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from bot.github import Priority

K = TypeVar("K", bound=Hashable)

WORKERS = 8
LONGEST_BACKOFF = timedelta(minutes=15)
FLOOD = 16
"""Commands that arrive during one run. With more than this, its worker rests afterwards."""
REST_PER_COMMAND, LONGEST_REST = 0.01, 1.0


class Later(Exception):
    """The key cannot be finished before `until`. That is no fault, so it does not back off."""

    def __init__(self, why: str, until: datetime) -> None:
        super().__init__(why)
        self.until = until


@dataclass(frozen=True)
class Setback:
    error: Exception
    failures: int
    retry_at: datetime


class WorkQueue(Generic[K]):
    """Times are GitHub's. Whoever owns the queue calls `release_due` every so often."""

    def __init__(self, run: Callable[[K], Awaitable[None]], now: Callable[[], datetime]) -> None:
        self._run, self._now = run, now
        self._arrivals = itertools.count()
        self._waiting: dict[K, tuple[Priority, float]] = {}
        self._order: list[tuple[Priority, int, K]] = []
        self._running: dict[K, asyncio.Task[None]] = {}
        self._timers: dict[K, tuple[datetime, Priority]] = {}
        self._alarms: list[tuple[datetime, int, K]] = []
        self._idle = asyncio.Event()
        self._idle.set()
        self._closed = False
        self._commands = 0
        self.setbacks: dict[K, Setback] = {}

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def busy(self) -> bool:
        return not self._idle.is_set()

    def longest_wait(self) -> float:
        """Seconds for which the oldest waiting key has waited."""
        oldest = next(iter(self._waiting.values()), None)
        return time.monotonic() - oldest[1] if oldest else 0.0

    def add(self, key: K, priority: Priority) -> None:
        self._commands += priority == Priority.COMMAND
        earlier = self._waiting.get(key)
        if self._closed or (earlier and earlier[0] <= priority):
            return
        self._waiting[key] = priority, earlier[1] if earlier else time.monotonic()
        heapq.heappush(self._order, (priority, next(self._arrivals), key))
        self._start_workers()

    def add_at(self, key: K, priority: Priority, when: datetime) -> None:
        """A key has one timer, and the earlier time stands."""
        if when <= self._now():
            self.add(key, priority)
        elif key not in self._timers or when < self._timers[key][0]:
            self._timers[key] = when, priority
            heapq.heappush(self._alarms, (when, next(self._arrivals), key))
            self._drop_dead_alarms()

    def release_due(self) -> None:
        now = self._now()
        while self._alarms and self._alarms[0][0] <= now:
            when, _, key = heapq.heappop(self._alarms)
            if key in self._timers and self._timers[key][0] == when:
                self.add(key, self._timers.pop(key)[1])

    def set_back(self, key: K, priority: Priority, error: Exception) -> None:
        """Try the key again: at the time that the error names, or else with backoff."""
        failures = self.setbacks[key].failures if key in self.setbacks else 0
        until = getattr(error, "until", None)
        if until is None:
            until = self._now() + min(timedelta(seconds=2 ** min(failures, 20)), LONGEST_BACKOFF)
            failures += 1
        until = max(until, self._now() + timedelta(seconds=1))
        self.setbacks[key] = Setback(error, failures, until)
        self.add_at(key, priority, until)

    async def idle(self) -> None:
        """Wait until nothing runs. Timers and retries may remain."""
        while self.busy:
            await self._idle.wait()

    async def close(self, patience: float) -> None:
        """Let running keys finish, for a while. The rest is on GitHub for the next sweep."""
        self._closed = True
        self._waiting.clear()
        if tasks := list(self._running.values()):
            await asyncio.wait(tasks, timeout=patience)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        self._idle.set()

    def _drop_dead_alarms(self) -> None:
        """Each run of a parked key leaves one behind, which could otherwise stay for months."""
        if len(self._alarms) > 2 * len(self._timers):
            timers = self._timers.items()
            self._alarms = sorted((when, next(self._arrivals), key) for key, (when, _) in timers)

    def _start_workers(self) -> None:
        while self._order and len(self._running) < WORKERS:
            priority, _, key = heapq.heappop(self._order)
            if key in self._waiting and key not in self._running:
                del self._waiting[key]
                self._idle.clear()
                self._running[key] = asyncio.create_task(self._work(key, priority))

    async def _work(self, key: K, priority: Priority) -> None:
        # A run sets its own next timer, so one that it has made pointless must not fire.
        self._timers.pop(key, None)
        commands = self._commands
        try:
            await self._attempt(key, priority)
            await _rest_in_a_flood(self._commands - commands)
        finally:
            del self._running[key]
            if key in self._waiting:
                heapq.heappush(self._order, (self._waiting[key][0], next(self._arrivals), key))
            self._start_workers()
            if not self._running:
                self._idle.set()

    async def _attempt(self, key: K, priority: Priority) -> None:
        try:
            await self._run(key)
            self.setbacks.pop(key, None)
        except Exception as error:
            self.set_back(key, priority, error)


async def _rest_in_a_flood(commands: int) -> None:
    """Receiving comes first: GitHub sends a webhook once, while keys keep, and coalesce."""
    if commands > FLOOD:
        await asyncio.sleep(min(commands * REST_PER_COMMAND, LONGEST_REST))
