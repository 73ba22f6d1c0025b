"""Gathering an actor's list from every source. One that fails is named, and stops no other."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import TypeVar

from bot.cli.terminal import readable
from bot.github import GitHubError
from bot.github.authorship import TwoApps
from bot.openwork import outside
from bot.openwork.candidates import Shelf
from bot.openwork.linear import Linear, LinearError
from bot.openwork.repositories import Place, Places, chief
from bot.openwork.trackers import Trackers
from contracts.core.refs import ItemRef
from contracts.openwork.model import (
    LINEAR,
    SEARCH,
    UNNAMED,
    OpenItem,
    OpenWork,
    Outside,
    Tracked,
    Unreachable,
)
from contracts.snapshot import Snapshot
from handlers.openwork import items
from handlers.openwork.trackers import tracker_of
from handlers.openwork.viewpoint import Viewpoint

Result = TypeVar("Result")
BySource = dict[str, tuple[Tracked, Snapshot]]
"""Trackers, by the id of their source."""

NO_REPOSITORY = "None is named. Set WAKELINE_REPOS, pass --repo, or run this inside a clone."


class Lister:
    """With `narrow`, GitHub is not searched beyond `repos`. A source has until `deadline`.

    If none of `repos` names a home, one of the `usual` repositories may.
    """

    def __init__(
        self,
        places: Places,
        linear: Linear,
        repos: Sequence[str],
        *,
        narrow: bool,
        usual: Sequence[str] = (),
        deadline: float | None = None,
    ) -> None:
        self._places, self._linear, self._repos = places, linear, repos
        self._narrow, self._usual, self._deadline = narrow, usual, deadline
        self._shelves: dict[str, Shelf] = {}
        self._outside: dict[str, Outside] = {}
        self._home: Shelf | None = None
        self._me: Viewpoint | None = None
        self.named: list[Place] = []
        self.failed: dict[str, str] = {} if repos else {UNNAMED: NO_REPOSITORY}

    async def list_all(self) -> OpenWork:
        await asyncio.gather(self._github(), self.attempt(LINEAR, self._assigned()))
        self._drop_disputed()
        trackers = self._trackers()
        await asyncio.gather(self._follow(), self._look_up(trackers))
        self._drop_trackers_of_cards(trackers)
        self._places.cache.loaded = True
        found = await self._inside(trackers) + await self._beyond(trackers)
        now = self._places.cache.gateway.now()
        return OpenWork(
            actor=self._me.actor.name if self._me else self._places.actor,
            at=now,
            items=items.by_urgency((i.evolve(note=readable(i.note)) for i in found), now),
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
        read = await asyncio.gather(*(self.attempt(n, self._places.named(n)) for n in self._repos))
        self.named = [place for place in read if place]
        self._me = chief(self.named).me if self.named else None
        home = (self._me and self._me.policy.home) or await self._usual_home()
        work = [self.attempt(place.repo.name, self._shelf(place).fill()) for place in self.named]
        if home:
            work.append(self.attempt(home, self._read_home(home)))
        if not self._narrow:
            work.append(self.attempt(SEARCH, self._search()))
        await asyncio.gather(*work)

    async def _usual_home(self) -> str | None:
        read = await asyncio.gather(*(self.attempt(n, self._places.named(n)) for n in self._usual))
        return next(filter(None, (place.repo.policy.home for place in read if place)), None)

    def _shelf(self, place: Place) -> Shelf:
        return self._shelves.setdefault(place.repo.name, Shelf(self._places, place))

    async def _read_home(self, name: str) -> None:
        place = await self._places.named(name)
        unread = not (self._narrow or place.repo.name in self._shelves)
        self._home = shelf = self._shelf(place)
        await asyncio.gather(shelf.add_trackers(), *([shelf.fill()] if unread else []))

    async def _search(self) -> None:
        account = self._me.actor.account if self._me else await self._places.viewer()
        hits, enrolled = await outside.search(self._places.batch, account, list(self._shelves))
        await asyncio.gather(*(self.attempt(name, self._discover(name)) for name in enrolled))
        for hit in hits:
            if ItemRef.parse(hit.name).repo not in self._shelves:
                self._outside.setdefault(hit.id, hit)

    async def _discover(self, name: str) -> None:
        place = await self._places.named(name)
        if place.repo.name not in self._shelves:
            await self._shelf(place).fill()

    async def _assigned(self) -> None:
        if self._linear.configured:
            self._outside |= {issue.id: issue for issue in await self._linear.assigned()}

    def _drop_disputed(self) -> None:
        """What was read before a second App's card came into view may be that App's."""
        for name, shelf in self._shelves.items():
            try:
                self._places.cache.app_in(shelf.repo)
            except TwoApps as error:
                self.failed[name] = str(error)
                shelf.snapshots.clear()

    def _trackers(self) -> BySource:
        """Of twins, the oldest counts."""
        found: BySource = {}
        if self._home is None:
            return found
        for number, snapshot in sorted(self._home.snapshots.items()):
            if mark := tracker_of(self._home.nodes[number]["body"], snapshot.labels):
                found.setdefault(mark.id, (mark, snapshot))
        return found

    async def _follow(self) -> None:
        """Read what the items wait for, so that no rule has to ask for it one at a time."""
        index = self._places.cache.index
        followed = {ref for item in index if not item.closed_at for ref in item.record.follows}
        wanted = {ref for ref in followed if not (known := index.get(ref)) or known.closed_at}
        unread = (ref for ref in wanted if ref.repo in self._shelves and not index.get(ref))
        reads = [self._shelves[ref.repo].add(ref.number) for ref in unread]
        reads += map(self._places.learn_status, wanted)
        await asyncio.gather(*(self.attempt("the items waited for", read) for read in reads))

    async def _look_up(self, trackers: BySource) -> None:
        marks = [mark for id, (mark, _) in trackers.items() if id not in self._outside]
        ids = [mark.id for mark in marks if mark.system == "github"]
        found = await self.attempt("tracked items", outside.sources(self._places.batch, ids)) or []
        if self._linear.configured and (ids := [m.id for m in marks if m.system == "linear"]):
            found += await self.attempt(LINEAR, self._linear.by_ids(ids)) or []
        self._outside |= {source.id: source for source in found}

    def _drop_trackers_of_cards(self, trackers: BySource) -> None:
        """Once the App has reached a source, its own card counts, and the tracker is an issue."""
        for shelf in self._shelves.values():
            for snapshot in shelf.snapshots.values():
                if snapshot.stored.id and trackers.pop(snapshot.id, None):
                    self._outside.pop(snapshot.id, None)

    async def _inside(self, trackers: BySource) -> list[OpenItem]:
        """A tracker whose source is out of sight is listed as itself."""
        stand_ins = {snapshot.id for id, (_, snapshot) in trackers.items() if id in self._outside}
        found = []
        for shelf in self._shelves.values():
            if self._narrow and shelf.place not in self.named:
                continue
            own_pulls = items.handed_off(self._places.cache.index, shelf.place.me.actor.name)
            for snapshot in list(shelf.snapshots.values()):
                if not snapshot.open or snapshot.id in stand_ins:
                    continue
                item = await self._judged(shelf, snapshot, own_pulls)
                if snapshot.id not in trackers:
                    found.append(item)
                elif item and (source := self._outside.get(snapshot.id)):
                    self._outside[source.id] = source.evolve(reason=item.reasons[0])
        return [item for item in found if item]

    async def _judged(
        self, shelf: Shelf, snapshot: Snapshot, own_pulls: set[ItemRef]
    ) -> OpenItem | None:
        case, me = await self._case(shelf, snapshot), shelf.place.me
        if case is None or case.summary.ignored or case.summary.record.terminal:
            return None
        why = list(items.reasons(case, me, own_pulls))
        return items.open_item(case, why, me, shelf.now()) if why else None

    async def _case(self, shelf: Shelf, snapshot: Snapshot) -> items.Case | None:
        """If a fact cannot be had, the card is taken as it stands. None if it cannot be read."""
        case = await self.attempt(shelf.repo.name, shelf.case(snapshot))
        ref = snapshot.subject.ref
        if why := snapshot.stored.unreadable or self._places.cache.unreadable.get(ref):
            self.failed[str(ref)] = f"A card cannot be read, so its item may be yours. {why}"
            return None
        return case or shelf.stored_case(snapshot)

    async def _beyond(self, trackers: BySource) -> list[OpenItem]:
        found = []
        for source in self._outside.values():
            if self._home and source.id in trackers:
                found.append(await self._tracked(source, self._home, trackers[source.id][1]))
            elif self._me is None or self._me.has_the_account:
                found.append(items.untracked(source, self._me))
        return [item for item in found if item]

    async def _tracked(self, source: Outside, home: Shelf, tracker: Snapshot) -> OpenItem | None:
        if not source.open:
            # A reader without write access leaves this to the next one who has it.
            with suppress(GitHubError):
                await Trackers(self._places, home.place).retire(tracker)
        if not source.open or self._out_of_scope(source):
            return None
        case = await self._case(home, tracker)
        return items.tracked(source, case, home.place.me, home.now()) if case else None

    def _out_of_scope(self, source: Outside) -> bool:
        if not self._narrow or source.system == "linear" or self._home is None:
            return False
        names = {place.repo.name for place in self.named}
        return not names & {self._home.repo.name, ItemRef.parse(source.name).repo}
