"""A process that exited without GitHub would be restarted, and could tell nobody why."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from bot.engine.process.outages import EVERYTHING, Outages
from bot.github import Deferred, Unavailable

FIRST_PAUSE, LONGEST_PAUSE, TICK = 1.0, 30.0, 0.25

log = structlog.get_logger()


async def wait_for_github(attempt: Callable[[], Awaitable[None]], outages: Outages) -> None:
    """A refusal, as of wrong credentials, is raised at once."""
    pause = FIRST_PAUSE
    while True:
        try:
            await attempt()
            return outages.end(EVERYTHING)
        except Unavailable as error:
            log.warning("waiting to start", reason=str(error))
            outages.failed(EVERYTHING, error)
            if isinstance(error, Deferred):
                while outages.clock.now() < error.until:
                    await asyncio.sleep(TICK)
            else:
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)
