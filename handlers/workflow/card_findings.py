"""Items whose record cannot be kept or trusted."""

from contracts.core.text import code
from contracts.policy.model import Policy
from contracts.report.findings import Code, Finding, Summary
from contracts.workflow.actors import OPERATOR
from handlers.core.finding import for_a_while, gap, grace
from handlers.core.index import Index


def tampered(item: Summary, _: Index, policy: Policy) -> Finding | None:
    if (tampering := item.record.tampering) is None:
        return None
    by = f" by {code(tampering.by)}" if tampering.by else ""
    what = f"The card was {tampering.how}{by}. It was rebuilt, and earlier approvals are void."
    mend = "Check the card, and approve again where that is needed."
    finding = gap(Code.TAMPERED, item, tampering.at, what, mend, owner=OPERATOR)
    return for_a_while(finding, tampering.found_at, policy)


def unwritable(item: Summary, _: Index, policy: Policy) -> Finding | None:
    if item.closed_at:
        return None
    if obstacle := item.obstacle:
        since, what, mend = obstacle.since, obstacle.why, obstacle.mend
    elif (contest := item.record.contest) and contest.conceded:
        since = contest.since
        what = f"{code(contest.account)} keeps undoing the App's labels, so the App has stopped."
        mend = "Stop that automation, then post any command on the item."
    else:
        return None
    return gap(Code.UNWRITABLE, item, since, what, mend, after=grace(item, policy), owner=OPERATOR)


def unverified_close(item: Summary, _: Index, policy: Policy) -> Finding | None:
    ending = item.record.ending
    if ending is None or not ending.unverified:
        return None
    what = f"{code(ending.by or 'An agent')} ended it as {item.record.state}, with no evidence."
    mend = "Check that it is finished, and reopen it if not."
    finding = gap(Code.UNVERIFIED_CLOSE, item, ending.at, what, mend, owner=OPERATOR)
    return for_a_while(finding, ending.found_at, policy)


FINDERS = (tampered, unwritable, unverified_close)
