"""Going through a repository's items by the page, and deciding each without writing."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.github import BadCredentials, Unavailable
from bot.github.issues import OVERLAP
from bot.github.nodes import Node
from bot.github.reader import Listing
from bot.github.snapshots import Reading
from bot.reading.cache import Cache
from bot.reading.catch_up import CatchUp
from bot.reading.evaluate import IndexNotReady, evaluate
from bot.reading.repository import Activity, Repository
from contracts.core.refs import ItemRef
from contracts.snapshot import Snapshot
from contracts.workflow.labels import OPEN, Family
from handlers.fold.decide import Decision
from handlers.fold.inputs import covers_the_unseen

RECENTLY_CLOSED = timedelta(days=7)
CHANGES_PER_PAGE = 25


@dataclass
class Scan:
    """Hands each decision to `on_decision`. One bad item goes to `on_failure` and stops nothing."""

    cache: Cache
    on_decision: Callable[[Repository, Snapshot, Decision], None]
    on_failure: Callable[[Repository, ItemRef, Exception], None]
    can_wait: Callable[[Repository, Snapshot], bool] = lambda *_: False
    seen: set[ItemRef] = field(default_factory=set)
    _put_off: list[tuple[Repository, Snapshot]] = field(default_factory=list)

    async def everything(self, repo: Repository, activity: Activity) -> None:
        """Open items, those closed lately, and closed ones that still carry an open state."""
        in_force = repo.in_force
        await self._all_lists(repo, activity)
        if repo.in_force is not in_force:  # Some were decided under another policy.
            self.seen -= {ref for ref in self.seen if ref.repo == repo.name}
            await self._all_lists(repo, activity)

    async def _all_lists(self, repo: Repository, activity: Activity) -> None:
        since, installed_at = self._recent_from(repo), self.cache.app.installed_at
        catch_up = None
        if repo.swept_at is None and installed_at and installed_at < since:
            catch_up, since = CatchUp(self.cache.app, repo.policy, since), installed_at
        if activity.open_count:
            async for page in self._pages(repo, Listing("open")):
                if catch_up:
                    catch_up.note_marks(page)
                await self._examine_all(repo, page)
        if activity.closed_changed_at is None:
            return
        if activity.closed_changed_at >= since:
            closed = Listing("closed", since=since)
            if catch_up:
                await self._look_back(repo, closed, catch_up)
            else:
                await self.go_through(repo, closed)
        labels = (await repo.labels.existing(repo.policy.labels)).items()
        names = [
            it.name for label, it in labels if label.family == Family.STATE and label.value in OPEN
        ]
        if names and self.cache.app.installed_at:
            await self.go_through(repo, Listing("closed", labels=names))

    async def changes(self, repo: Repository, since: datetime) -> None:
        await self.go_through(repo, Listing("any", since=since, size=CHANGES_PER_PAGE))

    async def go_through(self, repo: Repository, listing: Listing) -> None:
        async for page in self._pages(repo, listing):
            await self._examine_all(repo, page)

    async def finish(self) -> None:
        """Decide the items that depend on others, now that those are indexed."""
        self.cache.loaded = True
        while self._put_off:
            repo, snapshot = self._put_off.pop()
            await self._guarded(repo, snapshot.subject.ref, self._decide(repo, snapshot))

    def _recent_from(self, repo: Repository) -> datetime:
        """A closed item is read for as long as the report may list it."""
        days = max(RECENTLY_CLOSED, repo.policy.durations.unverified_close)
        since = self.cache.gateway.now() - days
        return min(since, repo.swept_at - OVERLAP) if repo.swept_at else since

    async def _look_back(self, repo: Repository, listing: Listing, catch_up: CatchUp) -> None:
        async for page in self._pages(repo, listing):
            await self._examine_all(repo, catch_up.take(page))
            if not catch_up.goes_past(page):
                break
        await self._examine_all(repo, catch_up.missed())

    def _pages(self, repo: Repository, listing: Listing) -> AsyncIterator[list[Node]]:
        board = self.cache.reads_board(repo)
        return self.cache.reader.pages(repo.node_id, listing, board=board)

    async def _examine_all(self, repo: Repository, items: list[Node]) -> None:
        cards = self.cache.card_ids
        readings = [Reading(repo.name, it, cards.get(repo.ref(it["number"]))) for it in items]
        await self.cache.fetch_cards(repo, readings)
        for reading in readings:
            if (ref := repo.ref(reading.item["number"])) not in self.seen:
                self.seen.add(ref)
                await self._guarded(repo, ref, self._examine(repo, reading))

    async def _examine(self, repo: Repository, reading: Reading) -> None:
        snapshot: Snapshot | None = self.cache.snapshot(repo, reading)
        if snapshot and self.can_wait(repo, snapshot):
            return
        if snapshot and not covers_the_unseen(snapshot, repo.policy):
            snapshot = await self.cache.read(repo, reading.item["number"])
        if snapshot:
            if snapshot.stored.card and snapshot.installed_at:
                repo.miss_policy(snapshot.stored.card)
            await self._decide(repo, await self.cache.arrival.dated(repo, snapshot))

    async def _decide(self, repo: Repository, snapshot: Snapshot) -> None:
        try:
            decision = await evaluate(self.cache, repo, snapshot)
        except IndexNotReady:
            if self.cache.index.get(snapshot.subject.ref) is None:
                self.cache.index.put(repo.as_stored(snapshot))
            self._put_off.append((repo, snapshot))
        else:
            self.on_decision(repo, snapshot, decision)

    async def _guarded(self, repo: Repository, ref: ItemRef, work: Awaitable[None]) -> None:
        try:
            await work
        except (Unavailable, BadCredentials):
            raise  # The next item would fare no better.
        except Exception as error:
            repo.failures.note(ref.number, error, self.cache.gateway.now())
            self.on_failure(repo, ref, error)


async def load(
    cache: Cache,
    repos: Sequence[Repository],
    progress: Callable[[int, int], None] | None = None,
) -> dict[ItemRef, Exception]:
    """Fill a cache's index, and return the items that could not be read.

    `progress` is told how many items are done, and how many are open.
    """
    failures: dict[ItemRef, Exception] = {}
    activities = [await cache.refresh(repo) for repo in repos]
    total = sum(activity.open_count for activity in activities)

    def index(_: Repository, __: Snapshot, decision: Decision) -> None:
        cache.index.put(decision.summary)
        if progress:
            progress(min(len(scan.seen), total), total)

    scan = Scan(cache, index, lambda _, ref, error: failures.update({ref: error}))
    for repo, activity in zip(repos, activities, strict=True):
        await scan.everything(repo, activity)
    await scan.finish()
    return failures
