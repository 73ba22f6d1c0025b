"""Who is next when an owner is silent, away or without access. Every step leads to a person."""

from datetime import datetime

from contracts.record import Record
from contracts.runs.model import HOLDS, Excuse
from contracts.workflow.actors import AGENTS, OPERATOR
from contracts.workflow.escalation import Escalation
from contracts.workflow.events import Commanded, Due, Event, LabelChanged
from contracts.workflow.labels import State
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import Now
from handlers.claims.silences import RETURN, blame, lane_for_turn, silence_of, wake_for
from handlers.claims.state import work_of
from handlers.core.actors import actor_of
from handlers.core.context import Context
from handlers.core.overdue import answer_by
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import wake_after, wake_now
from handlers.escalation.excuses import excuse_for, excused, is_excused
from handlers.escalation.successors import (
    awaits_review,
    has_successor,
    next_reviewer,
    with_reviewer,
)

ESCALATION = "escalation"


def step_is_due(record: Record, ctx: Context) -> datetime | None:
    if not ctx.is_current or record.owner in (None, OPERATOR) or not record.enrolled:
        return None
    if record.standing in AGENTS:
        return None if is_excused(record) else _agents_time_ends(record, ctx)
    if record.owner in record.passed_over:
        return None
    due = ctx.now if _absence(record, ctx) else _reviewers_time_ends(record, ctx)
    return due if due and has_successor(record, ctx) else None


def _time_ends(record: Record, ctx: Context) -> datetime | None:
    escalates = isinstance(record.wake, Now) and record.wake.escalates
    return answer_by(record, ctx.policy) if escalates else None


def _reviewers_time_ends(record: Record, ctx: Context) -> datetime | None:
    is_reviewer = record.standing not in ("outsider", "unknown") and awaits_review(record)
    return _time_ends(record, ctx) if is_reviewer and record.owner != ctx.subject.author else None


def _agents_time_ends(record: Record, ctx: Context) -> datetime | None:
    work = work_of(record)
    if work.edited or (record.state == State.READY and (work.flaw or work.blocked)):
        return None  # No agent may take it.
    if agent := _only_claimant(record, ctx):
        silence = silence_of(record, agent)
        return silence.counts_from if silence else None
    due, lease = _time_ends(record, ctx), work.claim and work.claim.until
    return max(due, lease) if due and lease else due  # A claim holds until its lease runs out.


def _only_claimant(record: Record, ctx: Context) -> str | None:
    """The agent that let its lease run out, if the task now waits for that agent alone."""
    if not (record.escalation and record.awaits_claim):
        return None
    able = ctx.policy.agents_for(record.owner or "")
    return able[0] if able and able == record.escalation.agents else None


def _absence(record: Record, ctx: Context) -> Reason | None:
    if record.lost_access:
        return because("lost-access", owner=record.owner)
    until = ctx.policy.back_at(record.owner or "")
    if until and until > ctx.now and isinstance(record.wake, Now):
        return because("away", owner=record.owner, until=ctx.moment(until))
    return None


def take_step(record: Record, event: Due, ctx: Context) -> Outcome:
    if record.standing in AGENTS and (excuse := excuse_for(record.owner or "", ctx)):
        return _excuse(record, excuse, event, ctx)
    if agent := _only_claimant(record, ctx):
        why = because("nobody-else-serves", agent=agent)
        return pass_turn(record, OPERATOR, why, event.at, ctx)
    if record.standing in AGENTS:
        return _pass_from_agents(record, event, ctx)
    why = _absence(record, ctx) or because("silent", owner=record.owner)
    record, to = _past_reviewer(record, ctx) if awaits_review(record) else (record, OPERATOR)
    waits = record.wake is not None and record.wake.kind not in ("now", "lease")
    wake = record.wake if waits else wake_now(event.at, ctx, why)
    return pass_turn(record, to, why, event.at, ctx, wake=wake)


def _excuse(record: Record, excuse: Excuse, event: Due, ctx: Context) -> Outcome:
    """What a resting agent's colleagues can do does not wait for it."""
    owner = record.owner or ""
    may_pass = excuse.until and record.standing == "agent" and not work_of(record).claim
    lane = lane_for_turn(record, owner, ctx) if may_pass else None
    if lane is None or excuse_for(lane, ctx):
        return Outcome(excused(record, excuse), "No agent can start on it now, so none is late.")
    why = because("resting", agent=owner)
    return pass_turn(
        record, lane, why, event.at, ctx, wake=wake_for(record, lane, why, event.at, ctx)
    )


def _past_reviewer(record: Record, ctx: Context) -> tuple[Record, str]:
    passed = record.evolve(passed_over=(*record.passed_over, record.owner))
    to = next_reviewer(passed, ctx) or OPERATOR
    return with_reviewer(passed, to), to


def _pass_from_agents(record: Record, event: Due, ctx: Context) -> Outcome:
    """The operators are woken only once it is known whether the agent is busy or has stopped."""
    owner, why = record.owner or "", because("silent", owner=record.owner)
    record, agents = blame(record, _to_blame(record, ctx), ctx)
    record, to = (
        _past_reviewer(record, ctx) if awaits_review(record) else (record, _next_owner(record, ctx))
    )
    record = record.evolve(escalation=Escalation(taken_from=owner, agents=agents))
    known_at = max((it.counts_from for it in record.silences if it.agent in agents), default=None)
    if to == OPERATOR and known_at and known_at > ctx.now:
        wait = wake_after(event.at, known_at - event.at)
        return pass_turn(record, to, why, event.at, ctx, wake=wait)
    return pass_turn(record, to, why, event.at, ctx, wake=wake_for(record, to, why, event.at, ctx))


def _to_blame(record: Record, ctx: Context) -> tuple[str, ...]:
    """A lane's agents need not finish what another began, but they should claim what is ready."""
    if record.standing == "lane" and record.escalation and record.state != State.READY:
        return record.escalation.agents
    resting = ctx.fact(HOLDS).rests
    return tuple(it for it in ctx.policy.agents_for(record.owner or "") if it not in resting)


def _next_owner(record: Record, ctx: Context) -> str:
    if record.standing == "lane":
        return OPERATOR
    return lane_for_turn(record, record.owner or "", ctx) or OPERATOR


def start_afresh(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """A turn that anything but silence has moved is escalated from the start again."""
    if not (after.escalation or after.given_back or after.passed_over):
        return None
    if isinstance(event, Due) and event.deadline in (ESCALATION, RETURN, "lease"):
        return None
    after = after.evolve(passed_over=_still_passed_over(after, event, ctx))
    if after.owner != before.owner or (after.wake != before.wake and not isinstance(event, Due)):
        after = after.evolve(escalation=None, given_back=False)
    return Outcome(after)


def _still_passed_over(record: Record, event: Event, ctx: Context) -> tuple[str, ...]:
    actor = actor_of(event, ctx)
    named = record.owner if isinstance(event, Commanded | LabelChanged) else None
    return tuple(name for name in record.passed_over if name not in (named, actor and actor.name))


RULES = Rules(
    "ladder",
    Phase.ESCALATION,
    deadlines=(Deadline(ESCALATION, step_is_due, take_step),),
    consequences=(start_afresh,),
)
