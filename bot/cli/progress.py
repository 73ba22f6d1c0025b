"""How far a long read has come, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress

ITEMS_PER_LINE = 500


@contextmanager
def reading_progress() -> Iterator[Callable[[int, int | None], None]]:
    """A bar in a terminal; elsewhere a line now and then, so a short run prints nothing."""
    if sys.stderr.isatty():
        columns = ("Reading items", BarColumn(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    lines = 0

    def note(done: int, total: int | None) -> None:
        nonlocal lines
        if done // ITEMS_PER_LINE > lines:
            lines += 1
            of = f" of {total:,} open" if total else ""
            typer.echo(f"Read {done:,}{of} items.", err=True)

    yield note
