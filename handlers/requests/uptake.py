"""An agent's work on the item that asked stands in for `/consume` and `/resolve`."""

from datetime import datetime, timedelta

from contracts.core.text import as_code, plain
from contracts.record import Record
from contracts.requests.model import UPTAKE, Ask, Question, Uptake, Use
from contracts.workflow.events import Commanded, Due, Event, Observed, Talked
from contracts.workflow.labels import State
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Now, OnItems
from handlers.core.actors import actor_of
from handlers.core.context import Context
from handlers.core.overdue import answer_by
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.requests.state import asks_of, question_of, with_asks, with_question

IN_GOOD_TIME = timedelta(minutes=1)


# On the item that asked.


def note_use(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    if not any(ask.answer for ask in asks_of(after)):
        return None
    asks = tuple(_used(ask, before, after, event, ctx) for ask in asks_of(after))
    return None if asks == asks_of(after) else Outcome(with_asks(after, *asks))


def asker_spoke(record: Record, event: Talked, ctx: Context) -> Outcome:
    return note_use(record, record, event, ctx) or Outcome(record)


def _used(ask: Ask, before: Record, after: Record, event: Event, ctx: Context) -> Ask:
    if ask.answer is None or (ask.use and ask.use.settled_at):
        return ask
    actor, use = actor_of(event, ctx), ask.use
    by_asker = (
        actor is not None and actor.kind == "agent" and actor.name == (ask.by or before.owner)
    )
    if by_asker and use is None:
        use = Use(answered_at=ask.answer.at, consumed_at=event.at)
    if use and (how := _how_it_ended(before, after, event, by_asker)):
        use = use.evolve(settled_at=event.at, how=how)
    return ask.evolve(use=use)


def _how_it_ended(before: Record, after: Record, event: Event, by_asker: bool) -> str:
    if after.terminal and not before.terminal:
        return f"ended as {after.state}"
    if not (by_asker and isinstance(event, Commanded)):
        return ""
    handoff = after.work and after.work.handoff
    if handoff and before.work and before.work.claim == handoff.claim:
        return f"was handed off as {handoff.outcome}"
    passed_on = event.line.name == "next" and after.owner != before.owner
    return f"was passed to {after.owner}" if passed_on else ""


# On the request.


def _uptake(record: Record, ctx: Context) -> Uptake:
    question = question_of(record)
    if record.terminal or not (question and question.answer and question.origin):
        return Uptake()
    if question.asker not in ctx.policy.actors:
        return Uptake()
    found = ctx.fact(UPTAKE, f"{question.origin} {question.asker}")
    is_outdated = found.use and found.use.answered_at != question.answer.at
    return found.evolve(use=None) if is_outdated else found


def _question(record: Record) -> Question:
    question = question_of(record)
    assert question is not None
    return question


def use_comes(record: Record, ctx: Context) -> datetime | None:
    if (use := _uptake(record, ctx).use) is None:
        return None
    question = _question(record)
    if question.consumed_at is None:
        return use.consumed_at
    # A request that someone has reopened since then is not settled by the same act again.
    is_news = use.settled_at and question.settled_by != use.settled_at
    return use.settled_at if is_news else None


def use_came(record: Record, event: Due, ctx: Context) -> Outcome:
    use, question = _uptake(record, ctx).use, _question(record)
    assert use and question.origin
    origin = question.origin.seen_from(ctx.repo)
    if question.consumed_at is None:
        consumed = question.evolve(consumed_at=use.consumed_at, inferred=True)
        said = f"The answer is consumed: work on {as_code(origin)} went on with it."
        return Outcome(with_question(record, consumed).moved(event.at), said)
    how = f"{origin} {use.how}."
    resolved = with_question(record, question.evolve(resolution=how, settled_by=use.settled_at))
    return Outcome(resolved.evolve(state=State.RESOLVED), f"Resolved: {plain(how)}")


def asker_is_at_work(record: Record, ctx: Context) -> datetime | None:
    """The asker is woken here too, until it goes on there or its time here is nearly up."""
    question = question_of(record)
    if not (question and record.owner == question.asker and isinstance(record.wake, Now)):
        return None
    if not (uptake := _uptake(record, ctx)).at_work:
        return None
    due = answer_by(record, ctx.policy)
    return uptake.use.consumed_at if uptake.use else due and due - IN_GOOD_TIME


def wait_for_the_work(record: Record, event: Due, ctx: Context) -> Outcome:
    question = _question(record)
    assert question.origin is not None
    wake = OnItems(kind="blockers", since=event.at, items=(question.origin,))
    why = because("in-use", asker=question.asker, item=question.origin.seen_from(ctx.repo))
    return pass_turn(record, record.owner, why, event.at, ctx, wake=wake)


def work_stopped(record: Record, event: Observed, ctx: Context) -> Outcome:
    question = question_of(record)
    if not (question and question.answer and question.origin and record.owner == question.asker):
        return Outcome(record)
    waits_for_it = record.waits_on == (question.origin,) and record.standing == "agent"
    if not waits_for_it or _uptake(record, ctx).at_work:
        return Outcome(record)
    why = because("out-of-use", asker=question.asker, item=question.origin.seen_from(ctx.repo))
    return pass_turn(record, record.owner, why, event.at, ctx)


RULES = Rules(
    "uptake",
    Phase.TURNS,
    reactions=((Talked, asker_spoke), (Observed, work_stopped)),
    deadlines=(
        Deadline("answer-used", use_comes, use_came),
        Deadline("asker-at-work", asker_is_at_work, wait_for_the_work),
    ),
)
NOTES = Rules("answers-used", Phase.BOOKKEEPING, consequences=(note_use,))
