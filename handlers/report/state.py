"""Which issue is the report, and what is silenced."""

from collections.abc import Sequence

from contracts.report.findings import Finding
from contracts.report.model import ReportIssue, Stalls

MOST_COMMENTS = 2000
"""GitHub takes no more than 2,500 on an issue, so a report gives way to a new one before that."""


def the_report(issues: Sequence[ReportIssue]) -> ReportIssue | None:
    """The oldest that is open, or else the one that was closed last."""
    if still_open := [issue for issue in issues if issue.closed_at is None]:
        return min(still_open, key=lambda issue: (is_spent(issue), issue.number))
    return max(issues, key=lambda issue: (issue.closed_at, -issue.number), default=None)


def is_spent(issue: ReportIssue) -> bool:
    return issue.comments >= MOST_COMMENTS or (issue.locked and issue.closed_at is not None)


def silence(issue: ReportIssue | None, findings: Sequence[Finding]) -> Stalls:
    """Closing the report by hand silences what it listed. Reopening it lifts all silence."""
    if issue is None:
        return Stalls()
    state = issue.state
    if state is None:
        return Stalls(horizon=issue.closed_at)
    if state.listed is None:
        return state.silenced if issue.closed_at else Stalls()
    if issue.closed_at is None:
        return state.silenced
    return Stalls.of(f for f in findings if f in state.listed or f in state.silenced)
