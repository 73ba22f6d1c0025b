"""Keeping a repository's one stall report up to date.

A pass costs no request unless the report should change, or someone else has touched it.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice

import structlog

from bot.engine.controllers.interruptions import places
from bot.engine.controllers.report import failing
from bot.engine.controllers.report.belated import belated, has_no_card
from bot.engine.controllers.report.writer import ReportWriter
from bot.engine.state.installation import Installation
from bot.engine.state.interruptions import REPORT, Unrecorded
from bot.engine.state.keys import ItemKey, ReportKey, TellKey
from bot.github import Deferred, Priority, Unavailable
from bot.reading.repository import Repository
from bot.reading.stalls import own_findings, readers_of
from contracts.core.markers import marked
from contracts.ledger.card import FORMAT
from contracts.ledger.card_parser import NewerFormat
from contracts.notifications.told import ROOM_IN_A_REPORT, latest
from contracts.report.findings import Finding, Summary
from contracts.report.model import MOST_FOUND, ReportState, Stalls, stall_key
from handlers.escalation.stopped import stops_in
from handlers.report.rows import rows_of
from handlers.report.state import is_spent, silence, the_report
from handlers.views.report import FOOTER, report_text

log = structlog.get_logger()


async def update_report(installation: Installation, repo: Repository, key: ReportKey) -> None:
    try:
        await _update(installation, repo, key)
    finally:
        installation.queue.add(TellKey(), Priority.WAKE)


async def _update(installation: Installation, repo: Repository, key: ReportKey) -> None:
    if repo.archived or repo.fully_swept_at is None or _awaits_items(installation, repo):
        return  # The sweep, or the last of those items, asks again.
    for stop in stops_in(repo.name, installation.index, repo.policy):
        if stop.silence.counts_from > installation.gateway.now():
            installation.queue.add_at(key, Priority.REPORT, stop.silence.counts_from)
    draft = Draft(installation, repo)
    waiting = installation.interruptions.waiting_at(repo.ref(REPORT))
    if not (repo.has_issues and repo.reports.stale):
        _offer(installation, repo, draft)
    if not repo.has_issues:
        if draft.rows:
            log.warning("stalls cannot be reported, as issues are off", stalls=len(draft.rows))
    elif repo.reports.stale or waiting or not draft.writer.shows(draft.body(), draft.state):
        try:
            await _publish(installation, repo, waiting)
        except NewerFormat as error:
            log.warning("the report is left as it is", reason=str(error))
            repo.reports.current = None
        except Unavailable as error:
            if not isinstance(error, Deferred):
                repo.failures.excuse()
            raise
    places.settle(installation, repo.ref(REPORT), waiting)


def _offer(installation: Installation, repo: Repository, draft: "Draft") -> None:
    """People are told of stalls once it is known what the report has silenced and recorded."""
    state, reports = installation.interruptions, repo.reports
    state.stalls[repo.id] = [row.finding for row in draft.rows if not row.inherited]
    state.silenced[repo.id] = draft.left_out
    installation.recall(repo, reports.messages)
    if reports.told:
        state.memory.announced[repo.name] = reports.told.stalls


def _awaits_items(installation: Installation, repo: Repository) -> bool:
    """An item that is about to be committed has no findings yet, and its row would flicker."""
    pending = (item for item in installation.index.in_repo(repo.name) if item.pending)
    setbacks = (
        installation.queue.setbacks.get(ItemKey(repo.id, item.ref.number)) for item in pending
    )
    return any(it is None or not (it.failures or isinstance(it.error, Deferred)) for it in setbacks)


class Draft:
    """The report as it should stand, given what is known of the issue."""

    def __init__(self, installation: Installation, repo: Repository) -> None:
        self._repo, self._installed_at = repo, installation.app.installed_at
        self.writer, self.readers = ReportWriter(installation, repo), readers_of(installation, repo)
        late = dict(belated(installation, repo))
        self._found = {stall_key(finding): at for finding, at in islice(late.items(), MOST_FOUND)}
        findings = [*_findings(installation, repo), *late]
        kept = (it for it in findings if it not in late or stall_key(it) in self._found)
        self._found_since = [it.since for it in kept if has_no_card(it, installation.index)]
        if told := repo.reports.told:
            left = Stalls.of(finding for finding in findings if finding in told.stalls)
            repo.reports.told = told.evolve(stalls=left, unsent=())
        self._silenced = silence(repo.reports.current, findings).rekeyed(findings)
        self.rows = rows_of((f for f in findings if f not in self._silenced), installation.index)
        self.left_out = [it for it in findings if it in self._silenced]
        self._listed = Stalls.of(row.finding for row in self.rows) if self.rows else None

    @property
    def state(self) -> ReportState:
        """Made from the stored one, which may hold a later release's fields."""
        issue, told = self._repo.reports.current, self._repo.reports.told
        stored = (issue.state if issue else None) or ReportState(version=FORMAT)
        found_since = filter(None, [self._repo.reports.found_up_to, *self._found_since])
        return stored.evolve(
            version=FORMAT,
            listed=self._listed,
            silenced=self._silenced,
            told=told,
            messages=latest(self._repo.reports.messages, ROOM_IN_A_REPORT),
            installed_at=self._installed_at,
            found=self._found,
            found_up_to=max(found_since, default=None),
        )

    def body(self) -> str:
        text = report_text(self.rows, self.readers, len(self.left_out))
        return marked(f"{text}\n\n{FOOTER}" if self.rows else text, "report", self.state)


