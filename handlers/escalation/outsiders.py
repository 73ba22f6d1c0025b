"""An outsider's words must not set an agent to work. Such a turn goes to the operators."""

from contracts.record import Record
from contracts.workflow.actors import NO_WRITE_ACCESS, OPERATOR, is_bot
from contracts.workflow.escalation import UNVETTED
from contracts.workflow.events import Assigned, Event, LabelChanged, Observed
from contracts.workflow.facts import PERMISSION
from contracts.workflow.reasons import because
from handlers.claims.moves import follow_claim
from handlers.core.actors import owner_named
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import wake_now
from handlers.requests.state import new_answers

GHOST = "ghost"
"""What GitHub calls a deleted account."""


def is_outsider(account: str | None, ctx: Context) -> bool:
    """A bot is not one: it acts with the rights that the repository gave it."""
    if account is None:
        return True
    if is_bot(account) or account in ctx.policy.actors or ctx.policy.agents_on(account):
        return False
    if UNVETTED in ctx.facts and PERMISSION.question(account) not in ctx.facts:
        return False
    return ctx.fact(PERMISSION, account) in NO_WRITE_ACCESS


def _is_for_agents(name: str | None, ctx: Context) -> bool:
    return name is not None and ctx.policy.is_agent_or_lane(name)


def note_voucher(record: Record, event: LabelChanged | Assigned, ctx: Context) -> Outcome:
    """Routes apply later, and by then a label does not say who put it on."""
    if record.owner or ctx.subject.is_pull or not event.account or is_bot(event.account):
        return Outcome(record)
    if not (ctx.policy.actors and (name := _pointed_to(event, ctx))):
        return Outcome(record)
    if not _is_for_agents(owner_named(name, ctx), ctx):
        return Outcome(record)
    vouched = not is_outsider(event.account, ctx)
    return Outcome(
        record if vouched == _is_vouched(record, ctx) else record.evolve(vouched=vouched)
    )


def _pointed_to(event: LabelChanged | Assigned, ctx: Context) -> str | None:
    if isinstance(event, Assigned):
        return event.assignee if event.kind == "assigned" else None
    route = ctx.policy.route_for([event.name]) if event.kind == "labeled" else None
    return route.next if route and route.labels else None


def _is_vouched(record: Record, ctx: Context) -> bool:
    return not is_outsider(ctx.subject.author, ctx) if record.vouched is None else record.vouched


def _outsider_behind(before: Record, after: Record, event: Event, ctx: Context) -> str | None:
    if event.account:
        return event.account if is_outsider(event.account, ctx) else None
    is_routed = isinstance(event, Observed) and before.owner is None and not ctx.subject.is_pull
    if is_routed and not _is_vouched(after, ctx):
        return ctx.subject.author or GHOST
    answers = new_answers(before, after)
    return next((answer.by for answer in answers if is_outsider(answer.by, ctx)), None)


def keep_from_agents(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    if (after.owner, after.wake) == (before.owner, before.wake):
        return None
    if not _is_for_agents(after.owner, ctx):
        return None
    if (outsider := _outsider_behind(before, after, event, ctx)) is None:
        return None
    why = because("from-outsider", by=outsider, agent=after.owner)
    waits = after.wake is not None and after.wake.kind not in ("now", "claim", "lease")
    wake = after.wake if waits else wake_now(event.at, ctx, why)
    action = because("to-vet", agent=after.owner)
    passed = pass_turn(after, OPERATOR, why, event.at, ctx, wake=wake, action=action)
    return passed.then(follow_claim(after, passed.record, event, ctx))


RULES = Rules(
    "outsiders",
    Phase.OUTSIDERS,
    reactions=((LabelChanged, note_voucher), (Assigned, note_voucher)),
    consequences=(keep_from_agents,),
)
