"""A task and its pull requests are one piece of work. These answer the facts about the others."""

from collections.abc import Iterable
from datetime import datetime
from functools import reduce

from contracts.core.refs import ItemRef
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.runs.model import Holds, Tally
from handlers.claims.state import work_of
from handlers.core.index import Index
from handlers.runs.state import paused_by, run_on, runs_of, together


def related(ref: ItemRef, closes: Iterable[ItemRef], index: Index) -> list[Summary]:
    """A task's open pull requests, or the open tasks that handed off this one or that it closes."""
    item, waiting = index.get(ref), filter(None, map(index.get, index.waiters(ref)))
    tasks = [task.ref for task in waiting if ref in work_of(task.record).pulls]
    pulls = work_of(item.record).pulls if item else ()
    refs = dict.fromkeys((*tasks, *closes, *pulls, *index.closers(ref)))
    found = filter(None, map(index.get, refs))
    # A public ledger must not name an item of another repository, which may be private.
    return [it for it in found if it.ref.repo == ref.repo and not it.closed_at and not it.ignored]


def holds_on(ref: ItemRef, others: Iterable[Summary], index: Index, now: datetime) -> Holds:
    return Holds(
        paused_by=paused_by(index, ref.repo),
        running=next((item.ref for item in others if run_on(item.record)), None),
        rests=index.rests(ref.repo, now),
    )


def tally_of(others: Iterable[Summary]) -> Tally:
    return reduce(together, (_with_reviews(item.record) for item in others), Tally())


def _with_reviews(record: Record) -> Tally:
    """A pull request with no run of its own notes nobody's acts, but it keeps its reviews."""
    tally, review = runs_of(record).tally, record.review
    if review is None:
        return tally
    times = [it.at for it in review.verdicts if it.voice in ("person", "attested")]
    return together(tally, Tally(person_at=max(times, default=None)))
