"""`/consume` and `/resolve`: the steps from an answer to a settled matter."""

from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.core.text import as_code, one_line, plain
from contracts.record import Record
from contracts.requests.model import (
    LONGEST_ANSWER,
    Question,
)
from contracts.workflow.facts import ITEM
from contracts.workflow.labels import STATES, State
from contracts.workflow.reasons import because
from handlers.core.actors import acts_for
from handlers.core.context import Context
from handlers.core.evidence import links_in
from handlers.core.rule import Authority, Call, Command, Outcome, Phase, Rules
from handlers.requests.answer import question_here
from handlers.requests.state import question_of, with_question


def consume(record: Record, call: Call, ctx: Context) -> Outcome:
    question = _question_to_settle(record, ctx)
    if question.answer is None:
        raise InputError(f"{as_code(question.asked)} has not answered yet.")
    if not any(acts_for(call.actor, name, ctx) for name in (question.asker, record.owner)):
        raise InputError(f"The answer is for {as_code(question.asker)}.")
    if question.inferred or record.terminal:
        return Outcome(with_question(record, question.evolve(inferred=False)), "It is consumed.")
    if question.consumed_at:
        raise InputError("It is consumed already. What is left is `/resolve HOW`.")
    consumed = with_question(record, question.evolve(consumed_at=call.at))
    return Outcome(
        consumed.evolve(action=because("to-resolve", request=question.code)).moved(call.at),
        f"{as_code(call.actor.name)} has the answer. It stays pending until it is resolved.",
    )


def resolve(record: Record, call: Call, ctx: Context) -> Outcome:
    question = _question_to_settle(record, ctx)
    if not (how := one_line(call.text, LONGEST_ANSWER)):
        raise InputError("Name a follow-up item or a merged change, or give a reason.")
    for link in links_in(call.text, ctx):
        if link.kind == "item":
            _check_follow_up(ItemRef(link.repo, int(link.id)), ctx)
    resolved = with_question(record, question.evolve(resolution=how))
    return Outcome(resolved.evolve(state=State.RESOLVED), f"Resolved: {plain(how)}")


def _check_follow_up(ref: ItemRef, ctx: Context) -> None:
    if ref == ctx.subject.ref:
        raise InputError("A request cannot be its own follow-up.")
    name, status = as_code(ref.seen_from(ctx.repo)), ctx.fact(ITEM, ref).status
    if status == "missing":
        raise InputError(f"{name} does not exist, or the App cannot see it.")
    if status in ("not-planned", "unmerged"):
        raise InputError(f"{name} was dropped, so it settles nothing. Give a reason without it.")


def _question_to_settle(record: Record, ctx: Context) -> Question:
    """An agent may still post the steps that its work has already stood in for."""
    question = question_of(record)
    if record.terminal and not (question and question.settled_by and question.resolution):
        raise InputError(f"This item is {record.state}. Reopen it first.")
    return question_here(record, ctx)


def _is_pending(record: Record) -> bool:
    return question_of(record) is not None and not record.terminal


RULES = Rules(
    "answers-settled",
    Phase.TURNS,
    commands=(
        Command(
            "consume",
            "",
            "Say that you have a request's answer.",
            consume,
            Authority.OWNER,
            states=STATES,
            on="issues",
            offered=_is_pending,
        ),
        Command(
            "resolve",
            "HOW",
            "Settle a request with a follow-up item, a merged change or a reason.",
            resolve,
            Authority.OWNER,
            states=STATES,
            on="issues",
            offered=_is_pending,
        ),
    ),
)
