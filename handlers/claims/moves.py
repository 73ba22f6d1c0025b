"""What any other move means for a claim: a command, a label, the board, or closing the item."""

from contracts.claims.model import Claim
from contracts.record import Record
from contracts.workflow.actors import OPERATOR
from contracts.workflow.events import Event, is_command
from contracts.workflow.labels import Kind, State
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import Dead, OnEvent, Wake
from handlers.claims.leases import ended, renewed, until_claimed
from handlers.claims.state import claim_on, is_a_wait, with_work
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import wake_after, wake_now
from handlers.core.wording import words


def follow_claim(before: Record, after: Record, event: Event, ctx: Context) -> Outcome:
    if (held := claim_on(after)) is None:
        return Outcome(_without_lease(after))
    if after.terminal:
        why = because("claim-ended", actor=held.actor)
        return Outcome(ended(after, "closed", event.at), words(why))
    in_hand = after.state in (State.IN_PROGRESS, State.RESEARCH) and after.owner == held.actor
    if not in_hand or after.kind not in (Kind.TASK, Kind.SIGNAL):
        return _take_away(before, after, held, event, ctx)
    if is_command(event, "own") and after.wake != before.wake:
        after = after if after.state == State.RESEARCH else renewed(after, held, event.at, ctx)
    return _keep_lease(after, event, ctx)


def _without_lease(record: Record) -> Record:
    if record.wake is None or record.wake.kind != "lease":
        return record
    why = because("no-claim")
    return record.evolve(wake=Dead(kind="dead", since=record.wake.since, spelling="lease", why=why))


def _take_away(before: Record, after: Record, held: Claim, event: Event, ctx: Context) -> Outcome:
    """The handoff keeps whatever owner and wake the move named, and supplies the rest."""
    why = because("claim-ended", actor=held.actor)
    state = State.READY if after.state == State.IN_PROGRESS else after.state
    owner = after.owner
    if owner in (None, held.actor):
        owner = OPERATOR if state in (State.IN_REVIEW, State.ADOPTING) else held.lane
    wake = after.wake
    if wake is None or (wake == before.wake and not is_a_wait(wake)):
        wake = _wake_for(state, event, ctx, why)
    moved = ended(after, "moved", event.at).evolve(state=state)
    return pass_turn(moved, owner, why, event.at, ctx, wake=wake)


def _wake_for(state: State, event: Event, ctx: Context, why: Reason) -> Wake:
    if state == State.BACKLOG:
        return wake_after(event.at, ctx.policy.durations.backlog)
    return until_claimed(event.at) if state == State.READY else wake_now(event.at, ctx, why)


def _keep_lease(record: Record, event: Event, ctx: Context) -> Outcome:
    """A lease runs unless the item waits. A wake that has fired stays until the holder acts."""
    held, wake = claim_on(record), record.wake
    assert held is not None
    if record.state == State.RESEARCH or is_a_wait(wake):
        if wake is None or wake.kind == "lease":
            record = record.evolve(wake=wake_now(event.at, ctx, because("under-research")))
        if held.until is None:
            return Outcome(record)
        suspended = held.evolve(until=None, renewed_at=event.at)
        return Outcome(with_work(record, claim=suspended), "The lease is suspended.")
    if wake is None or wake.kind == "claim":
        wake = OnEvent(kind="lease", since=event.at)
    if held.until:
        return Outcome(record if wake is record.wake else record.evolve(wake=wake))
    return Outcome(renewed(record, held, event.at, ctx).evolve(wake=wake), "A fresh lease starts.")


RULES = Rules("moves", Phase.CLAIMS, consequences=(follow_claim,))
