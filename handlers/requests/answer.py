"""The request itself: who is asked, and taking their answer."""

from contracts.core.base import InputError
from contracts.core.text import as_code, one_line
from contracts.record import Record
from contracts.requests.answer_parser import read_replies
from contracts.requests.deferrals import deferral_in
from contracts.requests.model import (
    FREE_CODE,
    LONGEST_ANSWER,
    NEW_REQUEST,
    Answer,
    Question,
)
from contracts.workflow.actors import OPERATOR, Actor
from contracts.workflow.effects import React
from contracts.workflow.events import Event, Observed, Relayed, Talked
from contracts.workflow.labels import Kind, State
from contracts.workflow.reasons import Reason, because
from handlers.core.actors import actor_of, acts_for, owner_named
from handlers.core.context import Context
from handlers.core.room import require_room
from handlers.core.rule import Authority, Call, Command, Outcome, Phase, Rules, reply
from handlers.core.turn import pass_turn
from handlers.core.wording import words
from handlers.requests.state import answered, asks_of, question_of, with_question
from handlers.requests.undecided import ask_again, defer, owes_a_reply

_AS_A_REQUEST = {State.BACKLOG: State.PENDING, State.DONE: State.RESOLVED}


def open_as_request(record: Record, event: Relayed, ctx: Context) -> Outcome:
    if event.topic != NEW_REQUEST:
        return Outcome(record)
    question = Question.model_validate(event.data)
    request = record.evolve(enrolled=True, kind=Kind.REQUEST, state=State.PENDING)
    reason = f"{as_code(question.asker)} asked {as_code(question.asked)}."
    return Outcome(_turn_to_act(with_question(request, question), event, ctx), reason)


def take_up(record: Record, event: Observed | Talked, ctx: Context) -> Outcome:
    """A request opened by hand: its author asks whoever is next."""
    if record.kind != Kind.REQUEST or record.terminal or question_of(record) or ctx.subject.is_pull:
        return Outcome(record)
    # Only the App can promise a code, so any other reader goes without.
    free = None if ctx.mode == "watching" else ctx.fact(FREE_CODE, ctx.subject.ref)
    asker = owner_named(ctx.subject.author or OPERATOR, ctx)
    question = Question(code=free or "", asker=asker, asked=record.owner or OPERATOR)
    taken = with_question(record, question)
    if record.owner and not record.wake:
        taken = _turn_to_act(taken, event, ctx)
    return Outcome(taken, f"It is request {question.code}." if free else "")


def _turn_to_act(record: Record, event: Event, ctx: Context) -> Record:
    """The turn of the one who is asked, or of the asker once there is an answer."""
    question = question_of(record)
    assert question is not None
    if question.answer is None:
        owner, action, why = question.asked, "to-answer", _how_to_answer(question)
    else:
        owner, action = question.asker, "to-use-answer"
        why = answered(question.code, question.answer)
    to_do = because(action, request=question.code)
    return pass_turn(record, owner, why, event.at, ctx, action=to_do).record


def _how_to_answer(question: Question) -> Reason:
    how = because("awaits-answer")
    return (
        because("asks", how, asker=question.asker, question=question.text) if question.text else how
    )


def answer(record: Record, call: Call, ctx: Context) -> Outcome:
    question = question_here(record, ctx)
    if owes_a_reply(call.actor, question, ctx):
        return ask_again(record, question, call.actor, call.at, ctx)
    return _answered(record, question, call.actor, call.text, call.event, ctx)


def plain_answer(record: Record, event: Talked, ctx: Context) -> Outcome:
    """After `/consume`, a yes or no is conversation again."""
    question = question_of(record)
    if question is None or (question.consumed_at and not question.inferred) or record.terminal:
        return Outcome(record)
    replies = (it for it in read_replies(event.said) if it.word)
    said = next((it for it in replies if it.code in (None, question.code)), None)
    if said is None or (actor := actor_of(event, ctx)) is None:
        return Outcome(record)
    if actor.kind == "undeclared":
        how = f"Post `/answer TEXT as=NAME`, as {as_code(actor.account)} is a shared account."
        return _not_taken(record, event, how)
    if not _is_asked(actor, question, ctx):
        return Outcome(record)
    if len(event.said) > LONGEST_ANSWER:
        return _not_taken(record, event, f"An answer can hold {LONGEST_ANSWER} characters.")
    try:
        outcome = _answered(record, question, actor, said.text, event, ctx)
    except InputError as refusal:
        return _not_taken(record, event, str(refusal))
    return outcome._replace(effects=(React(kind="react", id=event.id),))


