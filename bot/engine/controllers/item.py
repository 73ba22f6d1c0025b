"""One pass over one item: read, decide, commit, project."""

import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import timedelta

import structlog

from bot.engine.controllers import checks
from bot.engine.controllers.interruptions import places
from bot.engine.controllers.item_writer import ItemWriter
from bot.engine.controllers.jobs import start_jobs, with_job_results
from bot.engine.state.charging import Attribution
from bot.engine.state.installation import Hinted, Installation
from bot.engine.state.interruptions import Unrecorded
from bot.engine.state.keys import ItemKey, ReportKey
from bot.github import Forbidden, Priority, Unclear
from bot.github.http.budget import for_outsiders
from bot.github.snapshots import LONGEST_LAG
from bot.reading.evaluate import IndexNotReady, evaluate
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.text import plain
from contracts.report.findings import Obstacle
from contracts.snapshot import Snapshot
from handlers.fold.decide import Decision
from handlers.fold.early_labels import labels_with_the_card
from handlers.fold.projection import Difference, difference, project

SOON = timedelta(seconds=2)

log = structlog.get_logger()


async def reconcile(installation: Installation, repo: Repository, key: ItemKey) -> None:
    waiting = installation.interruptions.waiting_at(repo.ref(key.number))
    await _pass(installation, repo, key, waiting)
    places.settle(installation, repo.ref(key.number), waiting)


async def _pass(
    installation: Installation, repo: Repository, key: ItemKey, waiting: Sequence[Unrecorded]
) -> None:
    read_at, began = installation.gateway.now(), time.monotonic()
    senders = set(installation.hints.get(key, Hinted()).senders)
    snapshot = await installation.read(repo, key.number)
    if snapshot is None or repo.archived:
        installation.forget([repo.ref(key.number)])
        checks.forget(installation, repo, key.number)
        if repo.reports.vanished(key.number):
            installation.queue.add(ReportKey(repo.id), Priority.REPORT)
        return
    if snapshot.is_report:
        repo.reports.sighted(snapshot.id)
        installation.queue.add(ReportKey(repo.id), Priority.REPORT)
        return
    if snapshot.timeline.lagging:
        raise Later("the timeline lags behind the item", installation.gateway.now() + SOON)
    snapshot = with_job_results(installation, snapshot)
    async with AsyncExitStack() as locks:
        try:
            decision = await evaluate(installation, repo, snapshot, locks)
        except IndexNotReady:
            soon = installation.gateway.now() + SOON
            raise Later("the first sweep is not through", soon) from None
        priority = await _attribute(installation, repo, snapshot, decision, senders)
        decision = places.with_messages(decision, waiting)
        writer = ItemWriter(installation, repo, snapshot, decision, read_at, priority)
        try:
            async with checks.around_commit(
                installation, repo, snapshot, decision, began, priority
            ):
                await _commit(installation, repo, writer)
            await locks.aclose()
            await _project(installation, repo, writer)
        except Forbidden as refusal:
            _note_obstacle(installation, repo, snapshot, decision, refusal)
    installation.update_findings(repo, snapshot.subject.ref)
    if not _is_behind(installation, decision):
        installation.hints.get(key, Hinted()).senders -= senders
    _await_the_expected(installation, key, snapshot)


async def _attribute(
    installation: Installation,
    repo: Repository,
    snapshot: Snapshot,
    decision: Decision,
    senders: set[str],
) -> Priority:
    """The rest of the pass is paid for by whoever caused its writes, whoever asked for the read."""
    cause = await Attribution(installation.outsiders, repo, snapshot, decision, senders).settle()
    installation.attribute(snapshot.subject.ref, cause)
    if decision.changed or decision.owed:
        for_outsiders.set(cause.writes == Priority.OUTSIDER)
    return cause.writes


def _is_behind(installation: Installation, decision: Decision) -> bool:
    return (
        decision.look_again_at is not None and decision.look_again_at <= installation.gateway.now()
    )


async def _commit(installation: Installation, repo: Repository, writer: ItemWriter) -> None:
    decision = writer.decision
    if decision.changed:
        try:
            await writer.commit(_early_labels(installation, repo, writer))
        except Unclear:
            # A limit must count what may have been committed.
            _remember(installation, repo, writer)
            raise
        installation.recall(repo, decision.card.told)
        for entry in decision.card.ledger[len(writer.snapshot.stored.ledger) :]:
            log.info("recorded", step=entry.event.kind, seq=entry.seq, refused=entry.refused)
    _remember(installation, repo, writer)


def _early_labels(installation: Installation, repo: Repository, writer: ItemWriter) -> Difference:
    found = installation.findings_of(repo, writer.decision.summary)
    return labels_with_the_card(writer.decision, found, writer.snapshot, repo.policy)


def _remember(installation: Installation, repo: Repository, writer: ItemWriter) -> None:
    installation.remember(repo, writer.snapshot, writer.decision.summary, writer.decision.writable)
    installation.tracked[writer.decision.summary.ref].reconciled_at = time.monotonic()


async def _project(installation: Installation, repo: Repository, writer: ItemWriter) -> None:
    decision, record = writer.decision, writer.decision.card.record
    if not decision.writable:
        return
    ref = decision.summary.ref
    start_jobs(installation, repo, decision, writer.priority)
    desired = project(record, installation.findings_of(repo, decision.summary))
    await writer.apply(difference(desired, record, writer.snapshot, repo.policy))
    _remember(installation, repo, writer)
    if decision.look_again_at:
        priority = (
            writer.priority
            if _is_behind(installation, decision)
            else installation.tracked[ref].wakes
        )
        installation.queue.add_at(ItemKey(repo.id, ref.number), priority, decision.look_again_at)


def _note_obstacle(
    installation: Installation,
    repo: Repository,
    snapshot: Snapshot,
    decision: Decision,
    refusal: Forbidden,
) -> None:
    """Trying again would not help, so it goes in the report until the item next changes."""
    known = installation.index.get(decision.summary.ref)
    since = known.obstacle.since if known and known.obstacle else installation.gateway.now()
    fix = "If it has 2,500 comments, continue in a new item. Otherwise run `wakeline doctor`."
    obstacle = Obstacle(since, f"GitHub refused a write: {plain(str(refusal), 120)}", fix)
    installation.remember(
        repo, snapshot, replace(decision.summary, obstacle=obstacle), writable=False
    )
    log.warning("unwritable", reason=str(refusal))


def _await_the_expected(installation: Installation, key: ItemKey, snapshot: Snapshot) -> None:
    """A webhook can announce a comment before the timeline lists it."""
    if (hinted := installation.hints.get(key)) is None:
        return
    now = installation.gateway.now()
    hinted.expected = {
        id: at
        for id, at in hinted.expected.items()
        if id not in snapshot.timeline.ids and now - at < LONGEST_LAG
    }
    hinted.by_outsiders.intersection_update(hinted.expected)
    if hinted.expected:
        priority = (
            Priority.COMMAND if hinted.expected.keys() - hinted.by_outsiders else Priority.OUTSIDER
        )
        installation.queue.add_at(key, priority, now + SOON + (now - max(hinted.expected.values())))
        installation.threads.missed(snapshot.subject.ref, min(hinted.expected.values()))
