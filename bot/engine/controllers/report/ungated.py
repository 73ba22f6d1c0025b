"""Noticing a default branch that does not require the check. No webhook tells of it."""

from bot.engine.state.installation import Installation
from bot.engine.state.keys import ReportKey
from bot.github import Priority
from bot.reading.repository import Repository
from contracts.report.findings import Code, Finding
from handlers.review.findings import ungated


def after_sweep(site: Installation, repo: Repository) -> None:
    """The rules come with the one query that every sweep makes."""
    known, finding = repo.gaps.pop(Code.UNGATED, None), _finding(site, repo)
    if finding:
        repo.gaps[Code.UNGATED] = finding
    if finding != known:
        site.queue.add(ReportKey(repo.id), Priority.REPORT)


def _finding(site: Installation, repo: Repository) -> Finding | None:
    gate, installed_at = repo.gate, site.app.installed_at
    if repo.policy.gate == "advisory" or gate is None or installed_at is None:
        return None
    if gate.classic or gate.hidden or site.app.id in gate.apps:
        return None
    finding = ungated(gate.branch, bool(gate.apps), installed_at, repo.policy)
    return finding if finding.holds_at(site.gateway.now()) else None
