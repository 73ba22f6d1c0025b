"""An issue follows the pull requests that were handed off, to their merge or to rework."""

from datetime import datetime

from contracts.events import Due, Event
from contracts.facts import ITEM, OtherItem
from contracts.labels import State
from contracts.record import Record
from contracts.text import code
from contracts.wakes import OnItems
from handlers.claiming import with_work, work_of
from handlers.context import Context
from handlers.rule import Deadline, Outcome, Rules


def _merged(record: Record, ctx: Context) -> list[OtherItem]:
    pulls = (ctx.fact(ITEM, ref) for ref in (record.work.pulls if record.work else ()))
    merged = (pull for pull in pulls if pull.status == "merged")
    return sorted(merged, key=lambda pull: pull.closed_at or ctx.now)


def pull_merges(record: Record, ctx: Context) -> datetime | None:
    merged = _merged(record, ctx)
    return merged[0].closed_at or ctx.now if merged else None


def pull_merged(record: Record, event: Due, ctx: Context) -> Outcome:
    merged = _merged(record, ctx)[0].ref
    left = tuple(ref for ref in work_of(record).pulls if ref != merged)
    record = with_work(record, pulls=left).moved(event.at)
    if not left:
        record = record.evolve(state=State.DONE)
    elif merged in record.waits_on:
        record = record.evolve(wake=OnItems(kind="pr", since=event.at, items=left))
    return Outcome(record, f"{code(merged.seen_from(ctx.repo))} was merged.")


def stop_following(_: Record, after: Record, __: Event, ___: Context) -> Outcome:
    """Once the task has been put back or ended, an old pull request no longer speaks for it."""
    under_way = after.state in (State.IN_REVIEW, State.IN_PROGRESS, State.RESEARCH)
    if under_way or not (after.work and after.work.pulls):
        return Outcome(after)
    return Outcome(with_work(after, pulls=()))


RULES = Rules(
    deadlines=(Deadline("merge", pull_merges, pull_merged),), consequences=(stop_following,)
)
