"""A task that lasts as long as a block."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any


@asynccontextmanager
async def in_background(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """If the task fails, so does the block: a process must not live on without its timers."""
    task, block = asyncio.create_task(work), asyncio.current_task()

    def interrupt(_: object) -> None:
        if block and not task.cancelled() and task.exception():
            block.cancel()

    task.add_done_callback(interrupt)
    try:
        yield
    finally:
        task.remove_done_callback(interrupt)
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
