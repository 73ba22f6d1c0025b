"""Items whose record cannot be kept or trusted."""

from contracts.core.text import as_code
from contracts.policy.model import Policy
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.actors import OPERATOR
from handlers.core.finding import for_a_while, gap, grace
from handlers.core.index import Index


def tampered(item: Summary, _: Index, policy: Policy) -> Finding | None:
    if (tampering := item.record.tampering) is None:
        return None
    by = f" by {as_code(tampering.by)}" if tampering.by else ""
    what = f"The card was {tampering.how}{by}. It was rebuilt, and earlier approvals are void."
    fix = "Check the card, and approve again where that is needed."
    finding = gap(StallCode.TAMPERED, item, tampering.at, what, fix, owner=OPERATOR)
    return for_a_while(finding, tampering.found_at, policy)


def unwritable(item: Summary, _: Index, policy: Policy) -> Finding | None:
    if item.closed_at:
        return None
    if obstacle := item.obstacle:
        since, what, fix = obstacle.since, obstacle.why, obstacle.fix
    elif (contest := item.record.contest) and contest.conceded:
        since = contest.since
        what = f"{as_code(contest.account)} keeps undoing the App's labels, so the App has stopped."
        fix = "Stop that automation, then post any command on the item."
    else:
        return None
    return gap(
        StallCode.UNWRITABLE, item, since, what, fix, after=grace(item, policy), owner=OPERATOR
    )


def unverified_close(item: Summary, _: Index, policy: Policy) -> Finding | None:
    ending = item.record.ending
    if ending is None or not ending.unverified:
        return None
    if (request := item.record.request) and request.question and request.question.resolution:
        return None  # A card of format 1 took a reason for no evidence.
    what = f"{as_code(ending.by or 'An agent')} ended it as {item.record.state}, with no evidence."
    fix = "Check that it is finished, and reopen it if not."
    finding = gap(StallCode.UNVERIFIED_CLOSE, item, ending.at, what, fix, owner=OPERATOR)
    return for_a_while(finding, ending.found_at, policy)


FINDERS = (tampered, unwritable, unverified_close)
