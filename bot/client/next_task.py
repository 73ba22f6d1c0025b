"""Choosing the best task for an actor, and claiming it."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from typing import Self

from bot.client.agenda import Agenda
from bot.client.bids import Bids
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
from handlers.claims.state import claim_on, over_limit
from handlers.core.index import Index
from handlers.fold.summary import summarise

LOOK_BACK = 5
"""Of the best tasks, how many are searched for a claim that an earlier run left unanswered."""
LOOK_AGAIN = 1.0
"""Seconds between looks at the tasks that others are after."""


class Picker:
    """`line` is the `/claim` to post. `list_lag` is in seconds."""

    def __init__(self, client: Client, line: CommandLine, list_lag: float) -> None:
        self._client, self._cache, self._line, self._list_lag = client, client.cache, line, list_lag
        self._actor: Mapping[str, Identity] = {}
        self._index = Index()
        self._agenda: Sequence[AgendaItem] = []
        self._bids = Bids(client)

    @classmethod
    def of(cls, agenda: Agenda, line: CommandLine, list_lag: float) -> Self:
        """In place of `load`, for whoever has read the agenda already."""
        picker = cls(agenda.client, line, list_lag)
        picker._actor, picker._index, picker._agenda = agenda.actor, agenda.index, agenda.items
        return picker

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

    async def claim(
        self, timeout: float, among: Collection[ItemRef] | None = None, *, wait: bool = True
    ) -> tuple[Poster, Answer] | None:
        """None if there is nothing to claim. A task that another is after gives way to the next.

        With `wait`, those are looked at again until they are taken, since the other may die first.
        """
        tasks = [it.summary.ref for it in to_claim(self._agenda)]
        if among is not None:
            tasks = [ref for ref in tasks if ref in among]
        elif found := await self._resume(
            [*(it.ref for it in self.held()), *tasks[:LOOK_BACK]], timeout
        ):
            return found
        clock = asyncio.get_running_loop().time
        give_up_at = clock() + timeout * wait
        while True:
            contested: list[ItemRef] = []
            for ref in tasks:
                if self._is_at_limit(ref, contested):
                    contested += [ref] * (not self._is_at_limit(ref, []))
                elif fresh := await self._if_free(ref):
                    if not await self._bids.win(fresh):
                        contested.append(ref)
                    elif found := await self._try(ref, timeout):
                        return found
            if not (tasks := contested) or clock() >= give_up_at:
                return None
            await asyncio.sleep(LOOK_AGAIN)

    async def first_at(self, ref: ItemRef) -> bool:
        """For a turn that needs no claim: whether nobody else is about to take it."""
        fresh = await self._read(ref)
        return fresh is not None and await self._bids.win(fresh)

    async def _resume(self, refs: list[ItemRef], timeout: float) -> tuple[Poster, Answer] | None:
        for ref in refs:
            if await (await self._poster(ref)).left_over(self._line):
                return await self._try(ref, timeout)
        return None

    async def _read(self, ref: ItemRef) -> Snapshot | None:
        repo = self._cache.repo_named(ref.repo)
        return await self._cache.read(repo, ref.number) if repo else None

    async def _if_free(self, ref: ItemRef) -> Snapshot | None:
        fresh = await self._read(ref)
        return fresh if fresh and self._still_free(fresh) else None

    def _is_at_limit(self, ref: ItemRef, contested: list[ItemRef]) -> bool:
        """Counting the claims that other sessions of the actor are about to make."""
        me = self._actor[ref.repo]
        coming = sum(self._bids.leaders.get(it) == me.actor.account for it in contested)
        held = claims_held(self._index)[me.actor.name] + (0 if me.actor.shared else coming)
        return bool(over_limit(me.actor.name, held, me.policy))

    async def _try(self, ref: ItemRef, timeout: float) -> tuple[Poster, Answer] | None:
        poster = await self._poster(ref)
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
        if claim_on(summary.record):
            self._index.put(summary)  # It may be another session's, which counts for `max_claims`.
        held = claims_held(self._index)[me.actor.name]
        return assess(summary, (), me, self._index, now, held).claimable

    async def _poster(self, ref: ItemRef) -> Poster:
        return await Poster.on(self._cache, ref, self._list_lag)
