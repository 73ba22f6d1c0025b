"""`wakeline backtest`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from bot.cli.arguments import JsonOption, OptionalRepoArgument
from bot.cli.policy import read_policy
from bot.cli.progress import reading_progress
from bot.cli.warnings import policy_with_warning
from bot.client.connection import run_as_person
from bot.client.names import read_repo
from bot.config.env_files import load_settings
from bot.history.backtest_view import backtest_view
from bot.history.reader import HistoryReader
from bot.reading.cache import Cache
from bot.terminal.exits import NO_ANSWER
from contracts.history.past import History
from contracts.policy.model import Policy
from contracts.times.since import parse_since
from handlers.history.backtest import backtest as run_rules


def backtest(
    repo: OptionalRepoArgument = None,
    policy_file: Annotated[
        Path | None,
        typer.Option("--policy", metavar="FILE", help="Default: the repository's, if it has one."),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Such as 90d or 2026-11-01. Default: the whole history."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run the rules over a repository's past, as if the App had been installed: stalls, merges
    without a valid approval, and notices. It needs only a personal token, and writes nothing."""
    name, settings = read_repo(repo), load_settings()
    given = read_policy(policy_file) if policy_file else None

    async def read(cache: Cache) -> tuple[History, Policy]:
        found = await cache.add_repo(name)
        activity = await cache.refresh(found)
        policy = given or policy_with_warning(found)
        now = cache.gateway.now().replace(microsecond=0)
        start = None if since is None else parse_since(since, now, policy.zone)
        typer.echo(f"Reading the history of {found.name}…", err=True)
        with reading_progress() as progress:
            reader = HistoryReader(cache, found, start, progress)
            return await reader.read(activity.open_count), policy

    history, policy = run_as_person(settings, read)
    typer.echo(f"Items read: {len(history.items):,}. Running the rules…", err=True)
    result = run_rules(history, policy)
    if as_json:
        typer.echo(result.model_dump_json())
    else:
        Console(highlight=False).print(backtest_view(result, policy))
    if result.stopped_early:
        raise typer.Exit(NO_ANSWER)
