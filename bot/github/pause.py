"""The silence that a gateway keeps after GitHub says that a rate limit is reached."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

import structlog

from bot.github.clock import Clock
from bot.github.errors import Deferred
from bot.github.messages import Reply

FIRST_PAUSE, LONGEST_PAUSE = 60, 900  # Seconds, when GitHub does not say how long.
SHORTEST_NAP = 0.05

log = structlog.get_logger(__name__)


class Pause:
    """Ends by GitHub's clock, which `probe` reads every `probe_interval` seconds meanwhile."""

    def __init__(
        self,
        clock: Clock,
        probe: Callable[[], Awaitable[None]],
        *,
        patience: float,
        probe_interval: float,
    ) -> None:
        self._clock = clock
        self._probe = probe
        self._patience = patience
        self._probe_interval = probe_interval
        self._ends = 0.0
        self._backoff = FIRST_PAUSE
        self._probed_at = -math.inf
        self._watcher: asyncio.Task[None] | None = None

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
        await self._probe_if_due()
        while (left := self._left()) > 0:
            if left > self._patience:
                raise self.deferral()
            await asyncio.sleep(min(left, max(SHORTEST_NAP, self._probe_interval)))
            await self._probe_if_due()

    def close(self) -> None:
        if self._watcher:
            self._watcher.cancel()

    def _left(self) -> float:
        return self._ends - self._clock.timestamp()

    def _begin(self, reply: Reply) -> None:
        seconds = self._length(reply)
        self._ends = max(self._ends, self._clock.timestamp() + seconds)
        self._probed_at = self._clock.monotonic()
        log.warning("rate limit reached", request=str(reply.request), until=self.until.isoformat())
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())

    def _length(self, reply: Reply) -> float:
        if (seconds := reply.headers.get("retry-after", "")).isdecimal():
            return int(seconds)
        if reply.rate_limit is not None and reply.exhausted:
            return max(1, reply.rate_limit.reset_datetime.timestamp() - self._clock.timestamp())
        if self._left() > 0:
            return 0  # It was already on its way when the pause began.
        pause, self._backoff = self._backoff, min(2 * self._backoff, LONGEST_PAUSE)
        return pause

    async def _watch(self) -> None:
        """Keep the clock current for those who were deferred and now wait on it."""
        while self._left() > 0:
            await asyncio.sleep(max(1, self._probe_interval))
            await self._probe_if_due()

    async def _probe_if_due(self) -> None:
        now = self._clock.monotonic()
        if self._left() > 0 and now - self._probed_at >= self._probe_interval:
            self._probed_at = now
            await self._probe()
