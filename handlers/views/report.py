"""The stall report. Rows are a list, since a table does not fit a phone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from contracts.core.refs import ItemRef
from contracts.core.text import as_code, counted, moment, plain
from contracts.policy.model import Policy
from contracts.report.findings import StallCode, Summary
from handlers.report.rows import Row, rows_by_owner
from handlers.views.commands import with_prefix

MOST_ROWS = 50
MOST_BYTES = 40_000
"""GitHub allows 65,536 characters, and the hidden state needs up to 25,000."""
MOST_NAMED = 5
MOST_GRAPHS = 3
MOST_ARROWS = 8
TITLE_LENGTH = 80

FOOTER = (
    "---\n\n"
    "Paste each command on its own item. Wakeline closes this report when nothing is stalled. "
    "Closing it yourself silences these findings until they change."
)


@dataclass(frozen=True)
class Readers:
    """Where the text will stand. `public` names the repositories that anyone can read."""

    repo: str
    policy: Policy
    public: frozenset[str]

    def may_see(self, ref: ItemRef) -> bool:
        return ref.repo == self.repo or ref.repo in self.public


def report_text(rows: Sequence[Row], readers: Readers, silenced: int = 0) -> str:
    return _fitted(lambda most: _report(rows, readers, silenced, most), MOST_ROWS)


def _fitted(render: Callable[[int], str], most: int) -> str:
    """With as many rows as fit, up to `most`."""
    while len((text := render(most)).encode()) > MOST_BYTES and most:
        most -= 1
    return text


def _report(rows: Sequence[Row], readers: Readers, silenced: int, most: int) -> str:
    current = [row for row in rows if not row.inherited]
    inherited = [row for row in rows if row.inherited]
    parts = [
        _headline(current, len(inherited)),
        _listing(current, readers, most),
        _folded(inherited, readers, max(most - len(current), 0)),
        f"{counted(silenced, 'finding')} silenced by closing this report." if silenced else "",
    ]
    return with_prefix("\n\n".join(filter(None, parts)), readers.policy)


def _headline(rows: Sequence[Row], inherited: int) -> str:
    if not rows and inherited:
        older = counted(inherited, "older item")
        return f"**Nothing new has stalled.** `operator` has {older} to look through."
    if not rows:
        return "**Nothing is stalled.**"
    owed = rows_by_owner(rows)
    if len(owed) == 1:
        return f"**{as_code(rows[0].finding.owner)} must fix {counted(len(rows), 'stall')} now.**"
    shares = [f"{as_code(owner)} has {len(its):,}" for owner, its in owed.items()]
    return f"**{counted(len(rows), 'stall')} to fix now:** {_some(shares[:MOST_NAMED], len(owed))}."


def _folded(rows: Sequence[Row], readers: Readers, most: int) -> str:
    if not rows:
        return ""
    summary = f"{counted(len(rows), 'item')} from before Wakeline was installed"
    return f"<details><summary>{summary}</summary>\n\n{_listing(rows, readers, most)}\n\n</details>"


def _listing(rows: Sequence[Row], readers: Readers, most: int) -> str:
    blocks, graphs = [], 0
    for row in rows[:most]:
        blocks.append(f"{'  ' if row.root and not row.inherited else ''}- {_row(row, readers)}")
        if row.holds_up and (graphs := graphs + 1) <= MOST_GRAPHS:
            blocks.append(_graph(row, readers))
    if rest := len(rows[most:]):
        blocks.append(f"{rest:,} more not shown. `wakeline audit {readers.repo}` lists them all.")
    return "\n\n".join(filter(None, blocks))


def _row(row: Row, readers: Readers) -> str:
    finding = row.finding
    fix = f"paste {as_code(finding.fix, 200)}" if finding.fix_is_command else finding.fix
    lines = [
        f"<b>{subject_of(row, readers)}</b>",
        finding.what,
        *([_held_up(row, readers)] if row.holds_up else []),
        f"For {as_code(finding.owner)}: {fix}",
        f"<sub>{as_code(finding.code)} since {moment(finding.since, readers.policy.zone)}</sub>",
    ]
    return "<br>".join(lines)


def subject_of(row: Row, readers: Readers) -> str:
    if row.finding.code == StallCode.STOPPED:
        return "An agent has stopped"
    if row.item is None:
        ref = row.finding.item  # An item that could never be read has no title or address.
        return ref.seen_from(readers.repo) if ref else "This repository"
    return titled(row.item, readers)


def titled(item: Summary, readers: Readers) -> str:
    return f"{_link(item, readers)} {plain(item.title, TITLE_LENGTH)}"


def _link(item: Summary, readers: Readers) -> str:
    """A link through this host leaves no "mentioned this" on the item. Only github.com has it."""
    url = item.url.replace("https://github.com/", "https://redirect.github.com/", 1)
    name = item.ref.seen_from(readers.repo).replace("_", r"\_")
    return f"[{name}]({url})"


def _held_up(row: Row, readers: Readers) -> str:
    seen = [wait.waiter for wait in row.holds_up if readers.may_see(wait.waiter.ref)]
    if not seen:
        return f"**Root cause:** it holds up {counted(len(row.holds_up), 'item')} elsewhere."
    links = [_link(item, readers) for item in seen[:MOST_NAMED]]
    return f"**Root cause:** it holds up {_some(links, len(row.holds_up))}."


def _graph(row: Row, readers: Readers) -> str:
    """Nodes carry numbers and no titles, so nothing that a user typed reaches Mermaid."""
    assert row.finding.item is not None
    nodes = {row.finding.item: "n0"}
    arrows: list[str] = []
    for wait in row.holds_up:
        if wait.on in nodes and readers.may_see(wait.waiter.ref) and len(arrows) < MOST_ARROWS:
            nodes[wait.waiter.ref] = f"n{len(nodes)}"
            arrows.append(f"{nodes[wait.on]} --> {nodes[wait.waiter.ref]}")
    names = [f'{node}["{ref.seen_from(readers.repo)}"]' for ref, node in nodes.items()]
    style = "style n0 stroke:#d93f0b,stroke-width:3px"
    lines = ["```mermaid", "flowchart LR", *names, *arrows, style, "```"]
    return "\n".join(f"  {line}" for line in lines) if arrows else ""


def _some(named: Sequence[str], total: int) -> str:
    return ", ".join(named) + (f" and {total - len(named):,} more" if total > len(named) else "")
