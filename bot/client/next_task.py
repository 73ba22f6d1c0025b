"""Choosing the best task for an actor, and claiming it."""

import asyncio
from collections.abc import Sequence

from bot.client.client import Client, primary
from bot.client.poster import Answer, Poster
from bot.client.repo_items import RepoItems
from bot.github import BadCredentials, GitHubError, Unavailable
from contracts.core.refs import ItemRef
from contracts.report.findings import Summary
from contracts.snapshot import Snapshot
from contracts.workflow.commands import CommandLine
from handlers.agenda.agenda import agenda, claims_held, to_claim
from handlers.agenda.identity import Identity
from handlers.agenda.item import AgendaItem, assess
from handlers.core.index import Index
from handlers.fold.decide import summarise

LOOK_BACK = 5
"""Of the best tasks, how many are searched for a claim that an earlier run left unanswered."""


class Picker:
    """`line` is the `/claim` to post. `list_lag` is in seconds."""

    def __init__(self, client: Client, line: CommandLine, list_lag: float) -> None:
        self._client, self._cache, self._line, self._list_lag = client, client.cache, line, list_lag
        self._actor: dict[str, Identity] = {}
        self._index = Index()
        self._agenda: list[AgendaItem] = []

    async def load(self, names: Sequence[str]) -> dict[ItemRef, Exception]:
        """Returns the items that could not be read."""
        accesses = await asyncio.gather(*map(self._client.access, names))
        primary(accesses)
        self._actor = {access.repo.name: access.me for access in accesses}
        repos = [RepoItems(self._client, access) for access in accesses]
        await asyncio.gather(*(items.fill(stalls=False) for items in repos))
        self._cache.loaded = True
        failures: dict[ItemRef, Exception] = {}
        for items in repos:
            failures |= await self._add(items)
        self._agenda = agenda(self._actor, self._index, self._cache.gateway.now())
        return failures

    async def _add(self, items: RepoItems) -> dict[ItemRef, Exception]:
        self._cache.app_in(items.repo)  # It raises if two Apps have cards here.
        failures: dict[ItemRef, Exception] = {}
        for snapshot in [each for each in items.snapshots.values() if each.open]:
            try:
                summary = await items.bring_up_to_date(snapshot)
            except (Unavailable, BadCredentials):
                raise  # The next item would fare no better.
            except GitHubError as error:
                failures[snapshot.subject.ref] = error
            else:
                if summary.ref not in self._cache.unreadable:
                    self._index.put(summary)
        return failures

    def held(self) -> list[Summary]:
        return [item.summary for item in self._agenda if "claim" in item.reasons]

    async def claim(self, timeout: float) -> tuple[Poster, Answer] | None:
        """None if there is nothing to claim. A task that another wins gives way to the next."""
        tasks = [item.summary for item in to_claim(self._agenda)]
        for item in (*self.held(), *tasks[:LOOK_BACK]):
            if await (await self._poster(item)).left_over(self._line):
                if found := await self._try(item, timeout):
                    return found
                break
        for item in tasks:
            repo = self._cache.repo_named(item.ref.repo)
            fresh = repo and await self._cache.read(repo, item.ref.number)
            if fresh and self._still_free(fresh) and (found := await self._try(item, timeout)):
                return found
        return None

    async def _try(self, item: Summary, timeout: float) -> tuple[Poster, Answer] | None:
        poster = await self._poster(item)
        answer = await poster.give(self._line, timeout)
        # If the task is still free, the refusal is about the claimant, and the next would get it.
        if answer.outcome != "refused" or self._still_free(answer.snapshot):
            return poster, answer
        await poster.received(answer)
        return None

    def _still_free(self, snapshot: Snapshot) -> bool:
        card, me = snapshot.stored.card, self._actor[snapshot.subject.ref.repo]
        if snapshot.stored.unreadable or not snapshot.open:
            return False
        if card is None:
            return True
        summary, now = summarise(snapshot, card, me.policy), self._cache.gateway.now()
        held = claims_held(self._index)[me.actor.name]
        return assess(summary, (), me, self._index, now, held).claimable

    async def _poster(self, item: Summary) -> Poster:
        return await Poster.on(self._cache, item.ref, self._list_lag)
