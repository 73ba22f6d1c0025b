"""A queue of keys. They coalesce; one never runs twice at once; one added mid-run runs again.

Each kind of work has a lane with workers of its own, so no backlog holds up another kind.
A key that finds its budget spent is held, and does not run again until there is room for it.
"""

import asyncio
import time
from collections import OrderedDict, defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from bot.github import OverBudget, Priority
from bot.workqueue.timers import Timers

K = TypeVar("K", bound=Hashable)

WORKERS, WORKERS_FOR_OUTSIDERS = 8, 2
LONGEST_BACKOFF = timedelta(minutes=15)
FLOOD = 16
"""Webhooks that reach a lane during one run. With more than this, its worker rests afterwards."""
REST_PER_WEBHOOK, LONGEST_REST = 0.01, 1.0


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


@dataclass
class _Lane(Generic[K]):
    line: OrderedDict[K, Priority] = field(default_factory=OrderedDict)
    workers: int = 0
    webhooks: int = 0


class WorkQueue(Generic[K]):
    """Times are GitHub's. Whoever owns the queue calls `release_due` every so often.

    `admit` is `Budget.admit`. A key runs in the lane of its priority, unless it names a `lane`.
    """

    def __init__(
        self,
        run: Callable[[K], Awaitable[None]],
        now: Callable[[], datetime],
        admit: Callable[[Priority, int], None] = lambda *_: None,
    ) -> None:
        self._run, self._now, self._admit = run, now, admit
        self._waiting: dict[K, tuple[Priority, float]] = {}
        self._lanes: defaultdict[Hashable, _Lane[K]] = defaultdict(_Lane)
        self._held: dict[Priority, OrderedDict[K, None]] = {p: OrderedDict() for p in Priority}
        self._let_in: dict[Priority, set[K]] = {priority: set() for priority in Priority}
        self._timers: Timers[K] = Timers()
        self._tasks: set[asyncio.Task[None]] = set()
        self._idle = asyncio.Event()
        self._idle.set()
        self._closed = False
        self.running: dict[K, Priority] = {}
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

    def has_work_in(self, lanes: Iterable[Hashable]) -> bool:
        """Whether a key runs or waits in any of these lanes. Held keys do not count."""
        return any(self._lanes[name].workers or self._lanes[name].line for name in lanes)

    def holds(self, key: K, priority: Priority) -> bool:
        """Whether the key waits for budget already, at this priority or a more urgent one."""
        return key in self.setbacks and any(key in self._held[p] for p in Priority if p <= priority)

    def add(self, key: K, priority: Priority, *, even_if_held: bool = False) -> None:
        """Urgent work looks at a held key all the same: it may have a pass to take back."""
        lane = self._lanes[_lane_of(key, priority)]
        lane.webhooks += priority in (Priority.COMMAND, Priority.OUTSIDER)
        if even_if_held or priority.is_urgent or not self.holds(key, priority):
            self._line_up(key, priority)
            self._start_workers(_lane_of(key, priority))

    def add_at(self, key: K, priority: Priority, when: datetime) -> None:
        if when <= self._now():
            self.add(key, priority)
        else:
            self._timers.set(key, priority, when)

    def release_due(self) -> None:
        for key, priority in self._timers.take_due(self._now()):
            self.add(key, priority)
        for priority in Priority:
            self._let_held_in(priority)

    def set_back(self, key: K, priority: Priority, error: Exception) -> None:
        """Try the key again: when there is budget, at the error's time, or else with backoff."""
        failures = self.setbacks[key].failures if key in self.setbacks else 0
        until = getattr(error, "until", None)
        if until is None:
            until = self._now() + min(timedelta(seconds=2 ** min(failures, 20)), LONGEST_BACKOFF)
            failures += 1
        until = max(until, self._now() + timedelta(seconds=1))
        self.setbacks[key] = Setback(error, failures, until)
        if not isinstance(error, OverBudget):
            self.add_at(key, priority, until)
            return
        if key in self._waiting and self._waiting[key][0] == Priority.OUTSIDER:
            del self._waiting[key]  # Or it would end up behind the outsiders' keys.
            self._lanes[_lane_of(key, Priority.OUTSIDER)].line.pop(key, None)
        if key not in self._waiting:
            self._held[error.priority][key] = None

    async def idle(self) -> None:
        """Wait until nothing runs. Timers, retries and held keys may remain."""
        while self.busy:
            await self._idle.wait()

    async def close(self, patience: float) -> None:
        """Let running keys finish, for a while. The rest is on GitHub for the next sweep."""
        self._closed = True
        self._waiting.clear()
        if tasks := list(self._tasks):
            await asyncio.wait(tasks, timeout=patience)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        self._idle.set()

    def _line_up(self, key: K, priority: Priority) -> None:
        earlier = self._waiting.get(key)
        if self._closed or (earlier and earlier[0] <= priority):
            return
        if earlier:
            self._lanes[_lane_of(key, earlier[0])].line.pop(key, None)
        for held in self._held.values():
            held.pop(key, None)
        self._waiting[key] = priority, earlier[1] if earlier else time.monotonic()
        if key not in self.running:
            self._lanes[_lane_of(key, priority)].line[key] = priority

    def _let_held_in(self, priority: Priority) -> None:
        """As many as there is room for, counting those that were let in and have not finished."""
        held, ahead = self._held[priority], self._let_in[priority]
        while held and len(ahead) < WORKERS and not self._closed:
            first = next(iter(held))
            try:
                self._admit(priority, len(ahead))
            except OverBudget as spent:
                if not ahead and self.setbacks[first].retry_at <= self._now():
                    for key in held:
                        self.setbacks[key] = Setback(spent, 0, spent.until)
                return
            ahead.add(first)
            self.add(first, priority, even_if_held=True)

    def _start_workers(self, name: Hashable) -> None:
        lane = self._lanes[name]
        most = WORKERS_FOR_OUTSIDERS if name == Priority.OUTSIDER else WORKERS
        while lane.line and lane.workers < most and not self._closed:
            key, priority = lane.line.popitem(last=False)
            del self._waiting[key]
            if priority != Priority.OUTSIDER or self._admits_outsider(key):
                lane.workers += 1
                self.running[key] = priority
                self._idle.clear()
                self._tasks.add(asyncio.create_task(self._work(key, name)))

    def _admits_outsider(self, key: K) -> bool:
        """Others need budget only to write, but outsiders need it to be read."""
        try:
            self._admit(Priority.OUTSIDER, 0)
        except OverBudget as spent:
            self._let_in[Priority.OUTSIDER].discard(key)
            self.set_back(key, Priority.OUTSIDER, spent)
            return False
        return True

    async def _work(self, key: K, name: Hashable) -> None:
        lane = self._lanes[name]
        webhooks = lane.webhooks
        try:
            await self._attempt(key)
            self._finish(key)
            await _rest_in_a_flood(lane.webhooks - webhooks)
        finally:
            lane.workers -= 1
            self._tasks -= {asyncio.current_task()}
            self._start_workers(name)
            if not self._tasks:
                self._idle.set()

    async def _attempt(self, key: K) -> None:
        # A run that succeeds sets its own next timer, so one that it made pointless must not fire.
        timers = self._timers.cancel(key)
        try:
            await self._run(key)
            self.setbacks.pop(key, None)
        except Exception as error:
            for priority, when in timers.items():
                self._timers.set(key, priority, when)
            self.set_back(key, self.running[key], error)

    def _finish(self, key: K) -> None:
        del self.running[key]
        if again := self._waiting.get(key):
            self._lanes[name := _lane_of(key, again[0])].line[key] = again[0]
            self._start_workers(name)
        for priority, ahead in self._let_in.items():
            if key in ahead:
                ahead.remove(key)
                self._let_held_in(priority)


def _lane_of(key: Hashable, priority: Priority) -> Hashable:
    return getattr(key, "lane", None) or priority


async def _rest_in_a_flood(webhooks: int) -> None:
    """Receiving comes first: GitHub sends a webhook once, while keys keep, and coalesce."""
    if webhooks > FLOOD:
        await asyncio.sleep(min(webhooks * REST_PER_WEBHOOK, LONGEST_REST))
