"""Labels as input. The App does not fight a move made by label: it records it."""

from contracts.record import Contest, Record
from contracts.workflow.actors import is_bot
from contracts.workflow.events import LabelChanged
from contracts.workflow.labels import Family, Kind, Label, State, read_label
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import At, Dead, OnEvent, OnItems, Wake, label_value
from handlers.core.actors import owner_named
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import DeadWake, read_wake
from handlers.core.wording import words
from handlers.workflow.renames import name_today


def follow_label(record: Record, event: LabelChanged, ctx: Context) -> Outcome:
    label = read_label(event.name, ctx.policy.labels)
    if label is None:
        return Outcome(record)
    if event.kind == "labeled":
        changed = _with_label(record, label, event, ctx)
    else:
        changed = _without_label(record, label, event, ctx)
    changed = changed.evolve(contest=_contest(record.contest, event))
    return Outcome(record) if changed == record else Outcome(changed, words(_why(event)))


def _why(event: LabelChanged) -> Reason:
    return because("labelled" if event.kind == "labeled" else "unlabelled", label=event.name)


def _with_owner(record: Record, owner: str | None, event: LabelChanged, ctx: Context) -> Record:
    """The wake has a label of its own."""
    wake, action = record.wake, record.action if owner == record.owner else ""
    return pass_turn(record, owner, _why(event), event.at, ctx, wake=wake, action=action).record


def _with_label(record: Record, label: Label, event: LabelChanged, ctx: Context) -> Record:
    match label.family:
        case Family.TYPE:
            return record.evolve(enrolled=True, kind=Kind(label.value))
        case Family.STATE:
            return record.evolve(enrolled=True, state=State(label.value))
        case Family.NEXT:
            owner = owner_named(name_today(label.value, ctx), ctx)
            return _with_owner(record.evolve(enrolled=True), owner, event, ctx)
        case Family.WAKE if not _wears(record, label):
            return record.evolve(enrolled=True, wake=_wake(label.value, event, ctx))
    return record


def _without_label(record: Record, label: Label, event: LabelChanged, ctx: Context) -> Record:
    match label.family:
        case Family.TYPE if label.value == record.kind:
            return record.evolve(kind=record.native_kind or Kind.TASK)
        case Family.STATE if label.value == record.state and not record.terminal:
            return record.evolve(state=State.BACKLOG)
        case Family.NEXT if owner_named(label.value, ctx) == record.owner:
            return _with_owner(record, None, event, ctx)
        case Family.WAKE if _wears(record, label):
            return record.evolve(wake=None)
    return record


def _wears(record: Record, label: Label) -> bool:
    return record.wake is not None and label_value(record.wake) == label.value


def _wake(spelling: str, event: LabelChanged, ctx: Context) -> Wake:
    if spelling == "claim" or spelling == "lease":
        return OnEvent(kind=spelling, since=event.at)
    if spelling == "blockers" or spelling == "pr":
        # The link may follow the label, so an empty wait is reported and can still come alive.
        return OnItems(kind=spelling, since=event.at, items=(), linked=True)
    try:
        if spelling == "time":
            raise DeadWake(because("no-time"))
        wake = read_wake(spelling, event.at, ctx)
    except DeadWake as error:
        return Dead(kind="dead", since=event.at, spelling=spelling, why=error.reason)
    return wake.evolve(spelling=spelling) if isinstance(wake, At) else wake


def _contest(contest: Contest | None, event: LabelChanged) -> Contest | None:
    """Count how often another bot has undone our labels, so that the two cannot loop."""
    if event.undoes and event.account:
        if contest is None or contest.account != event.account:
            return Contest(account=event.account, rounds=1, since=event.at)
        return contest if contest.conceded else contest.evolve(rounds=contest.rounds + 1)
    by_the_same_bot = contest and contest.account == event.account and is_bot(contest.account)
    return contest if by_the_same_bot else None


RULES = Rules("labels", Phase.MOVES, reactions=((LabelChanged, follow_label),))
