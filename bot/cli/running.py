"""Running a service until it is stopped."""

import asyncio
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any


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
