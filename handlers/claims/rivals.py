"""A claim is its holder's: people may move a claimed task, and other agents may not."""

from contracts.claims.model import Claim
from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.record import Record
from contracts.workflow.actors import Actor
from contracts.workflow.effects import Say
from contracts.workflow.events import Assigned, Closed, Event, LabelChanged, StatusMoved
from handlers.claims.state import claim_on, holder_of
from handlers.core.actors import actor_of, is_operator
from handlers.core.context import Context
from handlers.core.rule import Call, Outcome, Phase, Rules
from handlers.workflow.endings import closed_by_a_change

_HARMLESS = ("help", "finding", "evidence", "accept", "claim", "renew", "handoff", "runner")
"""These leave the claim alone, or refuse a rival themselves. Any other command is refused."""


def refuse_rivals(record: Record, call: Call, ctx: Context) -> None:
    held = claim_on(record)
    if held and _is_rival(call.actor, held, ctx) and not _is_allowed(call, ctx):
        raise InputError(_refusal(held, ctx))


def _is_allowed(call: Call, ctx: Context) -> bool:
    match call.event.line.name:
        case "park":
            return ctx.policy.actors[call.actor.name].role == "coordinator"
        case "research":
            return call.split()[0].rstrip(".!") == "done" or call.text.lower() == "withdrawn"
        case name:
            return name in _HARMLESS


def undo_rivals(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """GitHub cannot refuse a label or a close, so the record stays and the App puts them back."""
    held = claim_on(before)
    if held is None or not _is_by_hand(event, ctx) or _place(after) == _place(before):
        return None
    if (actor := actor_of(event, ctx)) is None or not _is_rival(actor, held, ctx):
        return None
    why = f"The move by {as_code(actor.name)} is undone. {_refusal(held, ctx)}"
    once = Say(kind="reply", id=f"reply:claim-{held.number}:{actor.name}", text=why)
    return Outcome(before.evolve(contest=after.contest), why, (once,), refused=True)


def _is_by_hand(event: Event, ctx: Context) -> bool:
    if isinstance(event, Closed):
        return not closed_by_a_change(event, ctx)
    return isinstance(event, LabelChanged | StatusMoved | Assigned)


def _place(record: Record) -> tuple[object, ...]:
    return record.kind, record.state, record.owner, record.wake, record.unassigned


def _is_rival(actor: Actor, held: Claim, ctx: Context) -> bool:
    """An act from a shared account passes if the holder or a person may be behind it."""
    if actor.kind == "undeclared":
        may_hold = held.actor in ctx.policy.agents_on(actor.account)
        return not (may_hold or is_operator(actor.account, ctx))
    return actor.kind == "agent" and actor.name != held.actor


def _refusal(held: Claim, ctx: Context) -> str:
    return f"{holder_of(held, ctx.policy)}. Only the holder or a person can move this task."


# Its consequence comes first, so that no other rule follows a move that does not stand.
RULES = Rules("rivals", Phase.STANDING, guards=(refuse_rivals,), consequences=(undo_rivals,))
