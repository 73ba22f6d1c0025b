"""A comment becomes its commands, or else talk. It is parsed only if its writer has a say."""

from typing import Any

from contracts.core.markdown import document_of
from contracts.record import Record
from contracts.requests.answer_parser import answering_words, may_answer, may_name_a_request
from contracts.requests.deferrals import deferring_words
from contracts.snapshot import Snapshot
from contracts.workflow.actors import OPERATOR, Actor
from contracts.workflow.command_parser import MAX_COMMANDS, possible_commands, read_commands
from contracts.workflow.commands import CommandLine
from contracts.workflow.events import Commanded, Commented, Event, Talked
from contracts.workflow.labels import Kind
from handlers.core.actors import actor_of, acts_for, can_write
from handlers.core.context import Context
from handlers.fold.commands import command_table, may_command
from handlers.fold.fold import Fold
from handlers.requests.state import question_of


def read_comment(event: Commented, fold: Fold, snapshot: Snapshot) -> list[Event]:
    """After a `MissingFact` it can be read again. Commands older than the App are talk."""
    if snapshot.installed_at is None or event.at < snapshot.installed_at:
        return [_talk(event)]
    fold.pass_deadlines(event.at)
    if commands := _commands(event, fold):
        return commands
    # An edited comment may not be its author's.
    if event.edited:
        return [_talk(event)]
    if not (may_answer(event.body) and _is_heard(event, fold.record, fold.ctx)):
        return [_talk(event, _deferring_words(event, fold))]
    if document_of(event.body).too_complex and answering_words(event.body.partition("\n")[0]):
        return [_command(event, 1, CommandLine(name="answer"), "too-complex")]
    return [_talk(event, answering_words(event.body) or _deferring_words(event, fold))]


def _deferring_words(event: Commented, fold: Fold) -> str:
    """What the one who is asked typed, if that is a "later" or a question in return."""
    question = question_of(fold.record)
    if question is None or question.answer or not _is_heard(event, fold.record, fold.ctx):
        return ""
    return deferring_words(event.body, question.code)


def _commands(event: Commented, fold: Fold) -> list[Event]:
    known, prefix = command_table(), fold.ctx.policy.commands.prefix
    first = next((name for name in possible_commands(event.body, prefix) if name in known), None)
    if first is None or not _has_authority(event, fold):
        return []
    if document_of(event.body).too_complex:
        return [_command(event, 1, CommandLine(name=first), "too-complex")]
    found = read_commands(event.body, prefix)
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
