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
from handlers.core.index import Index
from handlers.fold.findings import gaps


def belated(installation: Installation, repo: Repository) -> Iterator[tuple[Finding, datetime]]:
    """Each with the time at which it was found, for as long as it is to be listed."""
    issue, now = repo.reports.current, installation.gateway.now()
    stored = issue.state.found if issue and issue.state else {}
    for finding in sorted(_run_out(installation, repo, now), key=lambda it: it.since):
        found_at = stored.get(stall_key(finding))
        if found_at or _was_never_listed(installation, repo, finding):
            renewed = for_a_while(finding, found_at or now, repo.policy)
            if renewed.holds_at(now):
                yield renewed, found_at or now


def has_no_card(finding: Finding, index: Index) -> bool:
    """Whether it runs out, and only the report can say that it was listed."""
    item = index.get(finding.item) if finding.item and finding.expires else None
    return item is not None and not item.record.enrolled


def _run_out(installation: Installation, repo: Repository, now: datetime) -> Iterator[Finding]:
    items = (
        it
        for it in installation.index.in_repo(repo.name)
        if it.closed_at and not it.record.enrolled
    )
    found = (gap for item in items for gap in gaps(item, installation.index, repo.policy))
    return (gap for gap in found if gap.expires and gap.expires <= now)


def _was_never_listed(installation: Installation, repo: Repository, finding: Finding) -> bool:
    """A report in format 1 has only the time of its last announcement to go by."""
    told = repo.reports.told
    marks = repo.reports.found_up_to, told.at if told else installation.app.installed_at
    return finding.since > max(filter(None, marks), default=finding.since)
