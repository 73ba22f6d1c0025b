"""An item's story and a repository's figures, read from GitHub within what the viewer may see."""

import asyncio
from collections.abc import Collection
from datetime import timedelta

from bot.engine.state.installation import Installation
from bot.github import NotFound
from bot.ledger.reader import ledgers_for
from bot.ledger.tracing import trace
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.history.stats import Period, Stats
from contracts.why.model import Explanation
from handlers.history.stats import stats


class _RestrictedCache(Cache):
    """Reads with the App's token, only where the viewer could, and into an index of its own."""

    def __init__(self, installation: Installation, names: Collection[str]) -> None:
        super().__init__(installation.gateway, installation.app)
        self._names = names

    async def add_repo(self, name: str) -> Repository:
        if name not in self._names:
            raise NotFound(f"{name} does not exist, or you cannot see it.", 404)
        return await super().add_repo(name)


async def read_story(
    installation: Installation, ref: ItemRef, seen: Collection[str]
) -> Explanation:
    cache = _RestrictedCache(installation, seen)
    return await trace(cache, await cache.add_repo(ref.repo), ref.number)


async def read_stats(installation: Installation, name: str, length: timedelta) -> Stats:
    cache = _RestrictedCache(installation, [name])
    repo, now = await cache.add_repo(name), cache.gateway.now()
    period = Period(now - length, now)
    ledgers = await ledgers_for(cache, repo, period)
    # Thousands of ledgers take seconds, in which webhooks must still be answered.
    return await asyncio.to_thread(stats, name, ledgers, repo.policy, period)
