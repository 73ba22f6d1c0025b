"""Each measure, over a period and over the one before it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from math import ceil
from statistics import median
from typing import TypeVar

from contracts.history.stats import Figure, Measure, Period, Share, Stats, Times
from contracts.ledger.model import Ledger
from contracts.policy.model import Policy
from handlers.history import samples
from handlers.history.interruptions import by_week, interruptions
from handlers.history.records import RecordHistory
from handlers.history.runs import run_totals
from handlers.history.samples import Interval, Trial
from handlers.history.sessions import untouched
from handlers.history.stall_intervals import StallInterval

SLICES = 6
"""Of each period, in a trend."""

Sample = TypeVar("Sample", Trial, Interval)
Gauge = Callable[[Period, datetime], Figure]
"""Measures what began in a period, as far as it was known at a time."""
Named = tuple[str, str | None, Gauge]


def stats(repo: str, ledgers: Iterable[Ledger], policy: Policy, period: Period) -> Stats:
    ledgers = list(ledgers)
    installed_at = max((it.installed_at for it in ledgers if it.installed_at), default=None)
    watched = [it for it in ledgers if not (it.is_report or policy.ignores(it.labels))]
    histories = [RecordHistory(it, installed_at) for it in watched if not it.unreadable]
    # Entries can be newer than the reader's clock, which was read before them.
    period = Period(
        period.start, max([period.end, *(past.versions[-1].start for past in histories)])
    )
    told = list(interruptions(ledgers, histories, policy))
    gauges = (*_gauges(histories, policy, period), *_grouped("acted-on", told, _share))
    measures = (_measure(*gauge, period) for gauge in gauges)
    return Stats(
        repo=repo,
        previous_since=period.before().start,
        since=period.start,
        until=period.end,
        items=len(histories),
        with_ledger=sum(bool(past.ledger.entries) for past in histories),
        inherited=sum(
            it.is_open_at(period.end) and it.is_inherited_at(period.end) for it in histories
        ),
        measures=[each for each in measures if each.group is None or _has_trials(each)],
        interruptions=by_week(told, policy, period),
        runs=run_totals(histories, period),
        doubts=[f"{it.subject.ref}: {doubt}" for it in watched for doubt in it.doubts],
    )


def _gauges(histories: list[RecordHistory], policy: Policy, period: Period) -> Iterator[Named]:
    def taken(sampler: Callable[[RecordHistory, Policy], Iterator[Sample]]) -> list[Sample]:
        return [sample for past in histories for sample in sampler(past, policy)]

    stalls = {past: past.stalls(policy, period.end) for past in histories}
    intervals = [interval for found in stalls.values() for interval in found]
    causes = [
        Interval(interval.start, interval.end, interval.finding.code) for interval in intervals
    ]
    owners = [
        Interval(interval.start, interval.end, interval.finding.owner) for interval in intervals
    ]
    yield "owned", None, partial(_owned, histories)
    yield "stalled", None, partial(_stalled, stalls)
    yield "time-stalled", None, partial(_times, causes)
    yield from _grouped("time-stalled-by-cause", causes, _times)
    yield from _grouped("time-stalled-by-owner", owners, _times)
    yield "wake-to-action", None, partial(_times, taken(samples.wakes))
    yield "approval-to-merge", None, partial(_times, taken(samples.approvals))
    yield "leases-expired", None, partial(_share, taken(samples.leases))
    yield "untouched", None, partial(_share, list(untouched(histories, policy, period.end)))
    yield "closes-without-evidence", None, partial(_share, taken(samples.bare_closes))
    yield "reopened", None, partial(_share, taken(samples.reopenings))
    yield "heavy", None, partial(_share, heavy := taken(samples.heavy_claims))
    yield from _grouped("heavy-by-lane", heavy, _share)
    yield from _grouped("evidence", taken(samples.stages), _share)


def _grouped(
    name: str, found: list[Sample], figure: Callable[[Sequence[Sample], Period, datetime], Figure]
) -> Iterator[Named]:
    groups: defaultdict[str | None, list[Sample]] = defaultdict(list)
    for sample in found:
        groups[sample.group].append(sample)
    return ((name, group, partial(figure, members)) for group, members in groups.items())


def _measure(name: str, group: str | None, gauge: Gauge, period: Period) -> Measure:
    slices = [(part, whole) for whole in (period.before(), period) for part in whole.split(SLICES)]
    return Measure(
        name=name,
        group=group,
        current=gauge(period, period.end),
        previous=gauge(period.before(), period.start),
        trend=[gauge(part, whole.end).level for part, whole in slices],
    )


def _has_trials(measure: Measure) -> bool:
    return measure.current.level is not None or measure.previous.level is not None


def _counts_at(past: RecordHistory, at: datetime) -> bool:
    return past.is_open_at(at) and not past.is_inherited_at(at)


def _owned(histories: list[RecordHistory], period: Period, _: datetime) -> Share:
    records = [past.record_at(period.end) for past in histories if _counts_at(past, period.end)]
    named = [record for record in records if record.owner and record.standing != "unknown"]
    wakes = [record.wake for record in named if record.wake]
    return Share(count=sum(wake.kind != "dead" for wake in wakes), of=len(records))


def _stalled(
    stalls: dict[RecordHistory, list[StallInterval]], period: Period, _: datetime
) -> Share:
    at = period.end
    held = [
        any(interval.holds_at(at) for interval in intervals)
        for past, intervals in stalls.items()
        if _counts_at(past, at)
    ]
    return Share(count=sum(held), of=len(held))


def _share(trials: Sequence[Trial], period: Period, until: datetime) -> Share:
    """Nothing after a period counts for it, so the earlier one has no head start."""
    hits = [trial.hit_at for trial in trials if period.holds(trial.at)]
    return Share(count=sum(at is not None and at <= until for at in hits), of=len(hits))


def _times(intervals: Sequence[Interval], period: Period, until: datetime) -> Times:
    begun = [each for each in intervals if period.holds(each.start)]
    spans = (min(each.end or until, until) - each.start for each in begun)
    seconds = sorted(span.total_seconds() for span in spans)
    return Times(
        count=len(begun),
        running=sum(each.end is None or each.end > until for each in begun),
        median_seconds=round(median(seconds)) if seconds else None,
        p90_seconds=round(seconds[ceil(len(seconds) * 9 / 10) - 1]) if seconds else None,
    )
