"""One installation: its queue, and what follows when one of its items changes."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from cachetools import TTLCache

from bot.config.settings import Settings
from bot.engine.state.charging import Cause
from bot.engine.state.creations import Creations
from bot.engine.state.interruptions import Interruptions
from bot.engine.state.keys import BaseKey, FindingsKey, ItemKey, Key, ReportKey, TellKey
from bot.engine.state.outsiders import Outsiders
from bot.engine.state.own_issues import OwnIssues
from bot.engine.state.presence import Presence
from bot.engine.state.signal_index import SignalIndex
from bot.engine.state.tracked import Tracked
from bot.github import Gateway, Priority
from bot.github.nodes import AppIdentity
from bot.github.snapshots import Reading
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from bot.workqueue.queue import WorkQueue
from contracts.core.refs import ItemRef
from contracts.notifications.told import Telling
from contracts.report.findings import Summary
from contracts.snapshot import Snapshot
from contracts.workflow.events import Relayed
from contracts.workflow.facts import PULL
from contracts.workflow.labels import STALLED, read_label
from handlers.claims.holders import pulls_to_tell
from handlers.escalation.stopped import concerned, has_broken_silence
from handlers.fold.findings import next_change
from handlers.fold.projection import project
from handlers.interruptions.pace import WAIT

Runner = Callable[["Installation", Key], Awaitable[None]]


@dataclass(slots=True)
class Hinted:
    """What webhooks said about a key since it last ran."""

    deliveries: list[str] = field(default_factory=list)
    expected: dict[str, datetime] = field(default_factory=dict)
    """New comments and reviews, and when they were announced."""
    by_outsiders: set[str] = field(default_factory=set)
    """Those of them that outsiders wrote."""
    senders: set[str] = field(default_factory=set)
    """Apart from known outsiders."""


class Installation(Cache):
    def __init__(
        self, id: int, gateway: Gateway, app: AppIdentity, settings: Settings, run: Runner
    ) -> None:
        super().__init__(gateway, app)
        self.id = id
        self.settings = settings
        self.permissions: dict[str, str] = {}
        """As GitHub last listed them."""
        self.started_at = gateway.now()
        self.queue: WorkQueue[Key] = WorkQueue(
            lambda key: run(self, key), gateway.now, gateway.budget.admit
        )
        self.outsiders = Outsiders(app.login)
        self.creations = Creations(gateway.mark, timedelta(seconds=settings.list_lag))
        self.presence = Presence()
        self.interruptions = Interruptions()
        self.tracked: dict[ItemRef, Tracked] = {}
        self.own_issues: defaultdict[int, OwnIssues] = defaultdict(
            lambda: OwnIssues(gateway, app, self.creations)
        )
        """By repository id."""
        self.signal_indexes: defaultdict[int, SignalIndex] = defaultdict(
            lambda: SignalIndex(gateway, app, self.creations)
        )
        self.sweeping = asyncio.Lock()
        self.answering = asyncio.Lock()
        self.completing_board = asyncio.Lock()
        self.writes_only_in: int | None = None
        """Set by a sweep of one repository. The others are still read, since waits cross them."""
        self.discovered = False
        self.swept = False
        """The first sweep is through. Until then it looks at every waiter itself."""
        self.sweep_ended_at = self.started_at
        self.hints: TTLCache[Key, Hinted] = TTLCache(10_000, 600)
        self.jobs_done: TTLCache[tuple[ItemRef, str], Relayed] = TTLCache(20_000, 3600)

    def snapshot(self, repo: Repository, reading: Reading) -> Snapshot:
        snapshot = super().snapshot(repo, reading)
        self.presence.notice(snapshot.stored.card)
        if card := snapshot.stored.card:
            self.recall(repo, card.told)
        return snapshot

    def recall(self, repo: Repository, tellings: Iterable[Telling]) -> None:
        for telling in tellings:
            channel = self.phone.channel(telling.to) if "/" in telling.to else None
            named = telling.evolve(to=channel.actor) if channel else telling
            self.interruptions.memory.learn(repo.name, named)

    def reads_people(self, repo: Repository) -> bool:
        """Without `members: read`, an organisation's list may lack some who have access."""
        return repo.people.is_short_list and (repo.is_personal or "members" in self.permissions)

    def look_at(self, ref: ItemRef, priority: Priority) -> None:
        if priority == Priority.WAKE and (tracked := self.tracked.get(ref)):
            priority = tracked.wakes
        if repo := self.repo_named(ref.repo):
            self.queue.add(ItemKey(repo.id, ref.number), priority)

    def look_at_checks(self, ref: ItemRef) -> None:
        self.look_at(ref, self.tracked.get(ref, Tracked()).checks)

    def attribute(self, ref: ItemRef, cause: Cause) -> None:
        tracked = self.tracked.setdefault(ref, Tracked())
        tracked.wakes, tracked.checks = cause.wakes, cause.checks

    def expect(self, key: ItemKey, id: str) -> None:
        """The timeline may show a new comment or review late, so passes go on until it does."""
        self.hints.setdefault(key, Hinted()).expected[id] = self.gateway.now()

    def remember(
        self, repo: Repository, snapshot: Snapshot, summary: Summary, writable: bool
    ) -> None:
        """Index an item, and queue the items that wait on it if it changed."""
        ref = summary.ref
        before = self.index.get(ref)
        self.index.put(summary)
        if snapshot.stored.id:
            self.card_ids[ref] = snapshot.stored.id
        repo.board.note(snapshot, writable)
        tracked = self.tracked.setdefault(ref, Tracked())
        tracked.writable, tracked.found_is_current = writable, False
        tracked.has_stalled_label = any(
            read_label(name, repo.policy.labels) == STALLED for name in snapshot.labels
        )
        tracked.follow_checks(snapshot, summary, self.gateway.now())
        if summary.subject.is_pull:
            self._follow_branches(repo, snapshot, summary, tracked)
        self._follow_silences(concerned(before, summary, self.index))
        if before is None or _as_awaited(before) != _as_awaited(summary):
            self._tell_waiters(ref)
        for pull in pulls_to_tell(before, summary, snapshot, repo.policy) if self.swept else ():
            self.look_at(pull, Priority.WAKE)
        if self.swept and summary.attention and before != summary:
            self._expect_need(repo, summary)
        if before and _as_reported(before) != _as_reported(summary):
            self.queue.add(ReportKey(repo.id), Priority.REPORT)

    def _expect_need(self, repo: Repository, item: Summary) -> None:
        wake, signal = item.record.wake, item.record.signal
        is_urgent = signal is not None and repo.policy.signals.is_urgent(signal.source)
        at = wake.since + WAIT if wake and not is_urgent else self.gateway.now()
        self.queue.add_at(TellKey(), Priority.WAKE, at)

    def based_on(self, repo: Repository, branch: str) -> dict[ItemRef, Tracked]:
        """The open pull requests with this base that the App writes on."""
        return {
            item.ref: tracked
            for item in self.index.in_repo(repo.name)
            if (tracked := self.tracked.get(item.ref)) and tracked.writable
            if tracked.merging.pull and tracked.merging.pull.base == branch
        }

    def ask_again_if_unknown(self, repo: Repository, tracked: Tracked) -> None:
        pull, pause = tracked.merging.pull, tracked.merging.pause
        if pull and pause and tracked.writable:
            key = BaseKey(repo.id, pull.base)
            self.queue.add_at(key, tracked.checks, self.gateway.now() + pause)

    def _follow_branches(
        self, repo: Repository, snapshot: Snapshot, summary: Summary, tracked: Tracked
    ) -> None:
        """Nothing happens to a stacked pull request when the one under it opens or closes."""
        pull, review = snapshot.facts[PULL.name], summary.record.review
        was_open = tracked.merging.pull is not None
        tracked.merging.read(pull if snapshot.open else None, bool(review and review.conflict))
        self.ask_again_if_unknown(repo, tracked)
        is_side_branch = pull.head_repo == repo.name and pull.branch != repo.default_branch
        if self.swept and is_side_branch and was_open != snapshot.open:
            for stacked in self.based_on(repo, pull.branch):
                self.look_at(stacked, Priority.WAKE)

    def _follow_silences(self, refs: Iterable[ItemRef]) -> None:
        """An agent's silence on one item ends with what it does on any other."""
        for ref in refs:
            if repo := self.repo_named(ref.repo):
                self.queue.add(ReportKey(repo.id), Priority.REPORT)
            if has_broken_silence(ref, self.index):
                self.look_at(ref, Priority.WAKE)

    def update_findings(self, repo: Repository, ref: ItemRef) -> None:
        """Work out an item's findings again, with no request, and queue what they call for."""
        item, tracked = self.index.get(ref), self.tracked.get(ref)
        if item is None or tracked is None or item.pending or not self.loaded:
            return
        found = tuple(self.findings_of(repo, item))
        tracked.found_is_current = True
        if found != tracked.found:
            if bool(found) != bool(tracked.found):
                self._tell_waiters(ref)
            tracked.found = found
            self.queue.add(ReportKey(repo.id), Priority.REPORT)
        labels = project(item.record, found).labels
        shows_stalls = tracked.writable and STALLED not in repo.labels.taken(repo.policy.labels)
        if shows_stalls and labels is not None and (STALLED in labels) != tracked.has_stalled_label:
            self.look_at(ref, Priority.WAKE)
        if at := next_change(item, self.index, repo.policy, self.gateway.now()):
            self.queue.add_at(FindingsKey(repo.id, ref.number), Priority.WAKE, at)

    def forget(self, refs: Iterable[ItemRef]) -> None:
        for ref in list(refs):
            super().forget([ref])
            self._tell_waiters(ref)
            tracked, repo = self.tracked.pop(ref, None), self.repo_named(ref.repo)
            if tracked and tracked.found and repo:
                self.queue.add(ReportKey(repo.id), Priority.REPORT)

    def _tell_waiters(self, ref: ItemRef) -> None:
        for waiter in self.index.waiters(ref) if self.swept else ():
            self.look_at(waiter, Priority.WAKE)


def _as_awaited(item: Summary) -> tuple[object, ...]:
    return item.record, item.closed_at, item.pauses


def _as_reported(item: Summary) -> tuple[object, ...]:
    """What the stall report takes from an item besides its findings."""
    return item.title, item.pending, item.record.enrolled, item.record.waits_on
