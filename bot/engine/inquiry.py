"""Deciding, and fetching each fact that the rules turn out to need."""

from contextlib import AsyncExitStack
from typing import Any

from bot.engine.facts import SOURCES, Asked
from bot.engine.repository import Repository
from bot.engine.watcher import Watcher
from contracts.facts import MissingFact
from contracts.notifications import NOTIFYING
from contracts.record import Record
from contracts.snapshot import Snapshot
from contracts.verdicts import NO_POLICY
from handlers.decide import Decision, decide


class IndexNotReady(Exception):
    """The decision depends on other items, and the first sweep has not indexed them all."""


async def inquire(
    watcher: Watcher, repo: Repository, snapshot: Snapshot, locks: AsyncExitStack | None = None
) -> Decision:
    """A caller that will commit passes `locks`, and keeps it open until the index is updated."""

    async def preview(repo: Repository, snapshot: Snapshot) -> Record:
        return (await _decide(Asked(watcher, repo, snapshot, None))).card.record

    return await _decide(Asked(watcher, repo, snapshot, preview), locks)


async def _decide(asked: Asked, locks: AsyncExitStack | None = None) -> Decision:
    watcher, repo, snapshot = asked.watcher, asked.repo, asked.snapshot
    facts: dict[str, Any] = {NOTIFYING: True} if watcher.phone.channels else {}
    facts[NO_POLICY.name] = not repo.in_force.usable
    while True:
        try:
            return decide(snapshot, facts, repo.policy, watcher.gateway.now(), repo.in_force.sha)
        except MissingFact as missing:
            source = SOURCES[missing.name]
            if source.needs_index and not watcher.loaded:
                raise IndexNotReady from None
            if source.exclusive and locks:
                await locks.enter_async_context(watcher.exclusive)
                locks = None
            facts[missing.question] = await source.fetch(asked, missing.about)
