"""Giving work back to a silent agent that has acted again, here or anywhere else."""

from datetime import datetime

from contracts.record import Record
from contracts.workflow.actors import OPERATOR
from contracts.workflow.escalation import LAST_ACTED, Silence
from contracts.workflow.events import Due, Event
from contracts.workflow.reasons import because
from handlers.claims.silences import RETURN, wake_for
from handlers.claims.state import claim_on, with_work
from handlers.core.context import Context
from handlers.core.overdue import left_by
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wording import words
from handlers.escalation.successors import awaits_review, with_reviewer


def _broken_silence(record: Record, ctx: Context) -> tuple[datetime, Silence] | None:
    """An agent that the policy has dropped is not waited for."""
    for silence in record.silences if ctx.is_current else ():
        if silence.agent not in ctx.policy.actors:
            return ctx.now, silence
        if (at := ctx.fact(LAST_ACTED, silence.agent)) and at > silence.at:
            return min(at, ctx.now), silence
    return None


def agent_returns(record: Record, ctx: Context) -> datetime | None:
    broken = _broken_silence(record, ctx)
    return broken[0] if broken else None


def agent_returned(record: Record, event: Due, ctx: Context) -> Outcome:
    broken = _broken_silence(record, ctx)
    assert broken is not None
    (at, silence), escalation = broken, record.escalation
    agent, was_left = silence.agent, silence.agent in left_by(record)
    is_known = agent in ctx.policy.actors
    why = because("agent-back" if is_known else "agent-gone", agent=agent)
    record = record.evolve(silences=tuple(it for it in record.silences if it != silence))
    if escalation and agent in escalation.agents:
        record = record.evolve(escalation=escalation.evolve(agents=()))
    if not (escalation and was_left):
        return Outcome(record, words(why))
    if not is_known:
        return pass_turn(record, OPERATOR, why, event.at, ctx)
    if at < silence.counts_from or record.given_back:
        return pass_turn(record, OPERATOR, because("agent-busy", agent=agent), event.at, ctx)
    record, to = _given_back(record, escalation.taken_from), escalation.taken_from
    return pass_turn(record, to, why, event.at, ctx, wake=wake_for(record, to, why, event.at, ctx))


def _given_back(record: Record, to: str) -> Record:
    """Only once, or an agent that keeps leaving it would keep it from the operators."""
    passed_over = tuple(name for name in record.passed_over if name != to)
    record = record.evolve(escalation=None, given_back=True, passed_over=passed_over)
    return with_reviewer(record, to) if awaits_review(record) else record


def keep_lane(before: Record, after: Record, _: Event, __: Context) -> Outcome | None:
    """An agent may claim what it left with the operators, and that is still its lane's."""
    claim = claim_on(after)
    if not (claim and before.escalation and claim.actor in left_by(before)):
        return None
    return Outcome(with_work(after, claim=claim.evolve(lane=before.escalation.taken_from)))


RULES = Rules(
    "returns",
    Phase.ESCALATION,
    deadlines=(Deadline(RETURN, agent_returns, agent_returned),),
    consequences=(keep_lane,),
)
