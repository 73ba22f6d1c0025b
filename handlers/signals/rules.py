"""What monitors report: an issue starts with an owner and a wake, and ends with its signals."""

from contracts.core.text import as_code
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.signals.model import TOPIC, Note, Signal
from contracts.workflow.actors import OPERATOR
from contracts.workflow.events import Event, Relayed, is_command
from contracts.workflow.labels import Family, Kind, Label, State
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import Now, Wake
from handlers.core.actors import owner_named
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import DeadWake, read_wake, wake_now

_TYPE = Label(Family.TYPE, Kind.SIGNAL)


def first_labels(policy: Policy) -> list[Label]:
    """The issue is born with these, so that it never exists without an owner and a wake."""
    wake = Label(Family.WAKE, policy.signals.wake)
    return [_TYPE, Label(Family.STATE, State.READY), Label(Family.NEXT, _owner(policy)), wake]


def _owner(policy: Policy) -> str:
    route = policy.route_for([_TYPE.name(policy.labels)])
    return policy.signals.next or (route.next if route else OPERATOR)


def take_signal(record: Record, event: Relayed, ctx: Context) -> Outcome:
    if event.topic != TOPIC:
        return Outcome(record)
    note = Note.model_validate(event.data)
    signal = record.signal or Signal(source=note.source)
    if note.fired:
        signal = signal.evolve(count=signal.count + len(note.fired), resolved_at=None)
        return _fire(record.evolve(signal=signal), note, event, ctx)
    if note.all_resolved and not record.terminal:
        return _resolve(record, signal.evolve(resolved_at=event.at))
    return Outcome(record)


def _fire(record: Record, note: Note, event: Relayed, ctx: Context) -> Outcome:
    """A signal that joined just as the issue ended was acknowledged, so it brings that back."""
    if not (note.opens or record.terminal):
        return Outcome(record, f"{len(note.fired)} more from {as_code(note.source)} joined.")
    why, action = because("signalled", source=note.source), because("to-look-into-signal")
    started = record.evolve(enrolled=True, kind=Kind.SIGNAL, state=State.READY)
    owner, wake = record.owner or owner_named(_owner(ctx.policy), ctx), _first_wake(event, ctx, why)
    return pass_turn(started, owner, why, event.at, ctx, wake=wake, action=action)


def _first_wake(event: Relayed, ctx: Context, why: Reason) -> Wake:
    try:
        wake = read_wake(ctx.policy.signals.wake, event.at, ctx)
    except DeadWake as error:
        dead = because("signal-wake-dead", error.reason)
        return wake_now(event.at, ctx, why.evolve(also=(dead,)))
    return wake.evolve(why=why) if isinstance(wake, Now) else wake


def _resolve(record: Record, signal: Signal) -> Outcome:
    record, said = record.evolve(signal=signal), f"{as_code(signal.source)} reports it resolved"
    if signal.taken or record.state not in (State.BACKLOG, State.READY):
        return Outcome(record, f"{said}. It stays open, since someone has taken it on.")
    return Outcome(record.evolve(state=State.DONE), f"{said}, and nobody had claimed it.")


def mark_taken(before: Record, after: Record, event: Event, _: Context) -> Outcome | None:
    """`/own` marks a signal as taken, until the turn passes to someone else."""
    if after.signal is None:
        return None
    owns = is_command(event, "own") and after.wake != before.wake
    taken = owns or (after.signal.taken and after.owner == before.owner)
    return Outcome(after.evolve(signal=after.signal.evolve(taken=taken)))


RULES = Rules(
    "signals", Phase.TURNS, reactions=((Relayed, take_signal),), consequences=(mark_taken,)
)
