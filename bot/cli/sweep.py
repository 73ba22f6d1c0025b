"""`wakeline sweep`."""

from typing import Annotated

import typer

from bot.cli.arguments import read_repo
from bot.cli.exits import FOUND_OR_REFUSED, NO_ANSWER
from bot.cli.running import run_with_github
from bot.engine.app import Engine
from bot.github import GitHub, Unavailable
from bot.settings import load_app_settings


def sweep(
    repo: Annotated[
        str | None, typer.Argument(metavar="[REPO]", help="Default: all that the App is on.")
    ] = None,
) -> None:
    """Make one full pass as the App, until nothing is left to write, then exit.

    Each item that failed is a line on stderr. The exit code is then 1, or 3 if all that went wrong
    is that GitHub did not answer.
    """
    only = None if repo is None else read_repo(repo)
    settings = load_app_settings()

    async def one_pass(github: GitHub) -> int:
        engine = Engine(settings, github)
        for line in await engine.sweep_once(only):
            typer.echo(line, err=True)
        errors = [setback.error for _, setback in engine.setbacks()]
        if not errors:
            return 0
        return NO_ANSWER if all(isinstance(e, Unavailable) for e in errors) else FOUND_OR_REFUSED

    raise typer.Exit(run_with_github(settings, one_pass))
