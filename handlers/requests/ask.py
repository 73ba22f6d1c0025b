"""The item that asks: it parks on its request, and wakes with the answer."""

from datetime import datetime, timedelta

from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.core.text import as_code, one_line
from contracts.record import Record
from contracts.requests.model import (
    ANSWER,
    FIND_REQUEST,
    FREE_CODE,
    HOME,
    LONGEST_QUESTION,
    MOST_ASKS,
    OPEN_REQUEST,
    Ask,
    Opening,
    Question,
    RequestJob,
)
from contracts.workflow.effects import Effect, Job
from contracts.workflow.events import Due, Observed, Relayed
from contracts.workflow.facts import ITEM
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import At, Now, OnItems
from handlers.core.actors import known_owner
from handlers.core.context import Context
from handlers.core.rule import Call, Command, Deadline, Outcome, Phase, Rules, reply
from handlers.core.turn import pass_turn
from handlers.core.wording import words
from handlers.requests.state import answered, asks_of, with_asks
from handlers.workflow.wakes import fire

TIME_TO_OPEN = timedelta(minutes=15)
NOT_OPENED = because("request-not-opened")


def ask(record: Record, call: Call, ctx: Context) -> Outcome:
    question = _question(record, call, ctx)
    home = ctx.fact(HOME, f"{question.asker} {question.asked}")
    if home.repo is None:
        raise InputError(f"This repository has no issues to put a request in. {home.why_not}")
    made = Ask(
        stand_in=ctx.now + TIME_TO_OPEN,
        key=f"request:{call.event.id}",
        code=question.code,
        asked=question.asked,
        by=None if record.owner in (None, question.asker) else question.asker,
        home=home.repo,
        restored=ctx.mode == "restoring",
    )
    wake = At(kind="time", since=call.at, at=made.stand_in)
    why = because("asked", who=made.asked, request=made.code, question=question.text)
    asking, owner = with_asks(record, *_with_room(record), made), record.owner or call.actor.name
    fallback = reply(call.event, f"{home.why_not} So request {made.code} is opened here.")
    effects: tuple[Effect, ...] = (
        _job(OPEN_REQUEST, made, question),
        *([fallback] if home.why_not else []),
    )
    return pass_turn(asking, owner, why, call.at, ctx, wake=wake)._replace(effects=effects)


def _question(record: Record, call: Call, ctx: Context) -> Question:
    who, typed = call.split()
    if not (text := one_line(typed, len(typed))):
        raise InputError("Name who is asked, and then the question.")
    if len(text) > LONGEST_QUESTION:
        raise InputError(
            f"A question can hold {LONGEST_QUESTION} characters, so that it fits a phone. "
            "Put the background on the lines below it."
        )
    if (asked := known_owner(who, call.actor, ctx)) == call.actor.name:
        raise InputError("Ask someone other than yourself.")
    held = record.request.codes if record.request else ()
    if (free := ctx.fact(FREE_CODE, " ".join([call.event.id, *held]))) is None:
        raise InputError("Every code is in use. Resolve some of the open requests first.")
    asker, origin = call.actor.name, ctx.subject.ref
    return Question(code=free, text=text, asker=asker, asked=asked, origin=origin)


def _with_room(record: Record) -> list[Ask]:
    """The earlier asks, less one that has been answered if there are too many to keep."""
    asks = list(asks_of(record))
    if len(asks) >= MOST_ASKS:
        spare = next((ask for ask in asks if ask.answer or ask.restored), None)
        if spare is None:
            raise InputError(f"{MOST_ASKS} questions from this item are unanswered already.")
        asks.remove(spare)
    return asks


def _job(topic: str, made: Ask, question: Question | None = None) -> Job:
    order = RequestJob(key=made.key, home=made.home, question=question)
    data = order.model_dump(mode="json", exclude_defaults=True)
    return Job(kind="errand", id=f"{topic}:{made.code}:{made.key}", topic=topic, data=data)


def request_opened(record: Record, event: Relayed, ctx: Context) -> Outcome:
    if event.topic not in (OPEN_REQUEST, FIND_REQUEST):
        return Outcome(record)
    opening = Opening.model_validate(event.data)
    made = next((ask for ask in asks_of(record) if ask.key == opening.key), None)
    if made is None:
        return Outcome(record)
    if opening.request is None:
        return Outcome(_replaced(record, made), f"Request {made.code} no longer exists.")
    waiting = _is_waiting(record)
    record = _replaced(record, made, made.evolve(request=opening.request))
    items = tuple(ask.request for ask in asks_of(record) if ask.request and not ask.answer)
    if waiting:
        record = record.evolve(wake=OnItems(kind="blockers", since=event.at, items=items))
    return Outcome(record, f"Request {made.code} is {_name(opening.request, ctx)}.")


