"""GitHub's "blocked by" keeps a task from being claimed, whatever its wake."""

from datetime import datetime

from contracts.claims.model import BLOCKING, Blocking
from contracts.record import Record
from contracts.workflow.actors import AGENTS, OPERATOR
from contracts.workflow.events import Due, Observed
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Now
from handlers.claims.leases import until_claimed
from handlers.claims.state import unready, work_of
from handlers.core.context import Context
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import original_of
from handlers.core.wording import words


def read_blockers(record: Record, event: Observed, ctx: Context) -> Outcome:
    """The record keeps them, so that a picker sees them and their closing brings the App back."""
    # Today's blockers say nothing of the claims that a rebuilt card goes through again.
    on_offer = not (ctx.subject.is_pull or unready(record) or ctx.mode == "restoring")
    blocking, work = ctx.fact(BLOCKING) if on_offer else Blocking(), work_of(record)
    items = (original_of(item, ctx) for item in blocking.items)
    blockers = tuple(sorted({item.ref for item in items if item.status == "open"}))
    # Another reader's token may hide more than the App's, or less, and only the App grants claims.
    is_hidden = bool(work.hidden_since) if ctx.mode == "watching" else blocking.hidden
    since = (work.hidden_since or event.at) if on_offer and is_hidden else None
    found = work.evolve(blockers=blockers, private_blockers=blocking.private, hidden_since=since)
    if found == work:
        return Outcome(record)
    record = record.evolve(work=found)
    if work_of(record).blocked:
        return Outcome(record, words(work_of(record).blockage(ctx.repo)))
    if record.awaits_claim:  # The lane was not idle while it was blocked.
        record = record.evolve(wake=until_claimed(event.at))
    return Outcome(record, words(because("unblocked")) if on_offer else "")


def wait_in_lane(record: Record, event: Observed, _: Context) -> Outcome:
    """Agents cannot be late for a task that they may not claim."""
    is_woken = isinstance(record.wake, Now) and record.standing in AGENTS
    if not (is_woken and work_of(record).blocked):
        return Outcome(record)
    return Outcome(record.evolve(wake=until_claimed(event.at)), "It waits for its blockers.")


def hidden_too_long(record: Record, ctx: Context) -> datetime | None:
    """The App will never see it close, so a person has to look."""
    since, wake = work_of(record).hidden_since, record.wake
    if not (since and wake and wake.kind == "claim"):
        return None
    return max(since, wake.since) + ctx.policy.durations.event_wake


def ask_about_hidden(record: Record, event: Due, ctx: Context) -> Outcome:
    return pass_turn(record, OPERATOR, because("blocker-hidden"), event.at, ctx)


RULES = Rules(
    "blockers",
    Phase.QUEUES,
    reactions=((Observed, read_blockers), (Observed, wait_in_lane)),
    deadlines=(Deadline("hidden-blocker", hidden_too_long, ask_about_hidden),),
)