def plain_deferral(record: Record, event: Talked, ctx: Context) -> Outcome:
    """A "later" or a question in return, or else the asker's reply to such a question."""
    question = question_of(record)
    if question is None or question.answer or record.terminal:
        return Outcome(record)
    if (actor := actor_of(event, ctx)) is None:
        return Outcome(record)
    if owes_a_reply(actor, question, ctx):
        return ask_again(record, question, actor, event.at, ctx)
    if not ((how := deferral_in(event.said)) and _is_asked(actor, question, ctx)):
        return Outcome(record)
    return defer(record, question, how, actor, event.said, event.at, ctx)


def _answered(
    record: Record, question: Question, actor: Actor, text: str, event: Event, ctx: Context
) -> Outcome:
    if not _is_asked(actor, question, ctx):
        raise InputError(
            f"It is for {as_code(question.asked)} to answer. `/next WHO` asks another."
        )
    given = Answer(by=actor.name, at=event.at, text=one_line(text, LONGEST_ANSWER))
    if not given.text:
        raise InputError("The answer is empty.")
    if how := deferral_in(given.text):
        return defer(record, question, how, actor, given.text, event.at, ctx)
    fresh = question.evolve(answer=given, consumed_at=None, inferred=False, asked_back=False)
    changed = with_question(record, fresh)
    changed = _turn_to_act(changed, event, ctx).moved(event.at)
    require_room(record, changed)
    return Outcome(changed, words(answered(question.code, given)))


def _is_asked(actor: Actor, question: Question, ctx: Context) -> bool:
    """An agent that asks its own lane means the others in it."""
    is_asker = actor.kind == "agent" and actor.name == question.asker
    return not is_asker and acts_for(actor, question.asked, ctx)


def _not_taken(record: Record, event: Talked, why: str) -> Outcome:
    text = f"[This]({event.url}) was not taken as the answer. {why}"
    return Outcome(record, why, (reply(event, text),), refused=True)


def question_here(record: Record, ctx: Context) -> Question:
    if question := question_of(record):
        return question
    requests = [as_code(ask.request.seen_from(ctx.repo)) for ask in asks_of(record) if ask.request]
    where = f" Post it on {' or '.join(requests)}." if requests else ""
    raise InputError(f"This item is not a request.{where}")


def stay_a_request(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """Labels, closing and reopening speak of tasks. This says what they mean for a request."""
    question = question_of(after)
    if question is None:
        return None
    if after.kind != Kind.REQUEST:
        state = State.BACKLOG if after.state == State.PENDING else after.state
        return Outcome(with_question(after, None).evolve(state=state, action=""))
    after = after.evolve(state=_AS_A_REQUEST.get(after.state, after.state))
    if before.terminal and not after.terminal:
        return Outcome(_turn_to_act(with_question(after, _revived(question, ctx)), event, ctx))
    if after.owner in (None, before.owner, question.asker) or question.answer:
        return Outcome(after)
    after = with_question(after, question.evolve(asked=after.owner, asked_back=False))
    return Outcome(after if after.wake else _turn_to_act(after, event, ctx))


def _revived(question: Question, ctx: Context) -> Question:
    """Its code may have gone to another request meanwhile."""
    free = ctx.fact(FREE_CODE, question.code or ctx.subject.ref)
    return question.evolve(code=free or "", resolution="", asked_back=False)


RULES = Rules(
    "answers",
    Phase.TURNS,
    commands=(
        Command(
            "answer",
            "TEXT",
            "Answer a request, which wakes the asker.",
            answer,
            Authority.OWNER,
            on="issues",
            offered=question_of,
        ),
    ),
    reactions=(
        (Relayed, open_as_request),
        (Observed, take_up),
        (Talked, take_up),
        (Talked, plain_answer),
        (Talked, plain_deferral),
    ),
    consequences=(stay_a_request,),
)
