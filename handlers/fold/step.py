"""One step of the fold. Webhooks, sweeps, audits and replays all come through here."""

from contracts.notifications.relays import unwrapped
from contracts.record import Record
from contracts.workflow.events import Commanded, Due, Event, Observed, Talked
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.fold.commands import run_command
from handlers.fold.rulebook import RULEBOOK, Rulebook
from handlers.workflow.renames import follow_renames


def step(record: Record, event: Event, ctx: Context, rulebook: Rulebook = RULEBOOK) -> Outcome:
    ctx.begin_step()
    event = unwrapped(event)  # For a ledger of format 1, which holds the relay itself.
    if isinstance(event, Observed) and (renamed := follow_renames(record, ctx)):
        return renamed  # Nothing has moved, so it has no consequences.
    outcome = _answer(record, event, ctx, rulebook)
    if outcome.record is not record:
        for consequence in rulebook.consequences:
            if followed := consequence(record, outcome.record, event, ctx):
                outcome = outcome.then(followed)
    return outcome


def _answer(record: Record, event: Event, ctx: Context, rulebook: Rulebook) -> Outcome:
    if isinstance(event, Due):
        return _pass_deadline(record, event, ctx, rulebook)
    if isinstance(event, Commanded):
        if (answered := run_command(record, event, ctx, rulebook)) is not None:
            return answered
        event = Talked(kind="talk", id=event.id, at=event.at, account=event.account, url=event.url)
    outcome = Outcome(record)
    for reaction in rulebook.reactions[type(event)]:
        outcome = outcome.then(reaction(outcome.record, event, ctx))
    return outcome


def _pass_deadline(record: Record, event: Due, ctx: Context, rulebook: Rulebook) -> Outcome:
    """Asking `when` again puts its facts in the ledger, and lets another policy disagree."""
    deadline = rulebook.deadlines.get(event.deadline)
    when = deadline.when(record, ctx) if deadline else None
    if deadline is None or when is None or when > event.at:
        return Outcome(record)
    return deadline.then(record, event, ctx)
