"""Choosing the best task for an actor, and claiming it."""

from collections.abc import Sequence

from bot.cli.posting.poster import Answer, Poster
from bot.github import document
from bot.reading import scan
from bot.reading.cache import Cache
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.policy.model import Policy
from contracts.report.findings import Summary
from contracts.snapshot import Snapshot
from contracts.workflow.commands import CommandLine
from handlers.claims.state import held_by, ranked, why_not_claimable
from handlers.fold.decide import summarise

LOOK_BACK = 5
"""Of the best tasks, how many are searched for a claim that an earlier run left unanswered."""


class Picker:
    """`line` is the `/claim` to post. `list_lag` is in seconds."""

    def __init__(self, cache: Cache, line: CommandLine, list_lag: float) -> None:
        self._cache, self._line, self._list_lag = cache, line, list_lag
        self._account = ""

    async def load(self, names: Sequence[str]) -> dict[ItemRef, Exception]:
        """Returns the items that could not be read."""
        cache = self._cache
        repos = [await cache.watch(name) for name in dict.fromkeys(names)]
        failures = await scan.load(cache, repos)
        if "as" not in self._line.options:
            viewer = await cache.gateway.query(document("viewer"), {})
            self._account = viewer["viewer"]["login"].lower()
        return failures

    def held(self) -> list[Summary]:
        return [it for it in self._cache.index if held_by([it], self._actor(it.ref))]

    async def claim(self, timeout: float) -> tuple[Poster, Answer] | None:
        """None if there is nothing to claim. A task that another wins gives way to the next."""
        tasks = self._claimable()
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

    def _claimable(self) -> list[Summary]:
        """An account can be a different actor in each repository; the first task's one ranks."""
        tasks = [item for item in self._cache.index if self._is_free(item)]
        return ranked(tasks, self._actor(tasks[0].ref)) if tasks else []

    def _still_free(self, snapshot: Snapshot) -> bool:
        card, policy = snapshot.stored.card, self._policy(snapshot.subject.ref)
        if snapshot.stored.unreadable:
            return False
        return snapshot.open and (card is None or self._is_free(summarise(snapshot, card, policy)))

    def _is_free(self, item: Summary) -> bool:
        actor, policy = self._actor(item.ref), self._policy(item.ref)
        if item.ref in self._cache.unreadable:
            return False
        return why_not_claimable(item, actor, policy, self._cache.index) is None

    def _actor(self, ref: ItemRef) -> str:
        if stamp := self._line.options.get("as"):
            return stamp.lower().removeprefix("@")
        policy = self._policy(ref)
        # GraphQL leaves the suffix off an App's login.
        agents = policy.agents_on(self._account) or policy.agents_on(f"{self._account}[bot]")
        if len(agents) > 1:
            choices = " or ".join(agents)
            raise InputError(f"The account {self._account} is shared. Add --as {choices}.")
        return agents[0] if agents else self._account

    def _policy(self, ref: ItemRef) -> Policy:
        repo = self._cache.repo_named(ref.repo)
        assert repo
        return repo.policy

    async def _poster(self, item: Summary) -> Poster:
        return await Poster.on(self._cache, item.ref, self._list_lag)
