"""Noticing a default branch that does not require the check. No webhook tells of it."""

from bot.engine.state.installation import Installation
from bot.engine.state.keys import ReportKey
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.report.findings import Finding, StallCode
from handlers.review.findings import ungated


def after_sweep(installation: Installation, repo: Repository) -> None:
    """The rules come with the one query that every sweep makes."""
    known, finding = repo.gaps.pop(StallCode.UNGATED, None), _finding(installation, repo)
    if finding:
        repo.gaps[StallCode.UNGATED] = finding
    if finding != known:
        installation.queue.add(ReportKey(repo.id), Priority.REPORT)


def _finding(installation: Installation, repo: Repository) -> Finding | None:
    app = installation.app
    finding = ungated(repo.gate, app.id, app.installed_at, repo.policy)
    return finding if finding and finding.holds_at(installation.gateway.now()) else None
