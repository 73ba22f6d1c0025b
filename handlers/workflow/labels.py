"""Labels as input. The App does not fight a move made by label: it records it."""

from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.record import Contest, Record
from contracts.workflow.actors import is_bot
from contracts.workflow.events import LabelChanged
from contracts.workflow.labels import Family, Kind, Label, State, read_label
from contracts.workflow.wakes import At, Dead, OnEvent, OnItems, Wake, label_value
from handlers.core.actors import owner_named
from handlers.core.context import Context
from handlers.core.rule import Outcome, Rules
from handlers.core.wakes import read_wake


def follow_label(record: Record, event: LabelChanged, ctx: Context) -> Outcome:
    label = read_label(event.name, ctx.policy.labels)
    if label is None:
        return Outcome(record)
    if event.kind == "labeled":
        changed, verb = _with_label(record, label, event, ctx), "put on"
    else:
        changed, verb = _without_label(record, label, ctx), "taken off"
    changed = changed.evolve(contest=_contest(record.contest, event))
    return (
        Outcome(record) if changed == record else Outcome(changed, f"{as_code(event.name)} {verb}.")
    )


def _with_label(record: Record, label: Label, event: LabelChanged, ctx: Context) -> Record:
    match label.family:
        case Family.TYPE:
            return record.evolve(enrolled=True, kind=Kind(label.value))
        case Family.STATE:
            return record.evolve(enrolled=True, state=State(label.value))
        case Family.NEXT:
            owner = owner_named(label.value, ctx)
            action = record.action if owner == record.owner else ""
            return record.evolve(enrolled=True, owner=owner, action=action)
        case Family.WAKE if not _wears(record, label):
            return record.evolve(enrolled=True, wake=_wake(label.value, event, ctx))
    return record


def _without_label(record: Record, label: Label, ctx: Context) -> Record:
    match label.family:
        case Family.TYPE if label.value == record.kind:
            return record.evolve(kind=record.native_kind or Kind.TASK)
        case Family.STATE if label.value == record.state and not record.terminal:
            return record.evolve(state=State.BACKLOG)
        case Family.NEXT if owner_named(label.value, ctx) == record.owner:
            return record.evolve(owner=None, action="")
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
            raise InputError("The label names no time; only a command can set one.")
        wake = read_wake(spelling, event.at, ctx)
    except InputError as error:
        return Dead(kind="dead", since=event.at, spelling=spelling, why=str(error))
    return wake.evolve(spelling=spelling) if isinstance(wake, At) else wake


def _contest(contest: Contest | None, event: LabelChanged) -> Contest | None:
    """Count how often another bot has undone our labels, so that the two cannot loop."""
    if event.undoes and event.account:
        if contest is None or contest.account != event.account:
            return Contest(account=event.account, rounds=1, since=event.at)
        return contest if contest.conceded else contest.evolve(rounds=contest.rounds + 1)
    by_the_same_bot = contest and contest.account == event.account and is_bot(contest.account)
    return contest if by_the_same_bot else None


RULES = Rules(reactions=((LabelChanged, follow_label),))
