"""An outsider answers with a plain comment, which returns the turn to whoever asked."""

import re

from contracts.core.text import as_code
from contracts.record import Record
from contracts.workflow.actors import OPERATOR, is_bot
from contracts.workflow.events import Closed, Commanded, Event, LabelChanged, Talked, is_command
from contracts.workflow.facts import ASSIGNEES
from contracts.workflow.labels import Kind, State
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import Now
from handlers.core.actors import actor_of, standing_of
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import pass_turn

_SILENCE = re.compile(
    r"\b(?:(?:no|without(?: an?)?|lack of) (?:further )?(?:respon|repl|answer|feedback|activity)"
    r"|never (?:responded|replied|answered)|heard? (?:nothing|back)|stale|inactiv|unrespons"
    r"|silen(?:t|ce)\b)",
    re.IGNORECASE,
)
_OF_A_COMMAND = re.compile(r"/\d+$")
"""A command that its writer may not give becomes talk, and the next in its comment must run."""


def outsider_answered(record: Record, event: Talked, ctx: Context) -> Outcome:
    if record.standing != "outsider" or event.account != record.owner or not _is_issue(record, ctx):
        return Outcome(record)
    if _OF_A_COMMAND.search(event.id) or not (record.returns_to or _owes_an_answer(record, ctx)):
        return Outcome(record)
    why = because("replied", by=record.owner)
    return pass_turn(record, record.returns_to or OPERATOR, why, event.at, ctx, action="")


def _owes_an_answer(record: Record, ctx: Context) -> bool:
    """With nobody on record as having asked: a woken reporter, who is not there to do the work."""
    is_reporter = record.owner == ctx.subject.author and record.owner not in ctx.fact(ASSIGNEES)
    return is_reporter and isinstance(record.wake, Now) and not record.dispositions


def note_who_asked(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    takes_it_on = is_command(event, "own", "park") and event.account == after.owner
    if after.owner == before.owner and not takes_it_on:
        return None
    asker = None if takes_it_on else _asker(before, after, event, ctx)
    return None if asker == after.returns_to else Outcome(after.evolve(returns_to=asker))


def _asker(before: Record, after: Record, event: Event, ctx: Context) -> str | None:
    if not (after.owner and isinstance(event, Commanded | LabelChanged) and _is_issue(after, ctx)):
        return None
    if standing_of(after.owner, ctx) != "outsider":
        return None
    if before.standing == "outsider" and event.account == before.owner:
        return before.returns_to
    actor = actor_of(event, ctx)
    return actor.name if actor and actor.kind in ("person", "agent") else before.owner or OPERATOR


def note_silence(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    if after.terminal == before.terminal:
        return None
    awaited = _silent_one(before, event, ctx) if _is_given_up(after, event) else None
    return None if awaited == after.awaited else Outcome(after.evolve(awaited=awaited))


def _silent_one(record: Record, event: Event, ctx: Context) -> str | None:
    """Whose answer it still lacked when someone else gave up on it."""
    if not (record.enrolled and _is_issue(record, ctx)):
        return None
    if record.standing == "outsider":
        silent = record.owner
    else:
        silent = ctx.subject.author if _is_for_silence(record, event, ctx) else None
    is_someone_else = silent and silent != event.account and not is_bot(silent)
    return silent if is_someone_else else None


def _is_given_up(record: Record, event: Event) -> bool:
    """GitHub's close button says "completed" by default, so only a typed "done" is believed."""
    if not record.terminal:
        return False
    if isinstance(event, Closed):
        return not (event.closer or event.commit or event.original)
    return event.account is not None and record.state != State.DONE


def _is_for_silence(record: Record, event: Event, ctx: Context) -> bool:
    if isinstance(event, Commanded) and _SILENCE.search(event.line.text):
        return True
    if isinstance(why := record.why_woken, Reason) and why.code == "no-reply":
        return True
    actor = actor_of(event, ctx)
    as_completed = isinstance(event, Closed) and event.planned
    by_a_stale_bot = actor is not None and actor.kind == "bot" and not as_completed
    return by_a_stale_bot or (record.wake is not None and record.wake.kind == "reply")


def answered_too_late(record: Record, event: Talked, ctx: Context) -> Outcome:
    """It stays closed: whoever closed it can best say whether the answer changes that."""
    if not (record.ending and record.awaited and event.account == record.awaited):
        return Outcome(record)
    news = f"{as_code(record.awaited)} has answered since this was closed."
    return Outcome(record.evolve(awaited=None), news)


def _is_issue(record: Record, ctx: Context) -> bool:
    """Pull requests and requests have turns of their own."""
    return not ctx.subject.is_pull and record.kind != Kind.REQUEST


RULES = Rules(
    "replies",
    Phase.TURNS,
    reactions=((Talked, outsider_answered), (Talked, answered_too_late)),
)
NOTES = Rules("askers", Phase.BOOKKEEPING, consequences=(note_who_asked, note_silence))
