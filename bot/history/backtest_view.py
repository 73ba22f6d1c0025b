"""A backtest on one screen. `--json` has every row."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from bot.history.words import day, short_span
from contracts.core.refs import short
from contracts.core.text import counted
from contracts.history.backtest import About, Approval, Backtest, Merge, Stall
from contracts.policy.model import Policy

MOST_ROWS = 5
MOST_OF_A_CAUSE = 3
_APPROVALS: dict[Approval, str] = {
    "stale": "on a stale approval",
    "rejected": "over a request for changes",
    "too-few": "with too few approvals",
    "none": "with no approval",
    "unknown": "undetermined: the approver's access or commit is not known",
    "unconfirmed": "approved, with no push record to confirm the commit",
    "approved": "approved as merged",
}
_HELD: tuple[Approval, ...] = ("stale", "rejected", "too-few", "none")


def backtest_view(result: Backtest, policy: Policy) -> Group:
    period = f"{day(result.since, policy.zone)} to {day(result.until, policy.zone)}"
    read = f"{counted(result.issues, 'issue')} and {counted(result.pulls, 'pull request')}"
    parts: list[RenderableType] = [
        Text(f"{result.repo} with Wakeline, {period}", "bold"),
        Text(read),
    ]
    if result.stopped_early:
        note = "Stopped early: the figures cover only these, the most recently active items."
        parts.append(Text(f"{note} {result.stopped_early}", "red"))
    limits = _columns((("-", limit) for limit in result.limits), Column(), Column())
    sections = (_stalls(result), _merges(result), _notices(result))
    for heading, *body in (*sections, ("What history cannot show", limits)):
        indented = (Padding(_as_text(each), (0, 0, 0, 2), expand=False) for each in body)
        parts += ["", Text(str(heading), "bold"), *indented]
    return Group(*parts)


def _as_text(part: RenderableType) -> RenderableType:
    return Text(part) if isinstance(part, str) else part


def _stalls(result: Backtest) -> Iterator[RenderableType]:
    stalls = result.stalls
    if stalls:
        items = counted(len({stall.item for stall in stalls}), "item")
        yield f"It would have caught {counted(len(stalls), 'stall')}, on {items}"
        yield from _how_much_sooner(stalls)
        causes = Counter(stall.code for stall in stalls).most_common()
        yield ", ".join(f"{count:,} {code}" for code, count in causes) + ". The longest:"
        yield _listed((stall, _fate(stall)) for stall in _longest_of_each_cause(stalls))
    else:
        yield "It would have caught no stalls"
    if result.unlabelled:
        yield (
            f"Not counted: {counted(result.unlabelled, 'item')} that the team had taken up. The "
            "report lists those too, until a label or a route names the owner."
        )
    if result.inherited:
        yield f"Not counted: {counted(result.inherited, 'older item')} with no owner."


def _how_much_sooner(stalls: list[Stall]) -> Iterator[str]:
    if ended := [stall.sooner_seconds for stall in stalls if stall.next_action_at]:
        sooner = short_span(median(ended))
        yield f"{len(ended):,} reported a median of {sooner} sooner than anyone acted."
    if still := [stall.sooner_seconds for stall in stalls if not stall.next_action_at]:
        yield f"{len(still):,} still stalled today, for a median of {short_span(median(still))}."


def _longest_of_each_cause(stalls: list[Stall]) -> list[Stall]:
    """So that ignored issues do not crowd out the rest."""
    seen: Counter[str] = Counter()
    ranked = []
    for place, stall in enumerate(stalls):
        if seen[stall.code] < MOST_OF_A_CAUSE:
            ranked.append((seen[stall.code], place))
        seen[stall.code] += 1
    return [stalls[place] for place in sorted(place for _, place in sorted(ranked)[:MOST_ROWS])]


def _fate(stall: Stall) -> str:
    length = short_span(stall.sooner_seconds)
    return f"{stall.code}, {length} {'sooner' if stall.next_action_at else 'and counting'}"


def _merges(result: Backtest) -> Iterator[RenderableType]:
    counts = Counter(merge.approval for merge in result.merges)
    if not counts:
        yield "Nothing was merged"
        return
    held = sum(counts[approval] for approval in _HELD)
    yield f"The check would have held {held:,} of {counted(counts.total(), 'merge')}"
    for approval, words in _APPROVALS.items():
        merges = [merge for merge in result.merges if merge.approval == approval]
        if approval == "stale" and merges:
            yield f"{len(merges):,} {words}{', the latest' * (len(merges) > MOST_ROWS)}:"
            yield _listed((merge, _what_changed(merge)) for merge in merges[:MOST_ROWS])
        elif merges:
            yield f"{len(merges):,} {words}{f': {_numbers(merges)}' * (approval in _HELD)}"


def _what_changed(merge: Merge) -> str:
    if merge.approved_sha:
        return f"approved {short(merge.approved_sha)}, merged {short(merge.head)}"
    return "changed after the approval"


def _numbers(merges: Sequence[Merge]) -> str:
    return ", ".join(map(_number, merges[:MOST_ROWS])) + ", …" * (len(merges) > MOST_ROWS)


def _number(about: About) -> str:
    return f"#{about.item.rpartition('#')[2]}"


def _notices(result: Backtest) -> Iterator[RenderableType]:
    notices, weeks = result.notices, (result.until - result.since).total_seconds() / 604_800
    total = notices.turns + notices.announcements
    rate = f", about {total / weeks:,.0f} a week" if total >= weeks >= 2 else ""
    yield f"It would have sent {counted(total, 'notice')}{rate}"
    if notices.turns:
        yield f"{notices.turns:,} to say whose turn it is"
    if notices.announcements:
        yield f"{notices.announcements:,} on the stall report"
    if most := list(notices.by_person.items())[:3]:
        yield f"Mentioned most: {', '.join(f'{name} {count:,}' for name, count in most)}"
    if notices.cards:
        yield f"It would also have kept one comment, the card, on {counted(notices.cards, 'item')}."


def _listed(rows: Iterable[tuple[About, str]]) -> Padding:
    cells = [(_number(about), about.title, words) for about, words in rows]
    title = Column(max_width=33, no_wrap=True, overflow="ellipsis")
    table = _columns(cells, Column(style="bold", no_wrap=True), title, Column(style="yellow"))
    return Padding(table, (0, 0, 0, 2), expand=False)


def _columns(rows: Iterable[Iterable[str]], *columns: Column) -> Table:
    table = Table.grid(*columns, padding=(0, 1))
    for row in rows:
        table.add_row(*map(Text, row))
    return table
