"""Sweeps find whatever webhooks missed. They only read, and queue the items that need a write."""

import time
from dataclasses import replace
from datetime import datetime

import structlog

from bot.engine.controllers import approvers, checks, conflicts
from bot.engine.controllers.board.reconcile import look_at_board
from bot.engine.controllers.earlier_creations import recall_creations
from bot.engine.controllers.report import ungated
from bot.engine.state.charging import Attribution
from bot.engine.state.installation import Installation
from bot.engine.state.keys import (
    BoardKey,
    DecisionsKey,
    DiscoverKey,
    ItemKey,
    ReportKey,
    RunsKey,
    SweepKey,
)
from bot.github import GitHubError, Priority
from bot.github.issues import OVERLAP
from bot.reading.repository import Activity, Repository
from bot.reading.scan import Scan
from contracts.core.refs import ItemRef
from contracts.snapshot import Snapshot
from contracts.workflow.labels import STALLED, read_label
from handlers.fold.decide import Decision
from handlers.fold.inputs import covers_the_unseen
from handlers.fold.projection import difference, project

log = structlog.get_logger()


async def discover(installation: Installation, _: DiscoverKey) -> None:
    pages = installation.gateway.pages("/installation/repositories", key="repositories")
    listed = {repo["id"]: repo async for repo in pages if not repo["archived"]}
    for id in installation.repos.keys() - listed.keys():
        installation.forget(
            item.ref for item in installation.index.in_repo(installation.repos.pop(id).name)
        )
    for id in listed.keys() - installation.repos.keys():
        installation.repos[id] = Repository(installation.gateway, listed[id])
        log.info("watching", repo=installation.repos[id].name)
    installation.discovered = True
    installation.queue.add(SweepKey(), Priority.WAKE)


async def sweep(installation: Installation, key: SweepKey) -> None:
    async with installation.sweeping:
        repos = [repo for repo in installation.repos.values() if key.only in (None, repo.id)]
        try:
            await _Sweep(installation).run(repos, alone=key.only is not None)
        finally:
            if key.only is None:
                installation.sweep_ended_at = installation.gateway.now()


