"""A comment becomes its commands, or else talk. It is parsed only if its writer has a say."""

import re
from datetime import timedelta
from typing import Any

from contracts.core.markdown import document_of
from contracts.record import Record
from contracts.requests.answer_parser import (
    answering_words,
    may_answer,
    may_name_a_request,
    sounds_like_an_answer,
)
from contracts.requests.assent import takes_yes_or_no
from contracts.requests.deferrals import deferring_words
from contracts.snapshot import Snapshot
from contracts.workflow.actors import OPERATOR, Actor
from contracts.workflow.command_parser import (
    APP,
    has_exact_command,
    possible_commands,
    read_commands,
)
from contracts.workflow.commands import MAX_COMMANDS, CommandLine
from contracts.workflow.events import Commanded, Commented, Event, Talked
from contracts.workflow.labels import Kind
from contracts.workflow.near_misses import may_miss, near_miss
from handlers.core.actors import actor_of, acts_for, can_write, owner_named, standing_of
from handlers.core.context import Context
from handlers.fold.commands import command_table, may_command
from handlers.fold.corrections import is_correction
from handlers.fold.fold import Fold
from handlers.requests.state import question_of

FRESH_FOR = timedelta(hours=1)


def read_comment(event: Commented, fold: Fold, snapshot: Snapshot) -> list[Event]:
    """After a `MissingFact` it can be read again. Commands older than the App are talk."""
    if snapshot.installed_at is None or event.at < snapshot.installed_at:
        return [] if is_correction(event) else [_talk(event)]
    fold.pass_deadlines(event.at)
    loosely, app = _is_news(event, fold, snapshot), snapshot.app_slug or APP
    commands = _commands(event, fold, app, loosely=loosely)
    if is_correction(event):
        return [it.evolve(fault="corrected") for it in commands if loosely]
    if event.edited:  # It may not be its author's.
        return [*commands] or [_talk(event)]
    slips = _near_miss(event, fold, app) if loosely else []
    if commands:
        return [*commands, *slips]
    if slips:
        return [_talk(event), *slips]
    return _answer(event, fold, snapshot, loosely=loosely)


def _is_news(event: Commented, fold: Fold, snapshot: Snapshot) -> bool:
    """Older rules passed over loose spellings and left no trace. Those are not taken up now."""
    if fold.ctx.now - event.at <= FRESH_FOR:
        return True
    if fold.ctx.mode == "restoring":
        return event.id not in snapshot.timeline.awaiting_reaction
    ledger = snapshot.stored.ledger
    return any(entry.rules > 1 and entry.recorded_at <= event.at for entry in ledger)


def _answer(event: Commented, fold: Fold, snapshot: Snapshot, *, loosely: bool) -> list[Event]:
    if not (may_answer(event.body) and _is_heard(event, fold.record, fold.ctx)):
        return [_talk(event, _deferring_words(event, fold))]
    if document_of(event.body).too_complex and answering_words(event.body.partition("\n")[0]):
        return [_command(event, 1, CommandLine(name="answer"), "too-complex")]
    question = question_of(fold.record)
    # Once there is an answer, an `OK` is conversation.
    awaited = loosely and not (question and (question.answer or question.asked_back))
    is_closed = takes_yes_or_no((question and question.text) or snapshot.title)
    said = answering_words(event.body, loosely=awaited and is_closed)
    if said := said or _deferring_words(event, fold):
        return [_talk(event, said)]
    if awaited and _is_the_person_asked(event, fold) and sounds_like_an_answer(event.body):
        return [_talk(event), _command(event, 1, CommandLine(name="answer"), "doubtful")]
    return [_talk(event)]


def _is_the_person_asked(event: Commented, fold: Fold) -> bool:
    record, actor = fold.record, actor_of(event, fold.ctx)
    if record.kind != Kind.REQUEST or record.terminal or not actor or actor.kind != "person":
        return False
    return _is_asked(actor, record, fold.ctx)


