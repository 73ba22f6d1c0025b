"""Creating something on GitHub once, when a write can fail without saying if it took effect."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import stamina

from bot.github import Unavailable, Unclear

Made = TypeVar("Made")

ATTEMPTS = 3


async def create_once(
    what: str,
    create: Callable[[], Awaitable[Made]],
    find: Callable[[], Awaitable[Made | None]],
    list_lag: float,
) -> Made:
    """After an unclear write, `find` looks for it once GitHub's lists have caught up."""

    @stamina.retry(on=Unclear, attempts=ATTEMPTS, timeout=None, wait_max=0)
    async def attempt() -> Made:
        try:
            return await create()
        except Unclear:
            await asyncio.sleep(list_lag)
            if (made := await find()) is None:
                raise
            return made

    try:
        return await attempt()
    except Unclear:
        raise Unavailable(f"GitHub did not take {what}") from None
