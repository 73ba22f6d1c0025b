"""Gathering an actor's list from every source. One that fails is named, and stops no other."""

import asyncio
from collections.abc import Awaitable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from bot.client import outside
from bot.client.agenda import Agenda
from bot.client.client import Client, RepoAccess, primary
from bot.client.linear import Linear, LinearError
from bot.client.repo_items import RepoItems
from bot.client.trackers import Trackers
from bot.github import GitHubError
from bot.github.authorship import TwoApps
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.openwork.model import (
    LINEAR,
    SEARCH,
    TRACKER_LABEL,
    UNNAMED,
    OpenItem,
    OpenWork,
    Outside,
    Tracked,
    Unreachable,
)
from contracts.report.findings import Summary
from contracts.snapshot import Snapshot
from contracts.workflow.facts import ITEM
from handlers.agenda.agenda import agenda
from handlers.agenda.identity import Identity
from handlers.agenda.item import AgendaItem
from handlers.core.index import Index
from handlers.openwork.items import tracked, untracked

Result = TypeVar("Result")
BySource = dict[str, tuple[Tracked, Snapshot]]
"""Trackers, by the id of their source."""

NO_REPOSITORY = "None is named. Set WAKELINE_REPOS, pass --repo, or run this inside a clone."
HIDDEN_TEAM = (
    "The token cannot read it, so its turns are not listed. "
    "Give the token `read:org`, or Members: read if it is fine-grained."
)


