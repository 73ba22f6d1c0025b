"""Making an actor's list of what the sources hold."""

import asyncio
from collections.abc import Awaitable, Collection
from contextlib import suppress
from dataclasses import replace

from bot.client.agenda import Agenda
from bot.client.repo_items import RepoItems
from bot.client.sources import BySource, Result, Sources
from bot.client.trackers import Trackers
from bot.github import GitHubError
from bot.reading.repository import Repository
from contracts.core.refs import ItemRef
from contracts.openwork.model import (
    TRACKER_LABEL,
    OpenItem,
    OpenWork,
    Outside,
    Unreachable,
)
from contracts.report.findings import Summary
from contracts.snapshot import Snapshot
from handlers.agenda.agenda import agenda
from handlers.agenda.item import AgendaItem
from handlers.core.index import Index
from handlers.openwork.items import tracked, untracked

HIDDEN_TEAM = (
    "The token cannot read it, so its turns are not listed. "
    "Give the token `read:org`, or Members: read if it is fine-grained."
)


class Lister:
    def __init__(self, sources: Sources) -> None:
        self._client, self._sources = sources.client, sources
        self._decided: dict[ItemRef, Summary] = {}

    async def list_all(self) -> OpenWork:
        return (await self.read()).work

    async def read(self) -> Agenda:
        await self._sources.read()
        return await self._agenda()

    async def reread(self, refs: Collection[ItemRef]) -> Agenda:
        """After `read`. Only these items, and those that wait for them, are decided anew."""
        await self._sources.reread(refs)
        for ref in refs:
            for each in (ref, *self._client.cache.index.waiters(ref)):
                self._decided.pop(each, None)
        await self._sources.follow()
        return await self._agenda()

    async def attempt(self, source: str, work: Awaitable[Result]) -> Result | None:
        return await self._sources.attempt(source, work)

    @property
    def unreachable(self) -> tuple[Unreachable, ...]:
        return self._sources.unreachable

    @property
    def repos(self) -> list[Repository]:
        return [items.repo for items in self._sources.repo_items.values()]

    async def _agenda(self) -> Agenda:
        trackers = self._sources.trackers()
        self._sources.drop_trackers_of_cards(trackers)
        self._client.cache.loaded = True
        index = await self._current_index()
        await asyncio.gather(
            *(
                self.attempt(name, self._learn_teams(it, index))
                for name, it in self._sources.repo_items.items()
            )
        )
        now, repos = self._client.cache.gateway.now(), self._sources.repo_items.values()
        inside = self._inside_items(index, trackers)
        elsewhere = await self._outside_items(index, trackers)
        return Agenda(
            client=self._client,
            name=self._sources.me.actor.name if self._sources.me else self._client.actor,
            actor={it.repo.name: it.access.me for it in repos if self._sources.is_listed(it)},
            at=now,
            items=inside,
            outside=elsewhere,
            index=index,
            snapshots={each.subject.ref: each for it in repos for each in it.snapshots.values()},
            deadlines=[at for it in repos for at in it.deadlines.values() if at],
            unreachable=self.unreachable,
        )

    async def _current_index(self) -> Index:
        """A closed item, or one with a fact that cannot be had, is taken as its card stands."""
        index = Index()
        for items in self._sources.repo_items.values():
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
        is_home = items is self._sources.home
        is_tracker = is_home and TRACKER_LABEL in map(str.lower, snapshot.labels)
        if is_tracker or (snapshot.open and self._sources.is_listed(items)):
            summary = await self.attempt(ref.repo, items.bring_up_to_date(snapshot))
            if why := snapshot.stored.unreadable or self._client.cache.unreadable.get(ref):
                self._sources.failed[str(ref)] = (
                    f"A card cannot be read, so its item may be yours. {why}"
                )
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
            self._sources.failed[f"team {team}"] = HIDDEN_TEAM

    def _inside_items(self, index: Index, trackers: BySource) -> list[AgendaItem]:
        """A tracker whose source is out of sight is listed as itself."""
        listed = {
            name: it for name, it in self._sources.repo_items.items() if self._sources.is_listed(it)
        }
        actor = {name: it.access.me for name, it in listed.items()}
        pulls = {ref: pull for it in listed.values() for ref, pull in it.pull_details().items()}
        stand_ins = {
            snapshot.id for id, (_, snapshot) in trackers.items() if id in self._sources.outside
        }
        found = []
        for item in agenda(actor, index, self._client.cache.gateway.now(), pulls):
            repo, number = item.summary.ref
            if (id := listed[repo].snapshots[number].id) not in trackers:
                found += [item] * (id not in stand_ins)
            elif (source := self._sources.outside.get(id)) and "stall" not in item.reasons:
                self._sources.outside[id] = source.evolve(reason=item.reasons[0])
        return found

    async def _outside_items(self, index: Index, trackers: BySource) -> list[OpenItem]:
        found = []
        home, me = self._sources.home, self._sources.me
        for source in self._sources.outside.values():
            if home and source.id in trackers:
                found.append(await self._tracked(source, home, trackers[source.id][1], index))
            elif me is None or me.has_the_account:
                found.append(untracked(source, me))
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
        if not self._sources.narrow or source.system == "linear" or self._sources.home is None:
            return False
        names = {access.repo.name for access in self._sources.named}
        return not names & {self._sources.home.repo.name, ItemRef.parse(source.name).repo}
