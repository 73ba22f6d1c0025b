"""How GitHub's limits are shared out, so that no kind of work can starve another."""

from collections import Counter, deque
from contextlib import suppress
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.github.http.clock import Clock
from bot.github.http.errors import Deferred
from bot.github.http.pacing import Priority

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
CREATES_PER_MINUTE = 80

KEPT_FOR_RETRACTIONS = 10
RESERVED = {
    Priority.CHECK: 5,
    Priority.COMMAND: 10,
    Priority.WAKE: 4,
    Priority.SIGNAL: 5,
    Priority.REPORT: 2,
    Priority.OUTSIDER: 2,
}
"""Percentages of a limit that no other kind of work may use. The rest goes to whoever is first."""
MOST_FOR_OUTSIDERS = 20
"""As a percentage of a limit."""
OUTSIDERS_REQUESTS = {MINUTE: 150, HOUR: 1000}
"""Of any sort, since reads have a limit too."""

for_outsiders = ContextVar("for_outsiders", default=False)
"""While it is set, all that a task asks of GitHub comes out of the outsiders' budget."""


class OverBudget(Deferred):
    """Our own budget holds the work back. Other kinds of work go on."""

    def __init__(self, priority: Priority, until: datetime) -> None:
        super().__init__(f"The budget for {priority.name.lower()} work is spent", until)
        self.priority = priority


class Receipt(NamedTuple):
    at: datetime
    priority: Priority


class Budget:
    """The requests of the last minute and hour. `per_hour=0` lifts every limit."""

    def __init__(self, clock: Clock, per_hour: int) -> None:
        self._clock = clock
        self._limits = {MINUTE: CREATES_PER_MINUTE, HOUR: per_hour} if per_hour else {}
        self._created: deque[Receipt] = deque(maxlen=2 * max(per_hour, CREATES_PER_MINUTE))
        self._by_outsiders: deque[datetime] = deque(maxlen=OUTSIDERS_REQUESTS[HOUR])

    def admit(self, priority: Priority, ahead: int = 0) -> None:
        """Raise `OverBudget` unless work can start, after `ahead` others that each create once."""
        self.check(priority, ahead)
        for window, most in OUTSIDERS_REQUESTS.items() if priority == Priority.OUTSIDER else ():
            if len(self._by_outsiders) >= most:
                self._wait_until(self._by_outsiders[-most] + window, priority)

    def check(self, priority: Priority, ahead: int = 0) -> None:
        """A pass that stands wrongly is worse than any limit, so a retraction is never held."""
        if self._limits and priority != Priority.RETRACTION:
            free_at = (self._free_at(priority, ahead, window) for window in self._limits)
            self._wait_until(max(free_at), priority)

    def spend(self, priority: Priority) -> Receipt:
        """Count one request that creates content."""
        self.check(priority)
        payer = Priority.OUTSIDER if for_outsiders.get() else priority
        self._created.append(Receipt(self._clock.now(), payer))
        return self._created[-1]

    def refund(self, receipt: Receipt) -> None:
        with suppress(ValueError):
            self._created.remove(receipt)

    def count_request(self) -> None:
        if self._limits and for_outsiders.get():
            self._by_outsiders.append(self._clock.now())

    def recall(self, at: datetime) -> None:
        """Count what an earlier process created, as GitHub still does."""
        if at > self._clock.now() - HOUR:
            receipts = sorted([*self._created, Receipt(at, Priority.WAKE)])
            self._created = deque(receipts, self._created.maxlen)

    def _wait_until(self, until: datetime, priority: Priority) -> None:
        if until > self._clock.now():
            raise OverBudget(priority, until)

    def _free_at(self, priority: Priority, ahead: int, window: timedelta) -> datetime:
        """When enough of what was created will have left the window."""
        at = self._clock.now()
        since = at - window
        recent = deque(receipt for receipt in self._created if receipt.at > since)
        spent = Counter(receipt.priority for receipt in recent)
        while recent and _room(priority, spent, self._limits[window]) <= ahead:
            oldest = recent.popleft()
            spent[oldest.priority] -= 1
            at = oldest.at + window
        return at


def _room(priority: Priority, spent: Counter[Priority], limit: int) -> int:
    unspent = {kind: max(0, limit * part // 100 - spent[kind]) for kind, part in RESERVED.items()}
    kept = limit * KEPT_FOR_RETRACTIONS // 100 + sum(unspent.values())
    room = unspent.get(priority, 0) + max(0, limit - kept - spent.total())
    if priority == Priority.OUTSIDER:
        return min(room, max(1, limit * MOST_FOR_OUTSIDERS // 100) - spent[priority])
    return room
