"""The silence that a gateway keeps after GitHub says that a rate limit is reached."""

import asyncio
import logging
import math
from datetime import UTC, datetime

from bot.github.http.clock import Clock
from bot.github.http.errors import Deferred
from bot.github.http.messages import Reply

FIRST_PAUSE, LONGEST_PAUSE = 60, 900  # Seconds, when GitHub does not say how long.
NAP = 0.25  # A reply to another gateway may move the clock.

log = logging.getLogger(__name__)


class Pause:
    """Ends by GitHub's clock. Nothing is sent meanwhile: GitHub may ban whoever goes on asking."""

    def __init__(self, clock: Clock, *, patience: float) -> None:
        self._clock = clock
        self._patience = patience
        self._ends = 0.0
        self._backoff = FIRST_PAUSE

    @property
    def until(self) -> datetime:
        return datetime.fromtimestamp(math.ceil(self._ends), UTC)

    def deferral(self) -> Deferred:
        return Deferred("GitHub's rate limit is reached", self.until)

    def observe(self, reply: Reply) -> None:
        if reply.limited:
            self._begin(reply)
        elif self._left() <= 0:
            self._backoff = FIRST_PAUSE

    async def wait(self) -> None:
        while (left := self._left()) > 0:
            if left > self._patience:
                raise self.deferral()
            await asyncio.sleep(min(left, NAP))

    def _left(self) -> float:
        return self._ends - self._clock.timestamp()

    def _begin(self, reply: Reply) -> None:
        seconds = self._length(reply)
        self._ends = max(self._ends, self._clock.timestamp() + seconds)
        fields = {"request": str(reply.request), "until": self.until.isoformat()}
        log.warning("rate limit reached", extra=fields)

    def _length(self, reply: Reply) -> float:
        if (seconds := reply.headers.get("retry-after", "")).isdecimal():
            return int(seconds)
        if reply.rate_limit is not None and reply.exhausted:
            return max(1, reply.rate_limit.reset_datetime.timestamp() - self._clock.timestamp())
        if self._left() > 0:
            return 0  # It was already on its way when the pause began.
        pause, self._backoff = self._backoff, min(2 * self._backoff, LONGEST_PAUSE)
        return pause
