"""A reply that is no decision. The request stays unanswered, and the item that asked sleeps on."""

from contextlib import suppress
from datetime import datetime

from contracts.core.base import InputError
from contracts.core.text import one_line
from contracts.record import Record
from contracts.requests.deferrals import Deferral, time_in
from contracts.requests.model import QUOTED_ANSWER, Question
from contracts.workflow.actors import Actor
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Wake
from handlers.core.actors import acts_for
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.core.turn import pass_turn
from handlers.core.wakes import read_wake, wake_after
from handlers.requests.state import with_question
from handlers.workflow.ownership import put_off


def defer(
    record: Record,
    question: Question,
    how: Deferral,
    by: Actor,
    text: str,
    at: datetime,
    ctx: Context,
) -> Outcome:
    if question.answer:
        raise InputError("That decides nothing, so the earlier answer stands.")
    quoted = one_line(text, QUOTED_ANSWER)
    if how == "question" and not acts_for(by, question.asker, ctx):
        asked_back = with_question(record, question.evolve(asked_back=True))
        why = because("asked-back", by=by.name, text=quoted)
        action = because("to-clarify", request=question.code)
        return pass_turn(asked_back, question.asker, why, at, ctx, action=action)
    later = put_off(with_question(record, question.evolve(asked_back=False)), at)
    why, wake = because("put-off", by=by.name, text=quoted), _reminder(by, text, at, ctx)
    action = because("to-answer", request=question.code)
    return pass_turn(later, question.asked, why, at, ctx, wake=wake, action=action)


def _reminder(by: Actor, text: str, at: datetime, ctx: Context) -> Wake:
    """At the time that the reply names, or else after the usual time to respond."""
    if named := time_in(text):
        with suppress(InputError):
            return read_wake(named, at, ctx, by.name)
    durations = ctx.policy.durations
    return wake_after(at, durations.respond_agent if by.kind == "agent" else durations.respond)


def owes_a_reply(actor: Actor, question: Question, ctx: Context) -> bool:
    return question.asked_back and acts_for(actor, question.asker, ctx)


def ask_again(record: Record, question: Question, by: Actor, at: datetime, ctx: Context) -> Outcome:
    clarified = with_question(record, question.evolve(asked_back=False))
    why = because("clarified", because("awaits-answer"), by=by.name)
    action = because("to-answer", request=question.code)
    return pass_turn(clarified, question.asked, why, at, ctx, action=action)
