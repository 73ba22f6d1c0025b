"""Passing, taking, putting off and declining the turn."""

from datetime import datetime

from contracts.core.base import InputError
from contracts.core.text import one_line
from contracts.record import Record
from contracts.times.when import split_when
from contracts.workflow.actors import OPERATOR
from contracts.workflow.facts import LABELS
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Now
from handlers.core.actors import acts_for, known_owner, owner_named
from handlers.core.context import Context
from handlers.core.rule import Authority, Call, Command, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import describe, make_wake, read_wake, take_wake, wake_after
from handlers.core.wording import words

SNOOZES = 3


def name_next(record: Record, call: Call, ctx: Context) -> Outcome:
    who, rest = call.split()
    if not who:
        raise InputError("Name who acts next.")
    when, action = take_wake(call.event.line, rest, call.at, ctx)
    owner = known_owner(who, call.actor, ctx)
    wake = read_wake("now" if when is None else when, call.at, ctx, call.actor.name)
    why = because("passed", to=owner, when=describe(wake, ctx.repo, ctx.policy))
    willing = no_longer_declined(record, owner)
    return pass_turn(willing, owner, why, call.at, ctx, wake=wake, action=one_line(action))


def own(record: Record, call: Call, ctx: Context) -> Outcome:
    if not call.text:
        raise InputError("Say what you will do next.")
    wake = wake_after(call.at, ctx.policy.durations.own)
    owner, action = call.actor.name, one_line(call.text)
    taken = put_off(no_longer_declined(record, owner), call.at)
    why = because("taken", action=action)
    return pass_turn(taken, owner, why, call.at, ctx, wake=wake, action=action)


def park(record: Record, call: Call, ctx: Context) -> Outcome:
    text, zone = call.event.line.wake_and_note(), ctx.policy.zone_of(call.actor.name)
    when, note = split_when(text, written_at=call.at, zone=zone, repo=ctx.repo)
    wake = make_wake(when, call.at, ctx)
    if isinstance(wake, Now):
        raise InputError("`now` is no wait. Name a time or an event, such as `2d` or `reply`.")
    owner, action = record.owner or call.actor.name, one_line(note) or record.action
    why = because("parked", when=describe(wake, ctx.repo, ctx.policy))
    return pass_turn(put_off(record, call.at), owner, why, call.at, ctx, wake=wake, action=action)


def decline(record: Record, call: Call, ctx: Context) -> Outcome:
    if not call.text:
        raise InputError("Say why, so that the next owner knows.")
    why = because("declined", by=call.actor.name, text=one_line(call.text))
    if record.owner and not acts_for(call.actor, record.owner, ctx):
        return Outcome(_declined_by(record, call.actor.name), words(why))
    declined = _declined_by(record, call.actor.name, record.owner or call.actor.name)
    owner = _fallback(declined.declined, ctx)
    return pass_turn(put_off(declined, call.at), owner, why, call.at, ctx, action="")


def _fallback(declined: tuple[str, ...], ctx: Context) -> str:
    route = ctx.policy.route_for(ctx.fact(LABELS))
    if route and (owner := owner_named(route.next, ctx)) not in declined:
        return owner
    operators = ctx.policy.operators
    if OPERATOR in declined or (operators and set(operators) <= set(declined)):
        raise InputError("Nobody is left to fall back on. Use `/next WHO` or `/close REASON`.")
    return OPERATOR


def no_longer_declined(record: Record, owner: str) -> Record:
    return record.evolve(declined=tuple(n for n in record.declined if n != owner))


def _declined_by(record: Record, *names: str) -> Record:
    return record.evolve(declined=tuple(dict.fromkeys((*record.declined, *names))))


def put_off(record: Record, at: datetime) -> Record:
    return record.evolve(dispositions=(*record.dispositions, at)[:SNOOZES])


RULES = Rules(
    "ownership",
    Phase.MOVES,
    commands=(
        Command(
            "next",
            "WHO [wake=WHEN]",
            "Pass the turn, now unless you give a wake.",
            name_next,
            Authority.OWNER,
            options=("wake",),
        ),
        Command("own", "NEXT ACTION", "Take the turn, and say what is next.", own, Authority.OWNER),
        Command(
            "park", "WHEN", "Wait for a time or an event.", park, Authority.OWNER, options=("wake",)
        ),
        Command(
            "not-mine",
            "REASON",
            "Hand it to the route's owner, or else to the operators.",
            decline,
            Authority.OWNER,
        ),
    ),
)
