"""Keeping a repository's one stall report up to date.

A pass costs no request unless the report should change, or someone else has touched it.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice

import structlog

from bot.engine.controllers.notifications import queue_stalls, send_stalls, unsent_after
from bot.engine.controllers.report import failing
from bot.engine.controllers.report.belated import belated
from bot.engine.controllers.report.writer import ReportWriter
from bot.engine.state.installation import Installation
from bot.engine.state.keys import ItemKey, ReportKey, StallsKey
from bot.github import Deferred, Priority, Unavailable
from bot.reading.repository import Repository
from bot.reading.stalls import own_findings, readers_of
from contracts.core.markers import marked
from contracts.ledger.card import FORMAT
from contracts.ledger.card_parser import NewerFormat
from contracts.report.findings import Finding, Summary
from contracts.report.model import MOST_FOUND, ReportState, Stalls, stall_key
from contracts.workflow.actors import is_bot
from handlers.escalation.stopped import stops_in
from handlers.report.rows import rows_of
from handlers.report.state import (
    after_telling,
    is_spent,
    is_urgent,
    news,
    quiet_until,
    silence,
    the_report,
)
from handlers.views.report import FOOTER, announcement_text, report_text

log = structlog.get_logger()


async def update_report(installation: Installation, repo: Repository, key: ReportKey) -> None:
    if repo.archived or repo.fully_swept_at is None or _awaits_items(installation, repo):
        return  # The sweep, or the last of those items, asks again.
    for stop in stops_in(repo.name, installation.index, repo.policy):
        if stop.silence.counts_from > installation.gateway.now():
            installation.queue.add_at(key, Priority.REPORT, stop.silence.counts_from)
    draft = Draft(installation, repo)
    if not repo.has_issues:
        if draft.rows:
            log.warning("stalls cannot be reported, as issues are off", stalls=len(draft.rows))
        return
    if repo.reports.stale or draft.is_due or not draft.writer.shows(draft.body(), draft.state):
        try:
            await _publish(installation, repo)
        except NewerFormat as error:
            log.warning("the report is left as it is", reason=str(error))
            return
        except Unavailable as error:
            if not isinstance(error, Deferred):
                repo.failures.excuse()
            raise
        draft = Draft(installation, repo)
    queue_stalls(installation, repo)
    if draft.announce_at:
        installation.queue.add_at(key, Priority.REPORT, draft.announce_at)


async def tell_channel(installation: Installation, repo: Repository, key: StallsKey) -> None:
    await send_stalls(installation, repo, key, Draft(installation, repo).rows)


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
        self._repo, self._now = repo, installation.gateway.now()
        self.writer, self.readers = ReportWriter(installation, repo), readers_of(installation, repo)
        late = dict(belated(installation, repo))
        self._found = {stall_key(finding): at for finding, at in islice(late.items(), MOST_FOUND)}
        findings = [*_findings(installation, repo), *late]
        if told := repo.reports.told:
            repo.reports.told = told.evolve(stalls=told.stalls.rekeyed(findings))
        self._silenced = silence(repo.reports.current, findings).rekeyed(findings)
        self.rows = rows_of((f for f in findings if f not in self._silenced), installation.index)
        self._left_out = len(findings) - len(self.rows)
        self._listed = Stalls.of(row.finding for row in self.rows) if self.rows else None

    @property
    def state(self) -> ReportState:
        """Made from the stored one, which may hold a later release's fields."""
        issue, told = self._repo.reports.current, self._repo.reports.told
        stored = (issue.state if issue else None) or ReportState(version=FORMAT)
        return stored.evolve(
            version=FORMAT,
            listed=self._listed,
            silenced=self._silenced,
            told=told,
            found=self._found,
        )

    def body(self) -> str:
        text = report_text(self.rows, self.readers, self._left_out)
        return marked(f"{text}\n\n{FOOTER}" if self.rows else text, "report", self.state)

    @property
    def announce_at(self) -> datetime | None:
        issue, told = self._repo.reports.current, self._repo.reports.told
        if (issue and issue.locked) or not (fresh := news(self.rows, told)):
            return None
        return self._now if is_urgent(fresh) else quiet_until(told, self._repo.policy, self._now)

    @property
    def is_due(self) -> bool:
        return self.announce_at == self._now


def _findings(installation: Installation, repo: Repository) -> list[Finding]:
    found = (
        f
        for item in installation.index.in_repo(repo.name)
        for f in _still_found(installation, repo, item)
    )
    return [*own_findings(installation, repo), *failing.findings(repo), *found]


def _still_found(installation: Installation, repo: Repository, item: Summary) -> Sequence[Finding]:
    """A pass indexes its commit at once, but reviews the findings only after its last write."""
    tracked = installation.tracked.get(item.ref)
    if tracked is None:
        return ()
    if item.pending or tracked.reviewed:
        return tracked.found
    with suppress(Exception):  # It fails in its own pass too, and is listed for that.
        return installation.findings_of(repo, item)
    return tracked.found


async def _publish(installation: Installation, repo: Repository) -> None:
    reports, writer, read_at = (
        repo.reports,
        ReportWriter(installation, repo),
        installation.gateway.now(),
    )
    issues = await reports.read(installation.app, writer.label_name)
    reports.current = issue = the_report(issues)
    for twin in issues:
        if twin is not issue and twin.closed_at is None:
            await writer.retire(twin)
    draft = Draft(installation, repo)
    if draft.rows and (issue is None or is_spent(issue)):
        await writer.create(draft.body(), draft.state, read_at)
        if issue and issue.closed_at is None:
            await writer.retire(issue)
    try:
        if draft.is_due:
            await _announce(installation, repo, draft, read_at)
    finally:
        await writer.show(draft.body(), draft.state)


async def _announce(
    installation: Installation, repo: Repository, draft: Draft, read_at: datetime
) -> None:
    """The one place where new stalls are told. Once the comment stands, they count as told."""
    reports = repo.reports
    fresh = news(draft.rows, reports.told)
    mentions = {owner: await _people_to_mention(repo, owner) for owner in fresh}
    told = after_telling(draft.rows, reports.told, installation.gateway.now())
    told = told.evolve(unsent=await unsent_after(installation, repo, fresh))
    text = announcement_text(fresh, mentions, draft.readers)
    await draft.writer.comment(
        marked(text, "report", ReportState(version=FORMAT, told=told)), read_at
    )
    reports.told = told
    log.info("announced", stalls=sum(map(len, fresh.values())))


async def _people_to_mention(repo: Repository, owner: str) -> list[str]:
    if owner in repo.policy.actors or owner in repo.policy.lanes:
        return []
    return [login for login in await repo.people_behind(owner) if not is_bot(login)]
