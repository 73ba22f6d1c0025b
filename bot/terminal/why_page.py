"""What `why` found, as lines of text."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo

import typer

from contracts.core.text import moment, one_line
from contracts.why.model import Answer, Explanation, Hop, LedgerStep
from handlers.views.plain_text import readable

STEPS_SHOWN = 12
_MARGIN = 10
_COLOURS = {"stalled": "red", "cycle": "red", "unreadable": "yellow", "closed": "green"}


def why_page(told: Explanation, zone: tzinfo) -> Iterator[str]:
    yield typer.style(f"{told.item}  {one_line(told.title, 100)}", bold=True) + f"  [{told.state}]"
    yield _link(told.url)
    yield from (typer.style(readable(note), fg="yellow") for note in told.notes)
    yield ""
    for name in ("happened", "expected", "owner", "evidence"):
        yield from _answer(name, getattr(told, name))
    yield from _answer("stopped", told.stopped, "red" if told.stopped_at else "green")
    if told.waits_on:
        yield typer.style("\nWaits on", bold=True)
        yield from _tree(told.waits_on)
    if told.ledger:
        yield from _ledger(told.ledger, zone)


def _answer(name: str, answer: Answer, colour: str | None = None) -> Iterator[str]:
    first, *rest = map(readable, answer.lines)
    yield typer.style(name.title().ljust(_MARGIN), bold=True, fg=colour) + first
    yield from (" " * _MARGIN + line for line in rest)
    if answer.url:
        yield " " * _MARGIN + _link(answer.url)


def _tree(hops: Sequence[Hop], indent: str = "") -> Iterator[str]:
    for number, hop in enumerate(hops, start=1):
        branch, stem = ("└─ ", "   ") if number == len(hops) else ("├─ ", "│  ")
        codes = f": {', '.join(hop.codes)}" if hop.codes else ""
        status = typer.style(f"[{hop.status}{codes}]", fg=_COLOURS.get(hop.status))
        parts = filter(None, (str(hop.item), one_line(hop.title, 60), status))
        yield indent + branch + "  ".join(parts)
        yield indent + stem + readable(hop.summary)
        if hop.url:
            yield indent + stem + _link(hop.url)
        yield from _tree(hop.waits_on, indent + stem)


def _ledger(steps: Sequence[LedgerStep], zone: tzinfo) -> Iterator[str]:
    shown = steps[-STEPS_SHOWN:]
    more = f" (the last {len(shown)} of {len(steps):,}; --json gives all)" * (shown != steps)
    yield typer.style("\nLedger", bold=True) + more
    width = len(str(shown[-1].seq))
    for step in shown:
        who = one_line(step.actor or "")
        who += f" (via {one_line(step.account)})" if step.account and step.account != who else ""
        cause = f"{who}: {step.cause}" if who else step.cause
        yield f"{step.seq:>{width}}  {moment(step.at, zone)}  {cause}"
        refused = typer.style("Refused. ", fg="red") * step.refused
        said = readable(step.reason) or f"Changed: {one_line(', '.join(step.change)) or 'nothing'}."
        yield f"{'':{width}}  {refused}{said}"
        yield f"{'':{width}}  {_link(step.url)}"


def _link(url: str) -> str:
    return typer.style(one_line(url, 500), dim=True)
