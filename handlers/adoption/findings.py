"""What was built, or decided, and is not shown to be in use."""

from contracts.adoption.model import Adoption
from contracts.policy.model import Policy
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.labels import State
from contracts.workflow.wakes import Dead
from handlers.adoption.view import revisit_text, what_is_missing
from handlers.core.finding import for_a_while, gap, grace, is_open
from handlers.core.index import Index
from handlers.core.overdue import answer_by

PROVE = "/evidence behavior LINK"


def unadopted(item: Summary, _: Index, policy: Policy) -> Finding | None:
    record, adoption = item.record, item.record.adoption or Adoption()
    if record.terminal:
        return _closed_early(item, adoption, policy)
    if adoption.gap_since and not adoption.adopted:
        missing = what_is_missing(adoption, item.ref.repo)
        is_listed = adoption.workstreams or adoption.refusal
        what = missing if is_listed else "The decision lists no workstreams."
        fix = "Under `### Workstreams` in the issue, give each line an item that carries it out."
        return gap(
            StallCode.UNADOPTED, item, adoption.gap_since, what, fix, after=grace(item, policy)
        )
    if record.state == State.ADOPTING and (due := answer_by(record, policy)):
        return gap(StallCode.UNADOPTED, item, due, "Merged, with no evidence of behavior.", PROVE)
    return None


def _closed_early(item: Summary, adoption: Adoption, policy: Policy) -> Finding | None:
    ending, lasts = item.record.ending, policy.durations.unverified_close
    skipped = item.record.state == State.DONE and adoption.merged_at and not adoption.adopted
    if not (skipped and ending and lasts):
        return None
    what = f"Closed as done before it was adopted. {what_is_missing(adoption, item.ref.repo)}"
    fix = "/state adopting" if adoption.has_gap else PROVE
    finding = gap(StallCode.UNADOPTED, item, ending.at, what, fix, after=grace(item, policy))
    return for_a_while(finding, ending.found_at, policy)


def dead_revisit(item: Summary, _: Index, policy: Policy) -> Finding | None:
    wake = item.record.adoption.revisit_wake if item.record.adoption else None
    if not (isinstance(wake, Dead) and is_open(item)):
        return None
    what, fix = revisit_text(wake, item.ref.repo, policy), "Correct `### Revisit` in the issue."
    return gap(StallCode.DEAD_WAKE, item, wake.since, what, fix, after=grace(item, policy))


FINDERS = (unadopted, dead_revisit)
