"""Deciding, and fetching each fact that the rules turn out to need."""

import asyncio
from contextlib import AsyncExitStack

from bot.reading.cache import Cache
from bot.reading.facts import SOURCES, Asked
from bot.reading.rename_facts import renames_for
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.ledger.card import Card
from contracts.notifications.model import NOTIFYING
from contracts.review.model import NO_POLICY
from contracts.snapshot import Snapshot
from contracts.workflow.facts import BRIEF, RENAMES, MissingFact
from contracts.workflow.labels import Kind, State
from handlers.fold.decide import Deciding, Decision


class IndexNotReady(Exception):
    """The decision depends on other items, and the first sweep has not indexed them all."""


async def evaluate(
    cache: Cache, repo: Repository, snapshot: Snapshot, locks: AsyncExitStack | None = None
) -> Decision:
    """A caller that will commit passes `locks`, and keeps it open until the index is updated."""
    previews: dict[ItemRef, Card | None] = {}

    async def preview(ref: ItemRef) -> Card | None:
        """Once per item, however many claims a backlog holds."""
        if ref not in previews:
            previews[ref] = await _preview(Asked(cache, repo, snapshot, None), ref)
        return previews[ref]

    return await _decide(Asked(cache, repo, snapshot, preview), locks)


async def _preview(asked: Asked, ref: ItemRef) -> Card | None:
    if ref != asked.snapshot.subject.ref:
        repo = asked.cache.repo_named(ref.repo)
        snapshot = await asked.cache.read(repo, ref.number) if repo else None
        if repo is None or snapshot is None:
            return None
        asked = Asked(asked.cache, repo, snapshot, None)
    return (await _decide(asked)).card


async def _decide(asked: Asked, locks: AsyncExitStack | None = None) -> Decision:
    cache, repo = asked.cache, asked.repo
    deciding = Deciding(asked.snapshot, repo.policy, cache.gateway.now(), repo.in_force.sha)
    deciding.learn(NO_POLICY.name, not repo.in_force.usable)
    if cache.phone.channels:
        deciding.learn(NOTIFYING, True)
    if renames := await renames_for(repo, asked.snapshot):
        deciding.learn(RENAMES.name, renames)
    if _awaits_work(asked.snapshot):  # The rules would stop to ask, and then start over.
        deciding.learn(BRIEF.name, await SOURCES[BRIEF.name].fetch(asked, ""))
    while True:
        try:
            if decision := deciding.advance():
                return decision
        except MissingFact as missing:
            source = SOURCES[missing.name]
            if source.needs_index and not cache.loaded:
                raise IndexNotReady from None
            if source.exclusive and locks:
                await locks.enter_async_context(cache.exclusive)
                locks = None
            deciding.learn(missing.question, await source.fetch(asked, missing.about))
        await asyncio.sleep(0)  # One item's backlog must not hold up webhooks or other items.


def _awaits_work(snapshot: Snapshot) -> bool:
    card = snapshot.stored.card
    if card is None or snapshot.subject.is_pull:
        return False
    return card.record.kind == Kind.TASK and card.record.state in (State.BACKLOG, State.READY)
