"""`wakeline export`."""

import sys
from typing import Annotated

import typer

from bot.client.connection import run_as_person
from bot.client.names import read_item, read_repo
from bot.config.env_files import load_settings
from bot.ledger.export import export_lines
from bot.reading.cache import Cache
from contracts.core.base import InputError
from contracts.core.text import one_line
from contracts.ledger.export import End, ItemHeading, Line, Sealer

ITEMS_PER_REPORT = 100


def export(
    target: Annotated[
        str | None,
        typer.Argument(
            metavar="[REPO|ITEM]", help="owner/name or owner/name#12. Default: this clone."
        ),
    ] = None,
    _json: Annotated[bool, typer.Option("--json", help="It is JSON Lines either way.")] = False,
) -> None:
    """Print the ledgers of a repository or of one item as JSON Lines, with the policy texts that
    `wakeline replay` needs. A personal token is enough."""
    (name, number), settings = _read_target(target), load_settings()

    async def write(cache: Cache) -> None:
        sealer, progress = Sealer(), _Progress()
        async for line in export_lines(cache, await cache.add_repo(name), number):
            sys.stdout.buffer.write(sealer.seal(line))
            progress.follow(line)

    run_as_person(settings, write)


def _read_target(text: str | None) -> tuple[str, int | None]:
    try:
        return read_repo(text), None
    except InputError:
        if text is None or not any(map(str.isdecimal, text)):
            raise
        return read_item(text)


class _Progress:
    def __init__(self) -> None:
        self._items = 0

    def follow(self, line: Line) -> None:
        if isinstance(line, ItemHeading) and not line.former:
            for doubt in line.doubts:
                typer.echo(f"{line.subject.ref}: {one_line(doubt, 500)}", err=True)
            self._items += 1
            if self._items % ITEMS_PER_REPORT == 0:
                typer.echo(f"{self._items:,} items so far…", err=True)
        elif isinstance(line, End):
            typer.echo(f"Exported. Items: {line.items:,}. Entries: {line.entries:,}.", err=True)
