"""Passing, taking, putting off and declining the turn."""

from contracts.core.base import InputError
from contracts.core.text import as_code, one_line, plain
from contracts.record import Record
from contracts.times.when import split_when
from contracts.workflow.actors import OPERATOR
from contracts.workflow.facts import LABELS
from contracts.workflow.wakes import Now
from handlers.core.actors import acts_for, known_owner, owner_named
from handlers.core.context import Context
from handlers.core.rule import Authority, Call, Command, Outcome, Rules
from handlers.core.wakes import describe, make_wake, read_wake, take_wake, wake_after, wake_now

SNOOZES = 3


def pass_turn(record: Record, call: Call, ctx: Context) -> Outcome:
    who, rest = call.split()
    if not who:
        raise InputError("Name who acts next.")
    when, action = take_wake(call.event.line, rest, call.at, ctx)
    owner = known_owner(who, call.actor, ctx)
    wake = read_wake("now" if when is None else when, call.at, ctx)
    return Outcome(
        _given_to(record, owner).evolve(wake=wake, action=one_line(action)),
        f"Passed to {as_code(owner)}, who wakes {describe(wake, ctx.repo, ctx.policy)}.",
    )


def own(record: Record, call: Call, ctx: Context) -> Outcome:
    if not call.text:
        raise InputError("Say what you will do next.")
    wake = wake_after(call.at, ctx.policy.durations.own)
    taken = _given_to(record, call.actor.name).evolve(wake=wake, action=one_line(call.text))
    return Outcome(_put_off(taken, call), f"Took the turn: {plain(call.text)}")


def park(record: Record, call: Call, ctx: Context) -> Outcome:
    text = call.event.line.wake_and_note()
    when, note = split_when(text, written_at=call.at, zone=ctx.policy.zone, repo=ctx.repo)
    wake = make_wake(when, call.at, ctx)
    if isinstance(wake, Now):
        raise InputError("`now` is no wait. Name a time or an event, such as `2d` or `reply`.")
    parked = record.evolve(
        owner=record.owner or call.actor.name, wake=wake, action=one_line(note) or record.action
    )
    return Outcome(_put_off(parked, call), f"Parked; wakes {describe(wake, ctx.repo, ctx.policy)}.")


def decline(record: Record, call: Call, ctx: Context) -> Outcome:
    if not call.text:
        raise InputError("Say why, so that the next owner knows.")
    reason = f"Declined by {as_code(call.actor.name)}: {plain(call.text)}"
    if record.owner and not acts_for(call.actor, record.owner, ctx):
        return Outcome(_declined_by(record, call.actor.name), reason)
    declined = _declined_by(record, call.actor.name, record.owner or call.actor.name)
    owner = _fallback(declined.declined, ctx)
    passed = declined.evolve(owner=owner, wake=wake_now(call.at, ctx, reason), action="")
    return Outcome(_put_off(passed, call), reason)


def _fallback(declined: tuple[str, ...], ctx: Context) -> str:
    route = ctx.policy.route_for(ctx.fact(LABELS))
    if route and (owner := owner_named(route.next, ctx)) not in declined:
        return owner
    operators = ctx.policy.operators
    if OPERATOR in declined or (operators and set(operators) <= set(declined)):
        raise InputError("Nobody is left to fall back on. Use `/next WHO` or `/close REASON`.")
    return OPERATOR


def _given_to(record: Record, owner: str) -> Record:
    return record.evolve(owner=owner, declined=tuple(n for n in record.declined if n != owner))


def _declined_by(record: Record, *names: str) -> Record:
    return record.evolve(declined=tuple(dict.fromkeys((*record.declined, *names))))


def _put_off(record: Record, call: Call) -> Record:
    return record.evolve(dispositions=(*record.dispositions, call.at)[:SNOOZES])


RULES = Rules(
    commands=(
        Command(
            "next",
            "WHO [wake=WHEN]",
            "Pass the turn, now unless you give a wake.",
            pass_turn,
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
    )
)
