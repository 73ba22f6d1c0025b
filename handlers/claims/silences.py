"""Noting that an agent let a lease or a turn run out, and where its work goes then."""

from datetime import datetime

from contracts.record import Record
from contracts.workflow.escalation import LAST_ACTED, Escalation, Silence
from contracts.workflow.facts import LABELS
from contracts.workflow.labels import Kind
from contracts.workflow.reasons import Reason
from contracts.workflow.wakes import Wake
from handlers.claims.leases import is_queued, until_claimed
from handlers.claims.state import work_of
from handlers.core.context import Context
from handlers.core.overdue import answer_by
from handlers.core.wakes import wake_now

RETURN = "agent-back"
SHARE_TO_RETURN = 0.9
"""Of an agent's time to respond, after its lease. The rest is for telling the operators."""


def silence_of(record: Record, agent: str) -> Silence | None:
    return next((silence for silence in record.silences if silence.agent == agent), None)


def _noted(record: Record, silence: Silence) -> Record:
    """The first one stands, as it dates the stall."""
    if silence_of(record, silence.agent):
        return record
    return record.evolve(silences=(*record.silences, silence))


def after_expiry(record: Record, agent: str, lane: str, at: datetime, ctx: Context) -> Record:
    counts_from = at + ctx.policy.durations.respond_agent * SHARE_TO_RETURN
    silence = Silence(agent=agent, at=at, counts_from=counts_from.replace(microsecond=0))
    return _noted(record, silence).evolve(escalation=Escalation(taken_from=lane, agents=(agent,)))


def blame(record: Record, agents: tuple[str, ...], ctx: Context) -> tuple[Record, tuple[str, ...]]:
    """For a turn that has run out. If one of the agents has acted since, none is named."""
    due, respond = answer_by(record, ctx.policy), ctx.policy.durations.respond_agent
    assert due is not None
    acts = {agent: ctx.fact(LAST_ACTED, agent) for agent in agents}
    if any(at and at > due for at in acts.values()):
        return record, ()
    for agent, at in acts.items():
        counts_from = max(due, at + respond) if at else due
        record = _noted(record, Silence(agent=agent, at=due, counts_from=counts_from))
    return record, agents


def lane_after(record: Record, agent: str, ctx: Context) -> str | None:
    """The item's lane, or else one of the agent's, if another agent serves it."""
    policy, claim = ctx.policy, work_of(record).latest
    lanes = policy.actors[agent].lanes if agent in policy.actors else ()
    route = policy.route_for(ctx.fact(LABELS)) if len(lanes) > 1 else None
    its_own = [name for name in (claim and claim.lane, route and route.next) if name in lanes]
    shared = (lane for lane in its_own or lanes if lane and len(policy.agents_for(lane)) > 1)
    return next(shared, None)


def lane_for_turn(record: Record, agent: str, ctx: Context) -> str | None:
    """A question was put to one agent, and a review or the right to merge was given to one."""
    turn = record.review and record.review.turn
    if record.kind == Kind.REQUEST or (turn and turn.to in ("review", "merge")):
        return None
    return lane_after(record, agent, ctx)


def wake_for(record: Record, owner: str, why: Reason, at: datetime, ctx: Context) -> Wake:
    return until_claimed(at) if is_queued(record, owner, ctx) else wake_now(at, ctx, why)
