"""Running coroutines from a command."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from bot.config.logs import configure_logging
from bot.config.settings import Settings
from bot.github import GitHub

Result = TypeVar("Result")


def run_with_github(settings: Settings, work: Callable[[GitHub], Awaitable[Result]]) -> Result:
    """Set up the logs, connect, do `work` and disconnect."""

    async def connected() -> Result:
        async with GitHub(settings) as github:
            return await work(github)

    configure_logging(settings, retries=False)
    return asyncio.run(connected())


def run_until_stopped(service: Coroutine[Any, Any, None]) -> None:
    """SIGTERM or Ctrl-C cancels `service`, which cleans up; the command then exits with 0."""

    async def supervise() -> None:
        task = asyncio.ensure_future(service)
        for stop in (signal.SIGTERM, signal.SIGINT):
            with suppress(NotImplementedError):  # On Windows, asyncio.run handles Ctrl-C itself.
                asyncio.get_running_loop().add_signal_handler(stop, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(supervise())


async def forever() -> None:
    await asyncio.Event().wait()
