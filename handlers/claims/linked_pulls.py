"""An issue follows the pull requests that were handed off, to their merge or to rework."""

from datetime import datetime

from contracts.claims.model import REJECTION, Rejection
from contracts.core.refs import ItemRef
from contracts.core.text import as_code
from contracts.record import Record
from contracts.workflow.events import Due, Event
from contracts.workflow.facts import ITEM, OtherItem
from contracts.workflow.labels import State
from contracts.workflow.reasons import because
from contracts.workflow.wakes import OnItems
from handlers.claims.leases import begin, renewed
from handlers.claims.state import claim_on, is_news, with_work, work_of
from handlers.core.context import Context
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.wakes import wake_now


def _merged(record: Record, ctx: Context) -> list[OtherItem]:
    pulls = (ctx.fact(ITEM, ref) for ref in work_of(record).pulls)
    merged = (pull for pull in pulls if pull.status == "merged")
    return sorted(merged, key=lambda pull: pull.closed_at or ctx.now)


def pull_merges(record: Record, ctx: Context) -> datetime | None:
    merged = _merged(record, ctx)
    return merged[0].closed_at or ctx.now if merged else None


def pull_merged(record: Record, event: Due, ctx: Context) -> Outcome:
    """Work that went into a side branch has yet to arrive, if that has a pull request open."""
    merged, work = _merged(record, ctx)[0], work_of(record)
    onward = (merged.onward,) if merged.onward and merged.onward not in work.pulls else ()
    left = (*(ref for ref in work.pulls if ref != merged.ref), *onward)
    carriers = tuple(ref for ref in (*work.carriers, *onward) if ref in left)
    record = with_work(record, pulls=left, carriers=carriers).moved(event.at)
    if not left:
        record = record.evolve(state=State.DONE)
    elif merged.ref in record.waits_on:
        record = record.evolve(wake=OnItems(kind="pr", since=event.at, items=left))
    said = f"{as_code(merged.ref.seen_from(ctx.repo))} was merged"
    if merged.onward:
        said += f" into the branch of {as_code(merged.onward.seen_from(ctx.repo))}, which is open"
    return Outcome(record, f"{said}.")


def _rejected(record: Record, ctx: Context) -> tuple[ItemRef, Rejection] | None:
    work = record.work
    if work is None or work.handoff is None or record.state != State.IN_REVIEW:
        return None
    found = ((ref, ctx.fact(REJECTION, ref)) for ref in work.pulls if ref not in work.carriers)
    return next(((ref, it) for ref, it in found if it and is_news(it, ref, work)), None)


def pull_rejected_at(record: Record, ctx: Context) -> datetime | None:
    rejected = _rejected(record, ctx)
    return rejected[1].at if rejected else None


def pull_rejected(record: Record, event: Due, ctx: Context) -> Outcome:
    """The lease runs from when the holder can know of it, which an outage delays."""
    rejected, last = _rejected(record, ctx), work_of(record).latest
    assert rejected and last
    name, rejection = rejected[0].seen_from(ctx.repo), rejected[1]
    record = with_work(record, reworked=rejection.id).evolve(action=because("to-rework", pull=name))
    record = begin(record, last.actor, last.lane, last.session, event.at, ctx)
    held = claim_on(record)
    assert held is not None
    said = f"{as_code(rejection.by)} rejected {as_code(name)}"
    told_at = wake_now(event.at, ctx).noticed_at
    return Outcome(
        renewed(record, held.evolve(replaced=last.replaced), told_at, ctx),
        f"{said}, so {as_code(last.actor)} has a fresh claim.",
    )


def stop_following(_: Record, after: Record, __: Event, ___: Context) -> Outcome | None:
    """Once the task has been put back or ended, an old pull request no longer speaks for it."""
    under_way = after.state in (State.IN_REVIEW, State.IN_PROGRESS, State.RESEARCH)
    if under_way or not (after.work and after.work.pulls):
        return None
    return Outcome(with_work(after, pulls=(), carriers=()))


RULES = Rules(
    "linked-pulls",
    Phase.QUEUES,
    deadlines=(
        Deadline("merge", pull_merges, pull_merged),
        Deadline("rework", pull_rejected_at, pull_rejected),
    ),
    consequences=(stop_following,),
)
