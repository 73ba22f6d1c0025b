"""`/research`: an open question blocks claims, until sourced or measured findings settle it."""

from datetime import datetime

from contracts.claims.research import GATED, Inquiry, Research
from contracts.core.base import InputError
from contracts.core.text import one_line, plain
from contracts.record import Record
from contracts.workflow.events import Observed
from contracts.workflow.facts import BRIEF
from contracts.workflow.labels import Kind, State
from contracts.workflow.reasons import Reason, because
from handlers.claims.leases import renewed
from handlers.claims.state import claim_on, under_research
from handlers.core.actors import acts_for
from handlers.core.context import Context
from handlers.core.rule import Call, Command, Outcome, Phase, Rules
from handlers.core.turn import AT_ONCE, pass_turn
from handlers.core.wakes import wake_after
from handlers.core.wording import words
from handlers.workflow.lifecycle import destination

_BEFORE_WORK = (State.BACKLOG, State.READY)
STILL_OPEN = "Its research is still open. Finish that with `/research done`."
_NO_RESEARCH = Research()


def research_of(record: Record) -> Research:
    return record.research or _NO_RESEARCH


def research(record: Record, call: Call, ctx: Context) -> Outcome:
    word, rest = call.split()
    if not word:
        raise InputError("Say what must be found out.")
    if word.rstrip(".!") == "done":
        return _finish(record, call, ctx)
    if word == "withdrawn" and not rest:
        return _withdraw(record, call, ctx)
    if inquiry := research_of(record).inquiry:
        raise InputError(f"Finish the open question first: {plain(inquiry.question)}")
    if record.state not in (*_BEFORE_WORK, State.IN_PROGRESS, State.RESEARCH):
        raise InputError(f"This item is in {record.state}, which is past research.")
    why = because("research-asked", question=one_line(call.text))
    shut = begun(record, call.text, call.at, call.actor.name)
    if record.owner and not acts_for(call.actor, record.owner, ctx):
        return pass_turn(shut, record.owner, why, call.at, ctx)
    wake = wake_after(call.at, ctx.policy.durations.own)
    return pass_turn(shut, call.actor.name, why, call.at, ctx, wake=wake)


def begun(record: Record, question: str, at: datetime, asker: str | None) -> Record:
    """If a claim ends meanwhile, the task goes back to its lane."""
    held = claim_on(record)
    state = State.BACKLOG if record.state == State.RESEARCH else record.state
    inquiry = Inquiry(
        question=one_line(question),
        since=at,
        returns_to=State.READY if held else state,
        asker=asker,
        owner=held.lane if held else record.owner,
    )
    part = research_of(record).evolve(inquiry=inquiry, notes=())
    return record.evolve(state=State.RESEARCH, research=part)


def _finish(record: Record, call: Call, ctx: Context) -> Outcome:
    part = research_of(record)
    if not under_research(record):
        raise InputError("No research is open.")
    if leads := part.open_leads:
        raise InputError(
            f"Settle each lead first: {', '.join(str(lead.number) for lead in leads)}. Post "
            f'`/finding {leads[0].number} verified LINK "QUOTE"`, `not-found` or `contradicted`.'
        )
    if not part.inquiry or not any(note.is_grounded for note in part.notes):
        raise InputError("At least one finding must be sourced or measured.")
    return _opened(record, call.at, ctx, because("research-done", tally=part.tally))


def _withdraw(record: Record, call: Call, ctx: Context) -> Outcome:
    if (inquiry := research_of(record).inquiry) is None:
        raise InputError("No question is open.")
    if call.actor.kind != "person" and call.actor.name != inquiry.asker:
        raise InputError("An agent can withdraw only a question that it asked.")
    return _opened(record, call.at, ctx, because("research-withdrawn"))


def _opened(record: Record, at: datetime, ctx: Context, why: Reason) -> Outcome:
    part = research_of(record)
    assert part.inquiry is not None
    state, owner = part.inquiry.returns_to, part.inquiry.owner or record.owner
    record = record.evolve(research=part.evolve(inquiry=None))
    if record.state != State.RESEARCH:
        return Outcome(record, words(why))
    if record.waits_on:
        held = claim_on(record)
        state, owner = (State.IN_PROGRESS, held.actor) if held else (state, owner)
        return pass_turn(record.evolve(state=state), owner, why, at, ctx, wake=record.wake)
    if held := claim_on(record):
        return Outcome(renewed(record.evolve(state=State.IN_PROGRESS), held, at, ctx), words(why))
    queued = state == State.READY and ctx.policy.is_agent_or_lane(owner or "")
    wake = None if queued else AT_ONCE
    return pass_turn(record.evolve(state=state), owner, why, at, ctx, wake=wake)


def take_up_brief(record: Record, event: Observed, ctx: Context) -> Outcome:
    part = research_of(record)
    if part.briefed or part.inquiry or record.state not in (*_BEFORE_WORK, State.RESEARCH):
        return Outcome(record)
    if ctx.subject.is_pull or not record.enrolled or record.kind != Kind.TASK:
        return Outcome(record)
    if not (question := ctx.fact(BRIEF).research):
        return Outcome(record)
    shut = begun(record.evolve(research=part.evolve(briefed=True)), question, event.at, None)
    if record.awaits_claim:
        shut = shut.evolve(wake=wake_after(event.at, ctx.policy.durations.own))
    return Outcome(shut, f"The brief asks for research: {plain(question)}")


def guard_gate(record: Record, call: Call, ctx: Context) -> None:
    if research_of(record).inquiry and destination(call, ctx) in GATED:
        raise InputError(STILL_OPEN)


RULES = Rules(
    "research",
    Phase.RESEARCH,
    commands=(
        Command(
            "research",
            "QUESTION|done|withdrawn",
            "Block claims until a question is settled, or end that.",
            research,
            on="issues",
        ),
    ),
    guards=(guard_gate,),
    reactions=((Observed, take_up_brief),),
)