class _Sweep:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._began = time.monotonic()
        self._scan = Scan(installation, self._compare, self._retry_alone, self._can_wait)

    async def run(self, repos: list[Repository], alone: bool) -> None:
        installation, done = self._installation, []
        for repo in repos:
            started_at = installation.gateway.now()
            try:
                done.append((repo, started_at, await self._sweep(repo)))
            except GitHubError as error:
                if alone:
                    raise
                log.warning("sweep failed", repo=repo.name, reason=str(error))
                installation.queue.set_back(SweepKey(repo.id), Priority.WAKE, error)
        await self._scan.finish()
        for repo, started_at, full in done:
            self._follow_up(repo, started_at, full)
        by_name = {repo.name: repo for repo, _, _ in done}
        for ref in self._scan.seen:
            if ref.repo in by_name:
                self._update_findings(by_name[ref.repo], ref)
        installation.swept = installation.swept or not alone

    def _follow_up(self, repo: Repository, started_at: datetime, full: bool) -> None:
        """Queue the work that needs every item of the repository to be indexed."""
        installation = self._installation
        repo.swept_at = started_at
        if repo.board.layout and not repo.archived:
            installation.queue.add(BoardKey(repo.id), Priority.BOARD)
        if repo.policy.signals.failed_runs:
            installation.queue.add(RunsKey(repo.id), Priority.SIGNAL)
        ungated.after_sweep(installation, repo)
        checks.after_sweep(installation, repo)
        conflicts.after_sweep(installation, repo)
        if repo.decisions_unseen and not repo.archived:
            installation.queue.add(DecisionsKey(repo.id), Priority.WAKE)
        if full:
            repo.fully_swept_at = started_at
            repo.reports.stale |= repo.reports.is_open
        installation.queue.add(ReportKey(repo.id), Priority.REPORT)

    async def _sweep(self, repo: Repository) -> bool:
        """Say whether it had to be a full one."""
        installation = self._installation
        activity = await installation.refresh(repo)
        if repo.archived:
            return False
        await look_at_board(installation, repo)
        if repo.swept_at is None or self._needs_full_sweep(repo, activity):
            await self._scan.everything(repo, activity)
            self._drop_the_unlisted(repo)
            return True
        if activity.any_since(repo.swept_at - OVERLAP):
            await self._scan.changes(repo, repo.swept_at - OVERLAP)
        for item in installation.index.in_repo(repo.name):
            tracked = installation.tracked.get(item.ref)
            if tracked and tracked.poll_at and tracked.poll_at <= installation.gateway.now():
                installation.look_at_checks(item.ref)
        await approvers.recheck(installation, repo)
        return False

    def _needs_full_sweep(self, repo: Repository, activity: Activity) -> bool:
        installation, now = self._installation, self._installation.gateway.now()
        if repo.fully_swept_at is None or repo.swept_at is None:
            return True
        if (now - repo.fully_swept_at).total_seconds() >= installation.settings.full_sweep_interval:
            return True
        # Deleting or transferring an item leaves no trace among the changes, only in the count.
        open_here = sum(item.closed_at is None for item in installation.index.in_repo(repo.name))
        open_here += repo.reports.is_open
        return open_here > activity.open_count and not activity.any_since(repo.swept_at - OVERLAP)

    def _drop_the_unlisted(self, repo: Repository) -> None:
        installation = self._installation
        for item in installation.index.in_repo(repo.name):
            if item.ref in self._scan.seen or self._is_fresher(item.ref):
                continue
            if item.closed_at is None:
                installation.look_at(item.ref, Priority.WAKE)
            else:
                installation.forget([item.ref])

    def _is_fresher(self, ref: ItemRef) -> bool:
        """Whether a pass over the item itself has seen more than this sweep's page can have."""
        tracked = self._installation.tracked.get(ref)
        return tracked is not None and tracked.reconciled_at > self._began

    def _can_wait(self, repo: Repository, snapshot: Snapshot) -> bool:
        """Judging a new head costs requests, so an outsider's waits until they have budget."""
        installation, subject, card = self._installation, snapshot.subject, snapshot.stored.card
        tracked = installation.tracked.get(subject.ref)
        unseen = (it for it in snapshot.timeline.events if not (card and card.seen.covers(it)))
        return (
            tracked is not None
            and tracked.checks == Priority.OUTSIDER
            and installation.queue.holds(ItemKey(repo.id, subject.ref.number), Priority.OUTSIDER)
            and not (snapshot.check and snapshot.check.conclusion == "success")
            and covers_the_unseen(snapshot, repo.policy)
            and all(
                event.account in (None, subject.author, installation.app.login) for event in unseen
            )
        )

    def _compare(self, repo: Repository, snapshot: Snapshot, decision: Decision) -> None:
        installation, ref = self._installation, snapshot.subject.ref
        key = ItemKey(repo.id, ref.number)
        if repo.swept_at is None and ref not in installation.tracked:
            recall_creations(installation, snapshot)
        if snapshot.is_report:
            repo.reports.sighted(snapshot.id)
            return
        cause = Attribution(installation.outsiders, repo, snapshot, decision).guess()
        installation.attribute(ref, cause)
        checks.note(installation, repo, snapshot, decision, self._began, cause.writes)
        if decision.writable and _needs_a_write(snapshot, decision, repo):
            # The backlog that a first sweep finds must not stand before today's commands.
            priority = cause.writes if repo.swept_at else max(cause.writes, Priority.WAKE)
            if not installation.queue.holds(key, priority):
                installation.queue.add(key, priority)
        elif decision.writable and decision.look_again_at:
            installation.queue.add_at(key, cause.wakes, decision.look_again_at)
        if self._is_fresher(ref) or (decision.changed and installation.index.get(ref)):
            return
        # Until a change is committed, the index holds what the card says.
        summary = repo.as_stored(snapshot) if decision.changed else decision.summary
        installation.remember(
            repo, snapshot, replace(summary, pending=decision.changed), decision.writable
        )

    def _update_findings(self, repo: Repository, ref: ItemRef) -> None:
        try:
            self._installation.update_findings(repo, ref)
        except Exception as error:
            self._retry_alone(repo, ref, error)

    def _retry_alone(self, repo: Repository, ref: ItemRef, error: Exception) -> None:
        log.warning("item failed in a sweep", item=str(ref), reason=repr(error))
        self._installation.look_at(ref, Priority.WAKE)


def _needs_a_write(snapshot: Snapshot, decision: Decision, repo: Repository) -> bool:
    """Apart from the `stalled` label, which has to wait until every item is indexed."""
    if decision.changed or decision.owed or snapshot.stored.twins:
        return True
    record = decision.card.record
    changes = difference(project(record, ()), record, snapshot, repo.policy)
    remove = tuple(n for n in changes.remove if read_label(n, repo.policy.labels) != STALLED)
    return bool(replace(changes, remove=remove))
