"""Reading every source of an actor's list. One that fails is named, and stops no other."""

import asyncio
from collections.abc import Awaitable, Collection, Sequence
from typing import TypeVar

from bot.client import outside
from bot.client.client import Client, RepoAccess, primary
from bot.client.linear import Linear, LinearError
from bot.client.repo_items import RepoItems
from bot.github import GitHubError
from bot.github.authorship import TwoApps
from contracts.core.refs import ItemRef
from contracts.openwork.model import (
    LINEAR,
    SEARCH,
    UNNAMED,
    Outside,
    Tracked,
    Unreachable,
)
from contracts.snapshot import Snapshot
from contracts.workflow.facts import ITEM
from handlers.agenda.identity import Identity

NO_REPOSITORY = "None is named. Set WAKELINE_REPOS, pass --repo, or run this inside a clone."

Result = TypeVar("Result")
BySource = dict[str, tuple[Tracked, Snapshot]]
"""Trackers, by the id of their source."""


class Sources:
    """With `narrow`, GitHub is not searched beyond `repos`. A source has until `deadline`.

    If none of `repos` names a home, one of the `usual` repositories may.
    """

    def __init__(
        self,
        client: Client,
        linear: Linear | None,
        repos: Sequence[str],
        *,
        narrow: bool,
        usual: Sequence[str] = (),
        deadline: float | None = None,
    ) -> None:
        self.client, self._linear, self._repos = client, linear, repos
        self.narrow, self._usual, self._deadline = narrow, usual, deadline
        self.repo_items: dict[str, RepoItems] = {}
        self.outside: dict[str, Outside] = {}
        self.home: RepoItems | None = None
        self.me: Identity | None = None
        self.named: list[RepoAccess] = []
        self.failed: dict[str, str] = {} if repos else {UNNAMED: NO_REPOSITORY}

    async def read(self) -> None:
        await asyncio.gather(self._github(), self.attempt(LINEAR, self._assigned()))
        self._drop_disputed()
        await asyncio.gather(self.follow(), self._look_up(self.trackers()))

    async def reread(self, refs: Collection[ItemRef]) -> None:
        """After `read`. What cannot be read keeps its last state, and is named as unreachable."""
        ours = [ref for ref in refs if ref.repo in self.repo_items]
        reads = (self.attempt(it.repo, self.repo_items[it.repo].add(it.number)) for it in ours)
        await asyncio.gather(*reads)
        self._drop_disputed()
        for ref in refs:
            self.failed.pop(str(ref), None)
            self.client.facts.pop(ITEM.question(ref), None)

    @property
    def unreachable(self) -> tuple[Unreachable, ...]:
        return tuple(Unreachable(source=name, why=why) for name, why in sorted(self.failed.items()))

    async def attempt(self, source: str, work: Awaitable[Result]) -> Result | None:
        try:
            async with asyncio.timeout_at(self._deadline):
                return await work
        except (GitHubError, LinearError, TimeoutError, TwoApps) as error:
            self.failed.setdefault(source, str(error) or "It did not answer in time.")
            return None

    async def _github(self) -> None:
        read = await asyncio.gather(*(self.attempt(n, self.client.access(n)) for n in self._repos))
        self.named = [access for access in read if access]
        self.me = primary(self.named).me if self.named else None
        home = (self.me and self.me.policy.home) or await self._usual_home()
        work = [
            self.attempt(access.repo.name, self._items_of(access).fill()) for access in self.named
        ]
        if home:
            work.append(self.attempt(home, self._read_home(home)))
        if not self.narrow:
            work.append(self.attempt(SEARCH, self._search()))
        await asyncio.gather(*work)

    async def _usual_home(self) -> str | None:
        read = await asyncio.gather(*(self.attempt(n, self.client.access(n)) for n in self._usual))
        return next(filter(None, (access.repo.policy.home for access in read if access)), None)

    def _items_of(self, access: RepoAccess) -> RepoItems:
        return self.repo_items.setdefault(access.repo.name, RepoItems(self.client, access))

    async def _read_home(self, name: str) -> None:
        access = await self.client.access(name)
        unread = not (self.narrow or access.repo.name in self.repo_items)
        self.home = repo_items = self._items_of(access)
        await asyncio.gather(repo_items.add_trackers(), *([repo_items.fill()] if unread else []))

    async def _search(self) -> None:
        account = self.me.actor.account if self.me else await self.client.viewer()
        hits, enrolled = await outside.search(self.client.batch, account, list(self.repo_items))
        await asyncio.gather(*(self.attempt(name, self._discover(name)) for name in enrolled))
        for hit in hits:
            if ItemRef.parse(hit.name).repo not in self.repo_items:
                self.outside.setdefault(hit.id, hit)

    async def _discover(self, name: str) -> None:
        access = await self.client.access(name)
        if access.repo.name not in self.repo_items:
            await self._items_of(access).fill()

    async def _assigned(self) -> None:
        if self._linear and self._linear.configured:
            self.outside |= {issue.id: issue for issue in await self._linear.assigned()}

    def _drop_disputed(self) -> None:
        """What was read before a second App's card came into view may be that App's."""
        for name, repo_items in self.repo_items.items():
            try:
                self.client.cache.app_in(repo_items.repo)
            except TwoApps as error:
                self.failed[name] = str(error)
                repo_items.snapshots.clear()

    def trackers(self) -> BySource:
        """Of two for one source, the older counts."""
        found: BySource = {}
        if self.home is None:
            return found
        for number, snapshot in sorted(self.home.snapshots.items()):
            if mark := self.home.tracked[number]:
                found.setdefault(mark.id, (mark, snapshot))
        return found

    async def follow(self) -> None:
        """Read what the items wait for, so that no rule has to ask for it one at a time."""
        index = self.client.cache.index
        followed = {ref for item in index if not item.closed_at for ref in item.record.follows}
        wanted = {ref for ref in followed if not (known := index.get(ref)) or known.closed_at}
        unread = (ref for ref in wanted if ref.repo in self.repo_items and not index.get(ref))
        reads = [self.repo_items[ref.repo].add(ref.number) for ref in unread]
        unknown = (ref for ref in wanted if ITEM.question(ref) not in self.client.facts)
        reads += map(self.client.learn_status, unknown)
        await asyncio.gather(*(self.attempt("the items waited for", read) for read in reads))

    async def _look_up(self, trackers: BySource) -> None:
        marks = [mark for id, (mark, _) in trackers.items() if id not in self.outside]
        ids = [mark.id for mark in marks if mark.system == "github"]
        found = await self.attempt("tracked items", outside.sources(self.client.batch, ids)) or []
        ids = [mark.id for mark in marks if mark.system == "linear"]
        if ids and self._linear and self._linear.configured:
            found += await self.attempt(LINEAR, self._linear.by_ids(ids)) or []
        self.outside |= {source.id: source for source in found}

    def drop_trackers_of_cards(self, trackers: BySource) -> None:
        """Once the App has reached a source, its own card counts, and the tracker is an issue."""
        for repo_items in self.repo_items.values():
            for snapshot in repo_items.snapshots.values():
                if snapshot.stored.id and trackers.pop(snapshot.id, None):
                    self.outside.pop(snapshot.id, None)

    def is_listed(self, items: RepoItems) -> bool:
        return not self.narrow or items.access in self.named
