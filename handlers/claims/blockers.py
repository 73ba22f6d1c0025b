"""GitHub's "blocked by" keeps a task from being claimed, whatever its wake."""

from contracts.claims.model import BLOCKING, Blocking
from contracts.record import Record
from contracts.workflow.events import Observed
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Now
from handlers.claims.leases import until_claimed
from handlers.claims.state import unready, with_work, work_of
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.wakes import original_of
from handlers.core.wording import words


def read_blockers(record: Record, event: Observed, ctx: Context) -> Outcome:
    """The record keeps them, so that a picker sees them and their closing brings the App back."""
    # Today's blockers say nothing of the claims that a rebuilt card goes through again.
    on_offer = not (ctx.subject.is_pull or unready(record) or ctx.mode == "restoring")
    blocking, work = ctx.fact(BLOCKING) if on_offer else Blocking(), work_of(record)
    items = (original_of(item, ctx) for item in blocking.items)
    blockers = tuple(sorted({item.ref for item in items if item.status == "open"}))
    if (blockers, blocking.private) == (work.blockers, work.private_blockers):
        return Outcome(record)
    record = with_work(record, blockers=blockers, private_blockers=blocking.private)
    if work_of(record).blocked:
        return Outcome(record, words(work_of(record).blockage(ctx.repo)))
    if record.wake and record.wake.kind == "claim":  # The lane was not idle while it was blocked.
        record = record.evolve(wake=until_claimed(event.at))
    return Outcome(record, words(because("unblocked")) if on_offer else "")


def wait_in_lane(record: Record, event: Observed, _: Context) -> Outcome:
    """Agents cannot be late for a task that they may not claim."""
    is_woken = isinstance(record.wake, Now) and record.standing in ("agent", "lane")
    if not (is_woken and work_of(record).blocked):
        return Outcome(record)
    return Outcome(record.evolve(wake=until_claimed(event.at)), "It waits for its blockers.")


RULES = Rules(
    "blockers", Phase.QUEUES, reactions=((Observed, read_blockers), (Observed, wait_in_lane))
)
