"""Findings that ran out during an outage, on items with no card to say when they were found.

The report keeps that time for them.
"""

from collections.abc import Iterator
from datetime import datetime

from bot.engine.state.installation import Installation
from bot.reading.repository import Repository
from contracts.report.findings import Finding
from contracts.report.model import stall_key
from handlers.core.finding import for_a_while
from handlers.fold.findings import gaps


def belated(installation: Installation, repo: Repository) -> Iterator[tuple[Finding, datetime]]:
    """Each with the time at which it was found, for as long as it is to be listed."""
    issue, now = repo.reports.current, installation.gateway.now()
    stored = issue.state.found if issue and issue.state else {}
    for finding in _run_out(installation, repo, now):
        found_at = stored.get(stall_key(finding))
        if found_at or _was_never_announced(installation, repo, finding):
            renewed = for_a_while(finding, found_at or now, repo.policy)
            if renewed.holds_at(now):
                yield renewed, found_at or now


def _run_out(installation: Installation, repo: Repository, now: datetime) -> Iterator[Finding]:
    items = (
        it
        for it in installation.index.in_repo(repo.name)
        if it.closed_at and not it.record.enrolled
    )
    found = (gap for item in items for gap in gaps(item, installation.index, repo.policy))
    return (gap for gap in found if gap.expires and gap.expires <= now)


def _was_never_announced(installation: Installation, repo: Repository, finding: Finding) -> bool:
    """A running App would have made an announcement since, unless the report is locked."""
    issue, told = repo.reports.current, repo.reports.told
    quiet_since = told.at if told else installation.app.installed_at
    is_locked = issue is not None and issue.locked and issue.closed_at is None
    return not is_locked and quiet_since is not None and finding.since > quiet_since
