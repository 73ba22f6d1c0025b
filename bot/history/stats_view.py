"""The measures as tables that fit 80 columns."""

from collections.abc import Iterator
from datetime import tzinfo

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from bot.history.words import day, short_span
from contracts.core.text import one_line
from contracts.history.stats import Figure, Measure, Share, Stats

MOST_GROUPS = 5
MOST_DOUBTS = 3
MOST_WEEKS = 5
BARS = "▁▂▃▄▅▆▇█"
_SECTIONS = {
    "Open items at the end": {"owned": "with owner and wake", "stalled": "stalled"},
    "Waits: median, p90": {
        "wake-to-action": "wake to action",
        "approval-to-merge": "approval to merge",
        "time-stalled": "time stalled",
        "time-stalled-by-cause": "  {}",
        "time-stalled-by-owner": "  on {}",
    },
    "Agents": {
        "leases-expired": "leases expired",
        "untouched": "untouched (session)",
        "closes-without-evidence": "closed, no evidence",
        "reopened": "  later reopened",
        "heavy": "heavy claims",
        "heavy-by-lane": "  in {}",
    },
    "Messages acted on": {"acted-on": "{}"},
    "Changes with evidence": {"evidence": "{}"},
}
_KEY = (
    "A wait counts in the period in which it began. n=5+2 is 5 that ended and 2 that were still "
    "running at the period's end, counted with their length until then. Trends run from zero, "
    "through both periods; a dot has no cases."
)


def stats_view(stats: Stats, zone: tzinfo) -> Group:
    length = short_span((stats.until - stats.since).total_seconds())
    heading = f"{stats.repo}, {day(stats.since, zone)} to {day(stats.until, zone)}"
    read = f"Items: {stats.items:,}, of which {stats.with_ledger:,} with a ledger."
    if stats.inherited:
        read += f"\nLeft out: {stats.inherited:,} from before Wakeline, which nobody has taken up."
    if not stats.with_ledger:
        read += "\nFor a repository without the App, try `wakeline backtest`."
    doubts = [Text(one_line(doubt, 300), "yellow") for doubt in stats.doubts[:MOST_DOUBTS]]
    if len(stats.doubts) > MOST_DOUBTS:
        doubts.append(Text(f"--json lists all {len(stats.doubts):,} such doubts.", "yellow"))
    tables = (_table(stats, length), _interruptions(stats), _runs(stats))
    body = (part for table in tables if table.rows for part in (table, ""))
    return Group(Text(heading, "bold"), Text(read), "", *body, Text(_KEY, "dim"), *doubts)


def _interruptions(stats: Stats) -> Table:
    weeks = sorted({it.week for it in stats.interruptions})[-MOST_WEEKS:]
    table = _sums("Messages in week of", *(f"{week.day} {week:%b}" for week in weeks))
    cells = {
        (it.person, it.week): f"{it.count:,} ({_percent(Share(count=it.acted_on, of=it.count))})"
        for it in stats.interruptions
    }
    for person in sorted({person for person, week in cells if week in weeks}):
        table.add_row(
            Text(f"  {one_line(person)}"), *(cells.get((person, it), "0") for it in weeks)
        )
    table.caption, table.caption_justify = "In brackets: acted on.", "left"
    return table


def _runs(stats: Stats) -> Table:
    table = _sums("Runs", "Count", "Time", "Tokens in", "Cached", "Out")
    for it in stats.runs:
        tokens = (it.input_tokens, it.cached_tokens, it.output_tokens)
        sums = ("-" if count is None else f"{count:,}" for count in tokens)
        name = Text(f"  {one_line(it.actor)} {it.outcome}")
        table.add_row(name, f"{it.count:,}", short_span(it.seconds), *sums)
    return table


def _sums(heading: str, *figures: str) -> Table:
    names = Column(heading, width=21, no_wrap=True, overflow="ellipsis")
    columns = (Column(name, justify="right") for name in figures)
    return Table(names, *columns, box=None, pad_edge=False, padding=(0, 1))


def _table(stats: Stats, length: str) -> Table:
    names = Column(max_width=21, no_wrap=True, overflow="ellipsis")
    figures = (Column(f"Last {length}"), Column(f"The {length} before"))
    trend = Column("Trend", no_wrap=True, style="cyan")
    table = Table(names, *figures, trend, box=None, pad_edge=False, padding=(0, 1))
    for heading, labels in _SECTIONS.items():
        rows = [row for name, label in labels.items() for row in _rows(stats, name, label)]
        table.add_row(Text(heading, "bold"), *(() if rows else ("no cases", "no cases")))
        for row in rows:
            table.add_row(*map(Text, row))
    return table


def _rows(stats: Stats, name: str, label: str) -> Iterator[tuple[str, ...]]:
    measures = [measure for measure in stats.measures if measure.name == name]
    measures.sort(key=lambda measure: -_cases(measure.current))
    for measure in measures[:MOST_GROUPS]:
        figures = map(_figure, (measure.current, measure.previous))
        yield f"  {label.format(one_line(measure.group or ''))}", *figures, _trend(measure)
    if len(measures) > MOST_GROUPS:
        yield (f"    {len(measures) - MOST_GROUPS:,} more in --json",)


def _cases(figure: Figure) -> int:
    return figure.of if isinstance(figure, Share) else figure.count


def _figure(figure: Figure) -> str:
    if not _cases(figure):
        return "no cases"
    if isinstance(figure, Share):
        return f"{_percent(figure):>4} {figure.count:,} of {figure.of:,}"
    middle, p90 = (short_span(each or 0) for each in (figure.median_seconds, figure.p90_seconds))
    running = f"+{figure.running}" if figure.running else ""
    return f"{middle:>4} {p90:>4} n={figure.count - figure.running}{running}"


def _percent(share: Share) -> str:
    """Rounding never makes it none or all."""
    percent = round(100 * share.count / share.of)
    return f"{min(max(percent, 1), 99) if 0 < share.count < share.of else percent}%"


def _trend(measure: Measure) -> str:
    top = 1 if isinstance(measure.current, Share) else max(filter(None, measure.trend), default=1)
    bars = [
        "·" if level is None else BARS[round(level / top * (len(BARS) - 1))]
        for level in measure.trend
    ]
    bars.insert(len(bars) // 2, " ")
    return "".join(bars)
