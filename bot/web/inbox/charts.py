"""`stats` as bar charts. Each carries its figures, for the table that stands in for it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from typing import NamedTuple

from bot.history.words import short_span
from contracts.history.stats import Figure, Measure, Period, Share, Stats
from handlers.history.stats import SLICES

_SECTIONS = {
    "Waits": {
        "wake-to-action": "From a wake to action",
        "approval-to-merge": "From approval to merge",
    },
    "Stalls": {"stalled": "Open items that are stalled", "time-stalled": "Length of a stall"},
}
NO_CASES = "no cases"


class Bar(NamedTuple):
    label: str
    level: float | None
    figure: str
    earlier: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    figure: str
    note: str
    bars: Sequence[Bar]

    @property
    def top(self) -> Bar:
        return max(self.bars, key=lambda bar: -1 if bar.level is None else bar.level)


def charts_of(stats: Stats, zone: tzinfo) -> dict[str, list[Chart]]:
    measures = {it.name: it for it in stats.measures if it.group is None}
    slices = Period(stats.previous_since, stats.until).split(2 * SLICES)
    labels = [_day(part.end.astimezone(zone)) for part in slices]
    sections = {
        heading: [_of_measure(title, measures[name], labels) for name, title in titles.items()]
        for heading, titles in _SECTIONS.items()
    }
    people = sorted({it.person for it in stats.interruptions})
    return sections | {"Interruptions": [_of_person(name, stats, zone) for name in people]}


def _of_measure(title: str, measure: Measure, labels: Sequence[str]) -> Chart:
    now, before = measure.current, measure.previous
    bars = [
        Bar(label, level, _spelt(level, now), place < SLICES)
        for place, (label, level) in enumerate(zip(labels, measure.trend, strict=True))
    ]
    cases = f"{now.count:,} of {now.of:,}" if isinstance(now, Share) else f"median of {now.count:,}"
    note = f"{cases}; " * (now.level is not None) + f"before: {_spelt(before.level, before)}"
    return Chart(title, _spelt(now.level, now), note, bars)


def _of_person(name: str, stats: Stats, zone: tzinfo) -> Chart:
    own = [it for it in stats.interruptions if it.person == name]
    counts = Counter({it.week: it.count for it in own})
    first, last = (at.astimezone(zone).date() for at in (stats.since, stats.until))
    first -= timedelta(first.weekday())
    weeks = [first + timedelta(weeks=n) for n in range((last - first).days // 7 + 1)]
    bars = [Bar(f"week of {_day(week)}", counts[week], f"{counts[week]:,}") for week in weeks]
    acted_on = sum(it.acted_on for it in own)
    return Chart(f"Messages to {name}", f"{counts.total():,}", f"{acted_on:,} acted on", bars)


def _spelt(level: float | None, like: Figure) -> str:
    if level is None:
        return NO_CASES
    if not isinstance(like, Share):
        return short_span(level)
    return "<1%" if 0 < level < 0.01 else f"{level:.0%}"


def _day(day: date) -> str:
    return f"{day.day} {day:%b}"
