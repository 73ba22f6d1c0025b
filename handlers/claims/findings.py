"""Tasks that cannot be claimed, that holders keep dropping, or that skipped their research."""

from contracts.claims.model import MOST_EXPIRIES
from contracts.claims.research import GATED
from contracts.core.text import as_code
from contracts.policy.model import Policy
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.actors import AGENTS, OPERATOR
from contracts.workflow.labels import State
from contracts.workflow.wakes import Now
from handlers.core.finding import gap, grace
from handlers.core.index import Index
from handlers.core.wording import words


def bad_brief(item: Summary, _: Index, policy: Policy) -> Finding | None:
    """Only work that waits for a claim needs a brief."""
    record = item.record
    if record.work and (edited := record.work.edited) and record.standing in AGENTS:
        since, what, after = edited.since, words(edited.what), grace(item, policy)
        return gap(StallCode.BAD_BRIEF, item, since, what, "/accept", after=after, owner=OPERATOR)
    if record.state != State.READY or not (record.work and (flaw := record.work.flaw)):
        return None
    if not (record.awaits_claim or record.standing in AGENTS):
        return None
    what = words(flaw.what)
    since, fix = max(flaw.since, record.moved_at or flaw.since), "Edit the issue's body."
    return gap(
        StallCode.BAD_BRIEF, item, since, what, fix, after=grace(item, policy), owner=OPERATOR
    )


def no_handoff(item: Summary, _: Index, __: Policy) -> Finding | None:
    """It holds until someone answers the turn that the last expiry gave the operators."""
    record, work = item.record, item.record.work
    if work is None or work.lapses < MOST_EXPIRIES or (handoff := work.handoff) is None:
        return None
    unanswered = (record.state, record.owner) == (State.READY, OPERATOR)
    if handoff.outcome != "expired" or not unanswered or not isinstance(record.wake, Now):
        return None
    holder = as_code(handoff.claim.actor)
    what = f"{work.lapses} leases ran out with no handoff; the last was {holder}'s."
    return gap(StallCode.NO_HANDOFF, item, handoff.at, what, f"/next {handoff.claim.lane}")


def research_skipped(item: Summary, _: Index, policy: Policy) -> Finding | None:
    record = item.record
    if record.state not in GATED or not (record.research and record.research.inquiry):
        return None
    since = record.moved_at or record.research.inquiry.since
    what = f"It was moved to {record.state} with its research still open."
    return gap(
        StallCode.GATE_BYPASSED, item, since, what, "/state research", after=grace(item, policy)
    )


FINDERS = (bad_brief, no_handoff, research_skipped)
