"""Running one command: who may, whether it fits the item, and the answer."""

from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.policy.model import POLICY_PATH
from contracts.record import Record
from contracts.runs.lines import COMMAND as RUNNER
from contracts.workflow.actors import Actor
from contracts.workflow.commands import MAX_COMMANDS, MAX_TEXT
from contracts.workflow.effects import React
from contracts.workflow.events import Commanded
from contracts.workflow.labels import STATES
from contracts.workflow.tidying import tidied
from handlers.core.actors import actor_of, acts_for, can_write, check_as_name
from handlers.core.addressees import ANYONE, approval_for, may_approve_by_comment
from handlers.core.context import Context
from handlers.core.room import require_room
from handlers.core.rule import Authority, Call, Command, Outcome, reply
from handlers.fold.as_names import with_as_name
from handlers.fold.rulebook import RULEBOOK, Rulebook
from handlers.fold.slips import SLIPS, advice_on
from handlers.runs.commands import is_from_a_run

_FAULTS = {
    "edited": "The comment was edited before it was read. Post the command in a new comment.",
    "too-many": f"A comment can hold {MAX_COMMANDS} commands, so none of these was run.",
    "too-complex": "The comment is too long or too deeply nested to read, so nothing in it was "
    "run. Post the command in a shorter one.",
}


def run_command(
    record: Record, event: Commanded, ctx: Context, rulebook: Rulebook
) -> Outcome | None:
    """None is silence: the command is unknown, or the account has no authority."""
    outcome = _run(record, event, ctx, rulebook)
    replies = outcome and any(effect.kind == "reply" for effect in outcome.effects)
    actor = actor_of(event, ctx) if replies and ctx.policy.actors else None
    if not (outcome and actor and actor.shared):
        return outcome
    as_name = ANYONE if actor.kind == "undeclared" else actor.name
    effects = (
        it.evolve(text=with_as_name(it.text, as_name)) if it.kind == "reply" else it
        for it in outcome.effects
    )
    return outcome._replace(effects=tuple(effects))


def _run(record: Record, event: Commanded, ctx: Context, rulebook: Rulebook) -> Outcome | None:
    command = HELP if event.line.name == HELP.name else rulebook.commands.get(event.line.name)
    actor = actor_of(event, ctx)
    if command is None or actor is None:
        return _ignore(record, event, "There is no such command.")
    if actor.kind == "bot":
        return _tell_bot(record, event, actor)
    if not _authorised(command, record, actor, ctx):
        why = f"{as_code(actor.name)} has no write access, which `/{command.name}` needs."
        return _ignore(record, event, why)
    if (line := tidied(event.line, command.arguments, command.options)) is not event.line:
        event = event.evolve(line=line)
    if event.fault in SLIPS:
        advice = advice_on(event)
        said = reply(event, f"[This]({event.url}) {advice}")
        return Outcome(record.evolve(enrolled=True), f"It {advice}", (said,), refused=True)
    if record.contest or not record.enrolled:
        record = record.evolve(enrolled=True, contest=None)
    try:
        return _execute(command, record, Call(event, actor), ctx, rulebook)
    except InputError as refusal:
        if command.name == RUNNER and "session" in event.line.options:
            # The runner reads the card, and a reply would only mail those who watch the item.
            return Outcome(record, f"{refusal}", refused=True)
        form = f"Use: `{command.usage}`" if " " in command.usage else ""
        return _refuse(record, event, f"{refusal}", form)


def _execute(
    command: Command, record: Record, call: Call, ctx: Context, rulebook: Rulebook
) -> Outcome:
    event = call.event
    _check_form(command, event)
    check_as_name(event, call.actor, ctx)
    if obstacle := _why_not_here(command, record, ctx):
        raise InputError(obstacle)
    for guard in rulebook.guards:
        guard(record, call, ctx)
    outcome = command.run(record, call, ctx)
    require_room(record, outcome.record)
    # A vouched comment is the App's own. A run reads the card, and a 👍 would cost a request.
    if event.vouched or is_from_a_run(outcome.record, call):
        return outcome
    return outcome.then(Outcome(outcome.record, effects=(React(kind="react", id=event.comment),)))


