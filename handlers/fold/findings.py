"""Stalls. Each is one function of an item's summary, outside the fold."""

from collections.abc import Callable
from datetime import datetime

from contracts.policy.model import Policy
from contracts.report.findings import Finding, StallCode, Summary
from handlers.adoption import findings as adoption
from handlers.claims import findings as claims
from handlers.core.addressees import as_name_for
from handlers.core.index import Index
from handlers.core.overdue import answer_by, left_by
from handlers.escalation.excuses import is_excused
from handlers.fold.as_names import with_as_name
from handlers.requests import findings as requests
from handlers.review import findings as review
from handlers.workflow import card_findings
from handlers.workflow import findings as workflow

Finder = Callable[[Summary, Index, Policy], Finding | None]

FINDERS: tuple[Finder, ...] = (
    *workflow.FINDERS,
    *card_findings.FINDERS,
    *review.FINDERS,
    *claims.FINDERS,
    *requests.FINDERS,
    *adoption.FINDERS,
)

_SAY_WHAT_IS_OVERDUE = {
    StallCode.UNREVIEWED,
    StallCode.STALE_VERDICT,
    StallCode.UNMERGED,
    StallCode.UNRESOLVED,
    StallCode.UNADOPTED,
    StallCode.NO_HANDOFF,
    StallCode.BAD_BRIEF,
}
OUT_OF_TIME = {StallCode.OVERDUE, *_SAY_WHAT_IS_OVERDUE}


def gaps(item: Summary, index: Index, policy: Policy) -> list[Finding]:
    """Every gap, including those that are still within their time."""
    if item.ignored or item.pending:
        return []
    found = [finding for finder in FINDERS if (finding := finder(item, index, policy))]
    if item.passes_on or left_by(item.record) or is_excused(item.record):
        due = answer_by(item.record, policy)
        return [it for it in found if not (it.code in OUT_OF_TIME and it.since == due)]
    return found


def findings(item: Summary, index: Index, policy: Policy, now: datetime) -> list[Finding]:
    found = [_addressed(it, policy) for it in gaps(item, index, policy) if it.holds_at(now)]
    if any(finding.code in _SAY_WHAT_IS_OVERDUE for finding in found):
        return [finding for finding in found if finding.code != StallCode.OVERDUE]
    return found


def _addressed(finding: Finding, policy: Policy) -> Finding:
    as_name = as_name_for(finding.owner, policy)
    return finding.evolve(fix=with_as_name(finding.fix, as_name)) if as_name else finding


def next_change(item: Summary, index: Index, policy: Policy, now: datetime) -> datetime | None:
    """When time alone will next change the item's findings."""
    times = (at for gap in gaps(item, index, policy) for at in (gap.counts_from, gap.expires))
    return min((at for at in times if at and at > now), default=None)


def is_healthy(item: Summary | None, index: Index, policy: Policy, now: datetime) -> bool:
    if item is None or not (item.record.owner and item.record.wake):
        return False
    return not item.ignored and not findings(item, index, policy, now)
