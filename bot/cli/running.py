"""Running a service until it is stopped."""

import asyncio
import signal
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

LOOK_EVERY = 0.5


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


async def changes_of(path: Path) -> AsyncIterator[None]:
    """Yields when the file has other contents, and its writer has had time to finish."""
    known = last = _contents(path)
    while True:
        await asyncio.sleep(LOOK_EVERY)
        before, last = last, _contents(path)
        if known != last == before:
            known = last
            yield


def _contents(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None
