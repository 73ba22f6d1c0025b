"""Starting, extending and ending a claim. Nothing else starts or ends one."""

from datetime import datetime

from contracts.claims.model import Claim, Handoff, Result
from contracts.record import Record
from contracts.workflow.evidence import Evidence
from contracts.workflow.labels import State
from contracts.workflow.reasons import because
from contracts.workflow.wakes import OnEvent
from handlers.claims.state import with_work, work_of
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.core.turn import pass_turn


def begin(
    record: Record, actor: str, lane: str, session: str, at: datetime, ctx: Context
) -> Record:
    work = work_of(record)
    assert work.claim is None
    number = work.latest.number + 1 if work.latest else 1
    claim = Claim(number=number, actor=actor, lane=lane, since=at, renewed_at=at, session=session)
    if work.latest and work.latest.actor not in (actor, *work.former_holders):
        record = with_work(record, former_holders=(*work.former_holders, work.latest.actor))
    leased = renewed(record.evolve(state=State.IN_PROGRESS), claim, at, ctx)
    return pass_turn(leased, actor, because("claimed"), at, ctx, wake=leased.wake).record


def renewed(record: Record, claim: Claim, at: datetime, ctx: Context) -> Record:
    """The record with a full lease from `at`, and that lease as its wake."""
    at = max(at, claim.renewed_at)
    leased = claim.evolve(renewed_at=at, until=at + ctx.policy.durations.lease)
    work, wake = work_of(record).evolve(claim=leased), OnEvent(kind="lease", since=at)
    return record.evolve(work=work, wake=wake)


def ended(
    record: Record,
    outcome: Result,
    at: datetime,
    summary: str = "",
    evidence: tuple[Evidence, ...] = (),
) -> Record:
    """The one way in which a claim ends, so that each has exactly one handoff."""
    claim = work_of(record).claim
    assert claim is not None
    handoff = Handoff(claim=claim, at=at, outcome=outcome, summary=summary, evidence=evidence)
    return with_work(record, claim=None, handoff=handoff)


def released(record: Record, summary: str, at: datetime, ctx: Context) -> Outcome:
    """Back to its lane, on behalf of a holder who is no longer there to say so."""
    held = work_of(record).claim
    assert held is not None
    why = because("released", actor=held.actor, lane=held.lane)
    ready = ended(record, "released", at, summary).evolve(state=State.READY)
    return pass_turn(ready, held.lane, why, at, ctx, wake=until_claimed(at), action="")


def is_queued(record: Record, owner: str | None, ctx: Context) -> bool:
    """Whether it waits for a claim while the turn is this owner's."""
    ready = record.state == State.READY and not ctx.subject.is_pull
    return ready and ctx.policy.is_agent_or_lane(owner or "")


def until_claimed(at: datetime) -> OnEvent:
    return OnEvent(kind="claim", since=at)
