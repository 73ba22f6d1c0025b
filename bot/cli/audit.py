"""`wakeline audit`."""

import json
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from bot.cli.arguments import JsonOption, OptionalRepoArgument
from bot.cli.progress import reading_progress
from bot.cli.warnings import say_unread
from bot.client.connection import run_as_person
from bot.client.names import read_repo
from bot.config.env_files import load_settings
from bot.reading.cache import Cache
from bot.reading.stalls import Audit, audit_of
from bot.terminal.exits import FOUND_OR_REFUSED
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.core.text import counted, moment, one_line
from contracts.policy.model import Policy
from handlers.report.rows import Row
from handlers.views.commands import with_prefix
from handlers.views.plain_text import readable
from handlers.views.report import report_text

WIDTH_OF_A_PIPE = 200


def audit(
    repo: OptionalRepoArgument = None,
    as_json: JsonOption = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the report's text.")] = False,
) -> None:
    """List a repository's stalls. It needs only a personal token, and writes nothing.

    The exit code is 1 if there are findings, or if an item could not be read.
    """
    if as_json and markdown:
        raise InputError("Choose one of --json and --markdown.")
    name, settings = read_repo(repo), load_settings()

    async def read(cache: Cache) -> tuple[Audit, list[ItemRef]]:
        with reading_progress() as progress:
            found = await audit_of(cache, name, progress)
        return found, say_unread(cache, found.unread)

    found, unread = run_as_person(settings, read)
    if as_json:
        typer.echo(json.dumps(_as_data(found) | {"unread": list(map(str, unread))}))
    elif markdown:
        typer.echo(report_text(found.rows, found.readers))
    else:
        _show(found)
    if found.rows or unread:
        raise typer.Exit(FOUND_OR_REFUSED)


def _as_data(found: Audit) -> dict[str, Any]:
    repo, policy = found.readers.repo, found.readers.policy
    return {
        "repo": repo,
        "open": found.open_items,
        "findings": [_row_data(row, repo, policy) for row in found.rows],
    }


def _row_data(row: Row, repo: str, policy: Policy) -> dict[str, Any]:
    finding = row.finding
    return {
        "item": str(finding.item or repo),
        "code": finding.code,
        "title": row.item and one_line(row.item.title, 256),
        "url": row.item and row.item.url,
        "since": finding.since.isoformat(),
        "owner": finding.owner,
        "what": _words(finding.what, policy),
        "mend": _words(finding.fix, policy),
        "behind": row.root and str(row.root),
        "inherited": row.inherited,
        "holds_up": [str(wait.waiter.ref) for wait in row.holds_up],
    }


def _words(markdown: str, policy: Policy) -> str:
    return readable(with_prefix(markdown, policy))


def _show(found: Audit) -> None:
    console = Console(width=None if sys.stdout.isatty() else WIDTH_OF_A_PIPE, highlight=False)
    older = [row for row in found.rows if row.inherited]
    current = [row for row in found.rows if not row.inherited]
    if older:
        console.print(Text(f"{counted(len(older), 'item')} from before Wakeline was installed:"))
    for rows in filter(None, (older, current)):
        console.print(_table(rows, found.readers.policy), "")
    stalls = counted(len(current), "stall") if current else "No stalls"
    summary = f"{stalls} in {found.readers.repo}, among {counted(found.open_items, 'open item')}."
    apart = f" Not counted: {len(older):,} from before Wakeline." if older else ""
    console.print(Text(summary + apart, "bold"))


def _table(rows: Sequence[Row], policy: Policy) -> Table:
    columns = (Column(name, overflow="fold") for name in ("Item", "Stall", "Who owes what"))
    table = Table(*columns, box=box.HORIZONTALS, show_lines=True, show_edge=False, pad_edge=False)
    for row in rows:
        owed = Text.assemble((row.finding.owner, "bold"), "\n", _words(row.finding.fix, policy))
        table.add_row(_item(row), _stall(row, policy), owed)
    return table


def _item(row: Row) -> Text:
    if row.item is None:
        return Text("The repository")
    cell = Text.assemble((f"#{row.item.ref.number} ", "bold"), one_line(row.item.title, 60))
    if row.holds_up:
        cell.append(f"\nholds up {counted(len(row.holds_up), 'item')}", "red")
    if row.root:
        cell.append(f"\nstuck behind #{row.root.number}", "dim")
    return cell


def _stall(row: Row, policy: Policy) -> Text:
    finding = row.finding
    since = f" since {moment(finding.since, policy.zone)}\n"
    return Text.assemble((finding.code, "yellow"), (since, "dim"), _words(finding.what, policy))