def command_table(rulebook: Rulebook = RULEBOOK) -> dict[str, Command]:
    return rulebook.commands | {HELP.name: HELP}


def may_command(record: Record, actor: Actor, ctx: Context) -> bool:
    """Whether any command of this actor's would get an answer here."""
    if actor.kind == "bot":
        return actor.account not in record.told_bots
    return _authorised(HELP, record, actor, ctx)


def _authorised(command: Command, record: Record, actor: Actor, ctx: Context) -> bool:
    if actor.vouched and command.name == "answer":
        return True  # It admits only the one asked, who may correct an answer after their turn.
    as_owner = command.authority is Authority.OWNER and acts_for(actor, record.owner, ctx)
    return as_owner or can_write(actor, ctx)


def _check_form(command: Command, event: Commanded) -> None:
    if event.fault and not (event.fault == "edited" and command.survives_edits):
        raise InputError(_FAULTS[event.fault])
    if event.line.too_long:
        raise InputError(f"A command can hold {MAX_TEXT} characters. Put the rest below it.")
    for option in event.line.options:
        if option not in ("as", "session", *command.options):
            raise InputError(f"It takes no `{option}=`.")


def _why_not_here(command: Command, record: Record, ctx: Context) -> str | None:
    if command.on and (command.on == "pull requests") != ctx.subject.is_pull:
        return f"It works only on {command.on}."
    if record.state in command.states:
        return None
    if record.terminal:
        return f"This item is {record.state}. Reopen it first."
    states = " or ".join(sorted(command.states))
    return f"This item is in {record.state}, and the command needs {states}."


def _refuse(record: Record, event: Commanded, reason: str, advice: str) -> Outcome:
    text = f"[`/{event.line.name}`]({event.url}) was refused. {reason}\n\n{advice}".rstrip()
    return Outcome(record, reason, (reply(event, text),), refused=True)


def _ignore(record: Record, event: Commanded, reason: str) -> Outcome | None:
    """Whoever sent a command from outside GitHub is waiting for an answer."""
    return _refuse(record, event, reason, "") if event.vouched else None


def _tell_bot(record: Record, event: Commanded, bot: Actor) -> Outcome | None:
    if bot.account in record.told_bots:
        return None
    entry = f'actors:\n  {bot.account.removesuffix("[bot]")}: {{accounts: ["{bot.account}"]}}'
    return _refuse(
        record.evolve(enrolled=True, told_bots=(*record.told_bots, bot.account)),
        event,
        f"{as_code(bot.account)} has no authority until the policy lists it.",
        f"Add this to `{POLICY_PATH}`:\n\n```yaml\n{entry}\n```",
    )


def _help(record: Record, call: Call, ctx: Context) -> Outcome:
    rows = [
        f"- `{command.usage}`: {_summary(command, record, call.actor, ctx)}"
        for command in command_table().values()
        if _authorised(command, record, call.actor, ctx)
        and command.offered(record)
        and not _why_not_here(command, record, ctx)
    ]
    text = "\n".join([f"This item is in {record.state}. You can post:\n", *rows])
    return Outcome(record, "Listed the commands.", (reply(call.event, text),))


def _summary(command: Command, record: Record, actor: Actor, ctx: Context) -> str:
    if command.name == "approve" and actor.kind == "person" and record.review:
        case = actor.name, ctx.subject, record.review, ctx.policy
        if not may_approve_by_comment(*case):
            return f"Refused from this account. {approval_for(*case)}"
    return command.summary


HELP = Command(
    "help", "", "List what can be done on this item now.", _help, Authority.OWNER, STATES
)