def _near_miss(event: Commented, fold: Fold, app: str) -> list[Event]:
    """A bot's slip gets no reply: two bots could answer each other for ever."""
    known, prefix = command_table(), fold.ctx.policy.commands.prefix
    may_be_misplaced = any(name in known for name in possible_commands(event.body, prefix, app))
    if not (may_be_misplaced or may_miss(event.body, known, prefix, app)):
        return []
    actor = actor_of(event, fold.ctx)
    if actor is None or actor.kind == "bot" or not _has_authority(event, fold):
        return []
    miss = near_miss(event.body, known, prefix, app)
    return [_command(event, 0, miss.likely, miss.fault)] if miss else []


def _deferring_words(event: Commented, fold: Fold) -> str:
    """What the one who is asked typed, if that is a "later" or a question in return."""
    question = question_of(fold.record)
    if question is None or question.answer or not _is_heard(event, fold.record, fold.ctx):
        return ""
    said = deferring_words(event.body, question.code)
    return "" if _is_for_a_colleague(said, question.asker, fold.ctx) else said


def _is_for_a_colleague(said: str, asker: str, ctx: Context) -> bool:
    """As in "@qa what do you think?", which the asker cannot answer."""
    if not (mention := re.match(r"@([\w/-]+)", said.lower())):
        return False
    name = owner_named(mention[1], ctx)
    is_asker = asker in (name, *ctx.policy.agents_on(mention[1]))
    return not is_asker and standing_of(name, ctx) in ("person", "team")


def _commands(event: Commented, fold: Fold, app: str, *, loosely: bool) -> list[Commanded]:
    known, prefix = command_table(), fold.ctx.policy.commands.prefix
    first = next((it for it in possible_commands(event.body, prefix, app) if it in known), None)
    if first is None or not (loosely or has_exact_command(event.body, known, prefix)):
        return []
    if not _has_authority(event, fold):
        return []
    if document_of(event.body).too_complex:
        return [_command(event, 1, CommandLine(name=first), "too-complex")]
    found = read_commands(event.body, prefix, app)
    lines = [line for line in found if line.name in known]
    fault = "edited" if event.edited else "too-many" if len(found) > MAX_COMMANDS else None
    if fault == "too-many" and not lines:  # The known ones lie past the limit.
        lines = [CommandLine(name=first)]
    numbered = enumerate(lines[:1] if fault else lines, start=1)
    return [_command(event, number, line, fault) for number, line in numbered]


def _has_authority(event: Commented, fold: Fold) -> bool:
    if (actor := actor_of(event, fold.ctx)) is None:
        return False
    if may_command(fold.record, actor, fold.ctx):
        return True
    fold.observe(event.at)  # An assignment or a route may have made it the owner.
    return may_command(fold.record, actor, fold.ctx)


def _is_heard(event: Commented, record: Record, ctx: Context) -> bool:
    """Whether a yes or a no of its writer's could answer this request, or another by its code."""
    if (actor := actor_of(event, ctx)) is None:
        return False
    if record.kind == Kind.REQUEST and _is_asked(actor, record, ctx):
        return True
    return record.enrolled and may_name_a_request(event.body) and can_write(actor, ctx)


def _is_asked(actor: Actor, record: Record, ctx: Context) -> bool:
    question = question_of(record)
    asked = question.asked if question else record.owner or OPERATOR
    return actor.kind == "undeclared" or acts_for(actor, asked, ctx)


def _origin(event: Commented) -> dict[str, Any]:
    return {"at": event.at, "account": event.account, "url": event.url}


def _talk(event: Commented, said: str = "") -> Talked:
    return Talked(kind="talk", id=event.id, said=said, **_origin(event))


def _command(event: Commented, number: int, line: CommandLine, fault: str | None) -> Commanded:
    command = {"kind": "command", "id": f"{event.id}/{number}", "comment": event.id}
    return Commanded.model_validate(_origin(event) | command | {"line": line, "fault": fault})
