"""What a page reads from GitHub when asked. The page does not wait for it, and it is cached."""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Hashable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

import structlog
from cachetools import LRUCache

from bot.engine.state.installation import Installation
from bot.github import GitHubError, NotFound
from bot.ledger.reader import ledgers_for
from bot.ledger.tracing import trace
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.history.stats import Period, Stats
from contracts.why.model import Explanation
from handlers.history.stats import stats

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


class _Within(Cache):
    """Reads with the App's token, only where the viewer could, and into an index of its own."""

    def __init__(self, installation: Installation, names: Collection[str]) -> None:
        super().__init__(installation.gateway, installation.app)
        self._names = names

    async def watch(self, name: str) -> Repository:
        if name not in self._names:
            raise NotFound(f"{name} does not exist, or you cannot see it.", 404)
        return await super().watch(name)


async def read_story(
    installation: Installation, ref: ItemRef, seen: Collection[str]
) -> Explanation:
    cache = _Within(installation, seen)
    return await trace(cache, await cache.watch(ref.repo), ref.number)


async def read_stats(installation: Installation, name: str, length: timedelta) -> Stats:
    cache = _Within(installation, [name])
    repo, now = await cache.watch(name), cache.gateway.now()
    period = Period(now - length, now)
    ledgers = await ledgers_for(cache, repo, period)
    # Thousands of ledgers take seconds, in which webhooks must still be answered.
    return await asyncio.to_thread(stats, name, ledgers, repo.policy, period)
