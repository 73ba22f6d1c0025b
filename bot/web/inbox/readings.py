"""What a page reads from GitHub when asked. The page does not wait for it, and it is cached."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

import structlog
from cachetools import LRUCache

from bot.github import GitHubError
from bot.workqueue.queue import Later
from contracts.core.base import InputError

Result = TypeVar("Result")

AT_ONCE = 2
RETRY_AFTER = timedelta(seconds=30)

log = structlog.get_logger()


@dataclass
class Reading(Generic[Result]):
    """The last result stays in view while the next is read."""

    result: Result | None = None
    read_at: datetime | None = None
    problem: str = ""
    version: object = None
    good_until: datetime | None = None
    task: asyncio.Task[None] | None = None


class Readings(Generic[Result]):
    def __init__(self, lasts: timedelta, now: Callable[[], datetime]) -> None:
        self._lasts, self._now = lasts, now
        self._known: LRUCache[Hashable, Reading[Result]] = LRUCache(100)
        self._tasks: set[asyncio.Task[None]] = set()
        self._turns = asyncio.Semaphore(AT_ONCE)

    def get(
        self, key: Hashable, read: Callable[[], Coroutine[Any, Any, Result]], version: object = None
    ) -> Reading[Result]:
        """It is read again once it is old, or its `version` has changed."""
        it = self._known.setdefault(key, Reading())
        is_good = it.good_until and self._now() < it.good_until and it.version == version
        if not (is_good or it.task):
            it.version, it.task = version, asyncio.create_task(self._fill(it, read))
            self._tasks.add(it.task)
            it.task.add_done_callback(self._tasks.discard)
        return it

    async def close(self, _: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _fill(
        self, it: Reading[Result], read: Callable[[], Coroutine[Any, Any, Result]]
    ) -> None:
        try:
            async with self._turns:
                it.result, it.read_at, it.problem = await read(), self._now(), ""
        except (GitHubError, InputError, Later) as error:
            it.problem = str(error)
        except Exception:
            log.exception("a page could not be read")
            it.problem = "Something went wrong. The App's log says what."
        it.good_until, it.task = self._now() + (RETRY_AFTER if it.problem else self._lasts), None
