"""Making findings. A gap is one that may still be within its grace, and so is no stall yet."""

from datetime import datetime, timedelta

from contracts.policy.model import Policy
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.actors import OPERATOR


def grace(item: Summary, policy: Policy) -> timedelta:
    durations = policy.durations
    return durations.grace if item.record.enrolled else durations.grace_unenrolled


def gap(
    code: StallCode,
    item: Summary,
    since: datetime,
    what: str,
    fix: str,
    *,
    after: timedelta = timedelta(),
    owner: str | None = None,
) -> Finding:
    """A gap that counts `after` its start. By default, the item's owner owes it."""
    usable = item.record.owner if item.record.standing != "unknown" else None
    return Finding(
        code=code,
        item=item.ref,
        since=since,
        counts_from=since + after,
        owner=owner or usable or OPERATOR,
        what=what,
        fix=fix,
    )


def for_a_while(finding: Finding, found_at: datetime | None, policy: Policy) -> Finding:
    """Nothing can fix it, so it is listed for a time, which runs from when it was found."""
    start = max(finding.since, found_at or finding.since)
    expires = start + policy.durations.unverified_close
    return finding.evolve(counts_from=max(finding.counts_from, start), expires=expires)


def is_open(item: Summary) -> bool:
    """Whether the record speaks for an open item. One that cannot be read speaks for nothing."""
    unread = item.obstacle is not None and not item.record.enrolled
    return not (item.record.terminal or unread)
