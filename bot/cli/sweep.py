"""`wakeline sweep`."""

from typing import Annotated

import typer

from bot.cli.arguments import read_repo
from bot.cli.exits import FOUND_OR_REFUSED
from bot.cli.running import run_with_github
from bot.engine.app import Engine
from bot.settings import load_settings


def sweep(
    repo: Annotated[
        str | None, typer.Argument(metavar="[REPO]", help="Default: all that the App is on.")
    ] = None,
) -> None:
    """Make one full pass as the App, until nothing is left to write, then exit.

    Each item that failed is a line on stderr, and the exit code is then 1.
    """
    only = None if repo is None else read_repo(repo)
    settings = load_settings()
    failures = run_with_github(settings, lambda github: Engine(settings, github).sweep_once(only))
    for line in failures:
        typer.echo(line, err=True)
    if failures:
        raise typer.Exit(FOUND_OR_REFUSED)
