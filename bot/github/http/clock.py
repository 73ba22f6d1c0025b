"""GitHub's clock, by which every deadline is judged."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


class Moment:
    """An instant on this machine, and the latest that GitHub's clock can have shown at it.

    The clock may be far behind, as after the machine slept. So the moment moves along with each
    correction, until GitHub has answered a request that left after it.
    """

    def __init__(self, uptime: float, offset: float) -> None:
        self.uptime, self.offset = uptime, offset

    @property
    def at(self) -> datetime:
        return _whole_second(self.uptime + self.offset)


class Clock:
    """The `Date` of GitHub's replies, carried forward by the monotonic clock.

    A `Date` is rounded down and is already old when it arrives, so this clock lags a little and
    does not lead. Until the first reply it can only show the machine's own time.
    """

    def __init__(self, monotonic: Callable[[], float] = time.monotonic) -> None:
        self.monotonic = monotonic
        self._offset: float | None = None
        self._set_at = -math.inf
        self._latest = -math.inf
        self._unconfirmed: list[Moment] = []

    def now(self) -> datetime:
        return _whole_second(self.timestamp())

    def mark(self) -> Moment:
        """Start a wait with this, not with `now`: a correction would count as time waited."""
        uptime = self.monotonic()
        self._unconfirmed.append(moment := Moment(uptime, self.timestamp() - uptime))
        return moment

    def timestamp(self) -> float:
        if self._offset is None:
            return time.time()
        self._latest = max(self._latest, self.monotonic() + self._offset)
        return self._latest

    def observe(self, date: str | None, sent_at: float) -> None:
        """Learn from the reply, just in, to a request that left at monotonic time `sent_at`."""
        try:
            stamp = parsedate_to_datetime(date or "").replace(tzinfo=UTC).timestamp()
        except ValueError:
            return
        arrived = self.monotonic()
        if self._offset is None or stamp - arrived > self._offset or self._leads(stamp, sent_at):
            self._offset, self._set_at = stamp - arrived, arrived
        for moment in self._unconfirmed:
            moment.offset = self._offset
        self._unconfirmed = [moment for moment in self._unconfirmed if moment.uptime > sent_at]

    def _leads(self, stamp: float, sent_at: float) -> bool:
        """Whether this machine ran fast. A reply that was overtaken by another proves nothing."""
        if self._offset is None or sent_at < self._set_at:
            return False
        return sent_at + self._offset >= stamp + 1


def _whole_second(timestamp: float) -> datetime:
    return datetime.fromtimestamp(math.floor(timestamp), UTC)