def _findings(installation: Installation, repo: Repository) -> list[Finding]:
    found = (
        f
        for item in installation.index.in_repo(repo.name)
        for f in _still_found(installation, repo, item)
    )
    return [*own_findings(installation, repo), *failing.findings(repo), *found]


def _still_found(installation: Installation, repo: Repository, item: Summary) -> Sequence[Finding]:
    """A pass indexes its commit at once, but updates the findings only after its last write."""
    tracked = installation.tracked.get(item.ref)
    if tracked is None:
        return ()
    if item.pending or tracked.found_is_current:
        return tracked.found
    with suppress(Exception):  # It fails in its own pass too, and is listed for that.
        return installation.findings_of(repo, item)
    return tracked.found


async def _publish(
    installation: Installation, repo: Repository, waiting: Sequence[Unrecorded]
) -> None:
    reports, writer = repo.reports, ReportWriter(installation, repo)
    read_at = installation.gateway.now()
    issues = await reports.read(installation.app, writer.label_name)
    reports.current = issue = the_report(issues)
    for twin in issues:
        if twin is not issue and twin.closed_at is None:
            await writer.retire(twin)
    draft = Draft(installation, repo)
    _offer(installation, repo, draft)
    reports.messages += (telling for it in waiting if not it.mention for telling in it.tellings)
    if draft.rows and (issue is None or is_spent(issue)):
        await writer.create(draft.body(), draft.state, read_at)
        if issue and issue.closed_at is None:
            await writer.retire(issue)
    try:
        for comment in waiting:
            await _mention(installation, repo, draft, comment, read_at)
    finally:
        await writer.show(draft.body(), draft.state)
        reports.note_found([draft.state.found_up_to])


async def _mention(
    installation: Installation,
    repo: Repository,
    draft: Draft,
    comment: Unrecorded,
    read_at: datetime,
) -> None:
    """The comment records itself: once it stands, its people count as told."""
    reports = repo.reports
    is_usable = reports.current and not reports.current.locked and draft.rows
    if is_usable and comment.mention and comment.tellings[0] not in reports.messages:
        state = ReportState(version=FORMAT, messages=comment.tellings)
        body = marked(comment.mention, "report", state)
        await draft.writer.comment(body, read_at)
        reports.messages += comment.tellings
        installation.recall(repo, comment.tellings)
        log.info("told", people=len(comment.tellings), way="mention")
