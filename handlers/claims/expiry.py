"""A lease lasts while its holder shows signs of life, and then the App writes the handoff."""

from datetime import datetime

from contracts.claims.model import LAST_PUSHES, MOST_EXPIRIES, Claim, PushesTo
from contracts.core.refs import ItemRef
from contracts.core.text import as_code
from contracts.record import Record
from contracts.runs.model import HOLDS
from contracts.workflow.actors import OPERATOR
from contracts.workflow.escalation import MAKER
from contracts.workflow.events import Due, Observed, Talked
from contracts.workflow.facts import LINKED_PULLS
from contracts.workflow.labels import State
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Now
from handlers.claims.leases import ended, released, renewed, until_claimed
from handlers.claims.silences import after_expiry, lane_after
from handlers.claims.state import claim_on, with_work, work_of
from handlers.core.actors import actor_of, owner_named
from handlers.core.context import Context
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.workflow.ownership import SNOOZES


def _is_holders(event: Talked, held: Claim, ctx: Context) -> bool:
    actor = actor_of(event, ctx)
    return actor is not None and actor.kind in ("person", "agent") and actor.name == held.actor


def holder_spoke(record: Record, event: Talked, ctx: Context) -> Outcome:
    held = claim_on(record)
    if not (held and held.until and _is_holders(event, held, ctx)):
        return Outcome(record)
    return Outcome(renewed(record, held, event.at, ctx))


def _pushed_for(actor: str, account: str, pull: ItemRef, ctx: Context) -> bool:
    """A push has no `as=`, so on a shared account it counts for whoever's pull request it is."""
    agent = ctx.policy.actors.get(actor)
    if account not in (agent.accounts if agent else (actor,)):
        return False
    is_shared = owner_named(account, ctx) != actor or (not agent and ctx.policy.agents_on(account))
    return not is_shared or ctx.fact(MAKER, pull) in (actor, None)


def _last_push(record: Record, held: Claim, until: datetime | None, ctx: Context) -> datetime:
    """When the holder last pushed to a pull request of this item, or else when it claimed."""
    linked = (pull.ref for pull in ctx.fact(LINKED_PULLS) if pull.open_at(held.since))
    pushes = (
        at
        for ref in dict.fromkeys((*linked, *work_of(record).pulls))
        for account, at in ctx.fact(LAST_PUSHES, PushesTo(ref, until)).items()
        if _pushed_for(held.actor, account, ref, ctx)
    )
    return max([held.since, *pushes])


def _after_push(record: Record, held: Claim, at: datetime, ctx: Context) -> Outcome:
    """A push undoes only the dispositions that came before it."""
    later = tuple(each for each in record.dispositions if each > at)
    record = record.evolve(moved_at=max(at, record.moved_at or at), dispositions=later)
    if held.until and at > held.renewed_at:
        record = renewed(record, held, at, ctx)
    return Outcome(record, f"{as_code(held.actor)} pushed on {ctx.moment(at)}.")


def holder_pushed(record: Record, _: Observed, ctx: Context) -> Outcome:
    """Pushes cost requests to read, so they are read only when the claim looks stalled."""
    held = claim_on(record)
    if held is None or not (isinstance(record.wake, Now) or len(record.dispositions) >= SNOOZES):
        return Outcome(record)
    at = _last_push(record, held, None, ctx)
    is_news = at > (record.moved_at or held.since)
    return _after_push(record, held, at, ctx) if is_news else Outcome(record)


def lease_ends(record: Record, _: Context) -> datetime | None:
    held = claim_on(record)
    return held.until if held else None


def _could_not_start(record: Record, held: Claim, at: datetime, ctx: Context) -> Outcome | None:
    """A claim that waits between two runs is not its holder's fault, if no run may start."""
    if record.runs is None or record.runs.current:
        return None
    holds = ctx.fact(HOLDS)
    if held.actor in holds.rests:
        return released(record, "Its holder rests until a usage limit resets.", at, ctx)
    if holds.paused_by or holds.running:
        kept = renewed(record, held, max(at, ctx.now), ctx).evolve(wake=record.wake)
        return Outcome(kept, "No run can start, so the lease goes on.")
    return None


def lease_ended(record: Record, event: Due, ctx: Context) -> Outcome:
    held = claim_on(record)
    assert held is not None
    if (pushed_at := _last_push(record, held, held.until, ctx)) > held.renewed_at:
        return _after_push(record, held, pushed_at, ctx)
    if excused := _could_not_start(record, held, event.at, ctx):
        return excused
    count = work_of(record).lapses + 1
    expired = with_work(ended(record, "expired", event.at), lapses=count).evolve(state=State.READY)
    why = because("lease-expired", actor=held.actor)
    if count < MOST_EXPIRIES:
        lane = held.lane
        if held.actor in ctx.policy.actors:
            lane = (lane == held.actor and lane_after(record, held.actor, ctx)) or lane
            expired = after_expiry(expired, held.actor, lane, event.at, ctx)
        return pass_turn(expired, lane, why, event.at, ctx, wake=until_claimed(event.at))
    why = why.evolve(also=(because("happened-again", count=count),))
    return pass_turn(expired, OPERATOR, why, event.at, ctx, action="")


RULES = Rules(
    "expiry",
    Phase.CLAIMS,
    reactions=((Talked, holder_spoke), (Observed, holder_pushed)),
    deadlines=(Deadline("lease", lease_ends, lease_ended),),
)