class Lister:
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
        self._client, self._linear, self._repos = client, linear, repos
        self._narrow, self._usual, self._deadline = narrow, usual, deadline
        self._repo_items: dict[str, RepoItems] = {}
        self._outside: dict[str, Outside] = {}
        self._decided: dict[ItemRef, Summary] = {}
        self._home: RepoItems | None = None
        self._me: Identity | None = None
        self.named: list[RepoAccess] = []
        self.failed: dict[str, str] = {} if repos else {UNNAMED: NO_REPOSITORY}

    async def list_all(self) -> OpenWork:
        return (await self.read()).work

    async def read(self) -> Agenda:
        await asyncio.gather(self._github(), self.attempt(LINEAR, self._assigned()))
        self._drop_disputed()
        await asyncio.gather(self._follow(), self._look_up(self._trackers()))
        return await self._agenda()

    async def reread(self, refs: Collection[ItemRef]) -> Agenda:
        """After `read`. What cannot be read keeps its last state, and is named as unreachable."""
        ours = [ref for ref in refs if ref.repo in self._repo_items]
        reads = (self.attempt(it.repo, self._repo_items[it.repo].add(it.number)) for it in ours)
        await asyncio.gather(*reads)
        self._drop_disputed()
        for ref in refs:
            self.failed.pop(str(ref), None)
            self._client.facts.pop(ITEM.question(ref), None)
            for each in (ref, *self._client.cache.index.waiters(ref)):
                self._decided.pop(each, None)
        await self._follow()
        return await self._agenda()

    @property
    def repos(self) -> list[Repository]:
        return [items.repo for items in self._repo_items.values()]

    async def _agenda(self) -> Agenda:
        trackers = self._trackers()
        self._drop_trackers_of_cards(trackers)
        self._client.cache.loaded = True
        index = await self._current_index()
        await asyncio.gather(
            *(
                self.attempt(name, self._learn_teams(it, index))
                for name, it in self._repo_items.items()
            )
        )
        now, repos = self._client.cache.gateway.now(), self._repo_items.values()
        inside = self._inside_items(index, trackers)
        elsewhere = await self._outside_items(index, trackers)
        return Agenda(
            client=self._client,
            name=self._me.actor.name if self._me else self._client.actor,
            actor={it.repo.name: it.access.me for it in repos if self._is_listed(it)},
            at=now,
            items=inside,
            outside=elsewhere,
            index=index,
            snapshots={each.subject.ref: each for it in repos for each in it.snapshots.values()},
            deadlines=[at for it in repos for at in it.deadlines.values() if at],
            unreachable=self.unreachable,
        )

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
        read = await asyncio.gather(*(self.attempt(n, self._client.access(n)) for n in self._repos))
        self.named = [access for access in read if access]
        self._me = primary(self.named).me if self.named else None
        home = (self._me and self._me.policy.home) or await self._usual_home()
        work = [
            self.attempt(access.repo.name, self._items_of(access).fill()) for access in self.named
        ]
        if home:
            work.append(self.attempt(home, self._read_home(home)))
        if not self._narrow:
            work.append(self.attempt(SEARCH, self._search()))
        await asyncio.gather(*work)

    async def _usual_home(self) -> str | None:
        read = await asyncio.gather(*(self.attempt(n, self._client.access(n)) for n in self._usual))
        return next(filter(None, (access.repo.policy.home for access in read if access)), None)

    def _items_of(self, access: RepoAccess) -> RepoItems:
        return self._repo_items.setdefault(access.repo.name, RepoItems(self._client, access))

    async def _read_home(self, name: str) -> None:
        access = await self._client.access(name)
        unread = not (self._narrow or access.repo.name in self._repo_items)
        self._home = repo_items = self._items_of(access)
        await asyncio.gather(repo_items.add_trackers(), *([repo_items.fill()] if unread else []))

    async def _search(self) -> None:
        account = self._me.actor.account if self._me else await self._client.viewer()
        hits, enrolled = await outside.search(self._client.batch, account, list(self._repo_items))
        await asyncio.gather(*(self.attempt(name, self._discover(name)) for name in enrolled))
        for hit in hits:
            if ItemRef.parse(hit.name).repo not in self._repo_items:
                self._outside.setdefault(hit.id, hit)

    async def _discover(self, name: str) -> None:
        access = await self._client.access(name)
        if access.repo.name not in self._repo_items:
            await self._items_of(access).fill()

    async def _assigned(self) -> None:
        if self._linear and self._linear.configured:
            self._outside |= {issue.id: issue for issue in await self._linear.assigned()}

    def _drop_disputed(self) -> None:
        """What was read before a second App's card came into view may be that App's."""
        for name, repo_items in self._repo_items.items():
            try:
                self._client.cache.app_in(repo_items.repo)
            except TwoApps as error:
                self.failed[name] = str(error)
                repo_items.snapshots.clear()

    def _trackers(self) -> BySource:
        """Of two for one source, the older counts."""
        found: BySource = {}
        if self._home is None:
            return found
        for number, snapshot in sorted(self._home.snapshots.items()):
            if mark := self._home.tracked[number]:
                found.setdefault(mark.id, (mark, snapshot))
        return found

    async def _follow(self) -> None:
        """Read what the items wait for, so that no rule has to ask for it one at a time."""
        index = self._client.cache.index
        followed = {ref for item in index if not item.closed_at for ref in item.record.follows}
        wanted = {ref for ref in followed if not (known := index.get(ref)) or known.closed_at}
        unread = (ref for ref in wanted if ref.repo in self._repo_items and not index.get(ref))
        reads = [self._repo_items[ref.repo].add(ref.number) for ref in unread]
        unknown = (ref for ref in wanted if ITEM.question(ref) not in self._client.facts)
        reads += map(self._client.learn_status, unknown)
        await asyncio.gather(*(self.attempt("the items waited for", read) for read in reads))

    async def _look_up(self, trackers: BySource) -> None:
        marks = [mark for id, (mark, _) in trackers.items() if id not in self._outside]
        ids = [mark.id for mark in marks if mark.system == "github"]
        found = await self.attempt("tracked items", outside.sources(self._client.batch, ids)) or []
        ids = [mark.id for mark in marks if mark.system == "linear"]
        if ids and self._linear and self._linear.configured:
            found += await self.attempt(LINEAR, self._linear.by_ids(ids)) or []
        self._outside |= {source.id: source for source in found}

    def _drop_trackers_of_cards(self, trackers: BySource) -> None:
        """Once the App has reached a source, its own card counts, and the tracker is an issue."""
        for repo_items in self._repo_items.values():
            for snapshot in repo_items.snapshots.values():
                if snapshot.stored.id and trackers.pop(snapshot.id, None):
                    self._outside.pop(snapshot.id, None)

    async def _current_index(self) -> Index:
        """A closed item, or one with a fact that cannot be had, is taken as its card stands."""
        index = Index()
        for items in self._repo_items.values():
            before_the_app = not items.has_app
            for snapshot in list(items.snapshots.values()):
                if summary := await self._summary(items, snapshot):
                    index.put(replace(summary, predates_app=before_the_app))
        return index

    async def _summary(self, items: RepoItems, snapshot: Snapshot) -> Summary | None:
        """None if its card cannot be read."""
        ref, summary = snapshot.subject.ref, None
        deadline = items.deadlines.get(ref.number)
        if ref in self._decided and (deadline is None or deadline > items.now()):
            return self._decided[ref]
        is_tracker = items is self._home and TRACKER_LABEL in map(str.lower, snapshot.labels)
        if is_tracker or (snapshot.open and self._is_listed(items)):
            summary = await self.attempt(ref.repo, items.bring_up_to_date(snapshot))
            if why := snapshot.stored.unreadable or self._client.cache.unreadable.get(ref):
                self.failed[str(ref)] = f"A card cannot be read, so its item may be yours. {why}"
                return None
        if summary:
            self._decided[ref] = summary
        else:
            items.deadlines.pop(ref.number, None)
        return summary or items.repo.as_stored(snapshot)

    async def _learn_teams(self, items: RepoItems, index: Index) -> None:
        """A team that has a turn and cannot be read is named, since the turn may be the actor's."""
        await items.learn_teams(team for it in items.pull_details().values() for team in it.teams)
        records = [it.record for it in index.in_repo(items.repo.name) if not it.closed_at]
        owners = [record.owner for record in records if record.standing == "team"]
        if not items.access.me.is_operator and any(it.standing == "operator" for it in records):
            owners += items.repo.policy.operator_teams
        for team in await items.learn_teams(owners):
            self.failed[f"team {team}"] = HIDDEN_TEAM

    def _is_listed(self, items: RepoItems) -> bool:
        return not self._narrow or items.access in self.named

    def _inside_items(self, index: Index, trackers: BySource) -> list[AgendaItem]:
        """A tracker whose source is out of sight is listed as itself."""
        listed = {name: it for name, it in self._repo_items.items() if self._is_listed(it)}
        actor = {name: it.access.me for name, it in listed.items()}
        pulls = {ref: pull for it in listed.values() for ref, pull in it.pull_details().items()}
        stand_ins = {snapshot.id for id, (_, snapshot) in trackers.items() if id in self._outside}
        found = []
        for item in agenda(actor, index, self._client.cache.gateway.now(), pulls):
            repo, number = item.summary.ref
            if (id := listed[repo].snapshots[number].id) not in trackers:
                found += [item] * (id not in stand_ins)
            elif (source := self._outside.get(id)) and "stall" not in item.reasons:
                self._outside[id] = source.evolve(reason=item.reasons[0])
        return found

    async def _outside_items(self, index: Index, trackers: BySource) -> list[OpenItem]:
        found = []
        for source in self._outside.values():
            if self._home and source.id in trackers:
                found.append(await self._tracked(source, self._home, trackers[source.id][1], index))
            elif self._me is None or self._me.has_the_account:
                found.append(untracked(source, self._me))
        return [item for item in found if item]

    async def _tracked(
        self, source: Outside, home: RepoItems, tracker: Snapshot, index: Index
    ) -> OpenItem | None:
        if not source.open:
            # A reader without write access leaves this to the next one who has it.
            with suppress(GitHubError):
                await Trackers(self._client, home.access).retire(tracker)
        summary = index.get(tracker.subject.ref)
        if not source.open or self._out_of_scope(source) or summary is None:
            return None
        return tracked(source, summary, home.ledger(tracker), home.access.me, index, home.now())

    def _out_of_scope(self, source: Outside) -> bool:
        if not self._narrow or source.system == "linear" or self._home is None:
            return False
        names = {access.repo.name for access in self.named}
        return not names & {self._home.repo.name, ItemRef.parse(source.name).repo}