def _is_waiting(record: Record) -> bool:
    """Whether the wake is still one that `/ask` left. A wake that someone set since then stands."""
    match record.wake:
        case At() as wake:
            return any(ask.stand_in == wake.at for ask in asks_of(record))
        case Now() as wake:
            return any(ask.stand_in == wake.since for ask in asks_of(record))
        case OnItems() as wake:
            return set(wake.items) <= {ask.request for ask in asks_of(record)}
    return False


def opening_takes_too_long(record: Record, _: Context) -> datetime | None:
    return record.wake.at if isinstance(record.wake, At) and _is_waiting(record) else None


def not_opened(record: Record, event: Due, ctx: Context) -> Outcome:
    """The asker cannot help, so the card says it, and the wait lasts as long as any other."""
    wake = record.wake
    assert isinstance(wake, At)
    limit = wake.since + ctx.policy.durations.event_wake
    if limit <= event.at:
        return fire(record, event, ctx, NOT_OPENED)
    asks = (it.evolve(stand_in=limit) if it.stand_in == wake.at else it for it in asks_of(record))
    return Outcome(with_asks(record, *asks).evolve(wake=wake.evolve(at=limit)), words(NOT_OPENED))


def _news(record: Record, ctx: Context) -> tuple[datetime, Ask] | None:
    """The earliest request to have been answered, or to have ended, without this item knowing."""
    news = []
    for made in asks_of(record):
        if made.request is None:
            continue
        answer, item = ctx.fact(ANSWER, made.request), ctx.fact(ITEM, made.request)
        if answer and answer != made.answer:
            news.append((answer.at, made))
        elif item.status != "open":
            news.append((item.closed_at or ctx.now, made))
    return min(news, key=lambda each: each[0], default=None)


def news_comes(record: Record, ctx: Context) -> datetime | None:
    news = _news(record, ctx)
    return news[0] if news else None


def news_came(record: Record, event: Due, ctx: Context) -> Outcome:
    news = _news(record, ctx)
    assert news and news[1].request
    made, request = news[1], news[1].request
    answer = ctx.fact(ANSWER, request)
    if answer and answer != made.answer:
        changed = _replaced(record, made, made.evolve(answer=answer, use=None))
        why = answered(made.code, answer)
    else:
        changed, why = _replaced(record, made), _ending(made, request, ctx)
    if request in record.waits_on or (made.answer and answer != made.answer and _is_woken(record)):
        return fire(changed, event, ctx, why)
    return Outcome(changed, words(why))


def _is_woken(record: Record) -> bool:
    """An owner who was woken with an answer, and has not acted yet, must hear that it changed."""
    return isinstance(record.wake, Now)


def _ending(made: Ask, request: ItemRef, ctx: Context) -> Reason:
    how = "request-gone" if ctx.fact(ITEM, request).status == "missing" else "request-closed"
    code = how if made.answer else f"{how}-unanswered"
    return because(code, request=made.code, item=request.seen_from(ctx.repo))


def keep_track(record: Record, _: Observed, ctx: Context) -> Outcome:
    """A rebuilt card has lost its requests' numbers, and a renamed repository changes them."""
    for made in asks_of(record):
        if made.restored and ctx.mode == "live":
            sought = _replaced(record, made, made.evolve(restored=False))
            return Outcome(sought, effects=(_job(FIND_REQUEST, made),))
        if made.request and (ref := ctx.fact(ITEM, made.request).ref) != made.request:
            return Outcome(_replaced(record, made, made.evolve(request=ref)))
    return Outcome(record)


def _replaced(record: Record, old: Ask, *new: Ask) -> Record:
    asks = (each for ask in asks_of(record) for each in (new if ask == old else [ask]))
    return with_asks(record, *asks)


def _name(request: ItemRef, ctx: Context) -> str:
    return as_code(request.seen_from(ctx.repo))


RULES = Rules(
    "asking",
    Phase.TURNS,
    commands=(Command("ask", "WHO QUESTION", "Open a request, and wait for its answer.", ask),),
    reactions=((Relayed, request_opened), (Observed, keep_track)),
    deadlines=(
        Deadline("request-opening", opening_takes_too_long, not_opened),
        Deadline("request", news_comes, news_came),
    ),
)
