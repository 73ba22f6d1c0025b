"""A parent waits for its sub-issues. One that is on offer to agents is blocked by them instead."""

from contracts.claims.model import BLOCKING, IS_PARENT
from contracts.core.refs import ItemRef
from contracts.record import Record
from contracts.workflow.actors import AGENTS
from contracts.workflow.events import Observed
from contracts.workflow.labels import Kind, State
from contracts.workflow.reasons import because
from contracts.workflow.wakes import At, Now, OnItems
from handlers.claims.state import claim_on, with_work, work_of
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.wakes import wake_now
from handlers.core.wording import words

_UNFINISHED = (State.BACKLOG, State.READY, State.IN_PROGRESS)


def follow_sub_issues(record: Record, event: Observed, ctx: Context) -> Outcome:
    """Only the first and the last move the wake, so `/next` and `/park` hold in between."""
    known = work_of(record).sub_issues
    if ctx.mode != "live" or not (record.enrolled and record.owner and record.kind == Kind.TASK):
        return Outcome(record)
    if not (known or (IS_PARENT.name in ctx.facts and ctx.fact(IS_PARENT))):
        return Outcome(record)
    if (found := ctx.fact(BLOCKING).sub_issues) == known:
        return Outcome(record)
    noted = with_work(record, sub_issues=found)
    if not _follows_them(record):
        return Outcome(noted)
    return _wait(noted, known, event) if found else _wake(noted, known, event, ctx)


def _follows_them(record: Record) -> bool:
    claim = claim_on(record)
    is_queued = record.state == State.READY and record.standing in AGENTS
    return record.state in _UNFINISHED and not (is_queued or (claim and claim.until))


def _wait(record: Record, known: tuple[ItemRef, ...], event: Observed) -> Outcome:
    wake, found = record.wake, work_of(record).sub_issues
    if isinstance(wake, OnItems) and wake.items == known:
        return Outcome(record.evolve(wake=wake.evolve(items=found)))
    if wake is None or (isinstance(wake, Now) and not known):
        waits = OnItems(kind="blockers", since=event.at, items=found)
        return Outcome(record.evolve(wake=waits), "It waits for its sub-issues.")
    return Outcome(record)


def _wake(record: Record, known: tuple[ItemRef, ...], event: Observed, ctx: Context) -> Outcome:
    """An owner who waits for something else is left to wait."""
    if not (record.wake is None or isinstance(record.wake, At) or record.waits_on == known):
        return Outcome(record)
    why = because("sub-issues-ended")
    return Outcome(record.evolve(wake=wake_now(event.at, ctx, why)), words(why))


RULES = Rules("sub-issues", Phase.QUEUES, reactions=((Observed, follow_sub_issues),))
