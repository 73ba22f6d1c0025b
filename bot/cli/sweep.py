"""`wakeline sweep`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from bot.cli.machine_lock import machine_lock
from bot.client.connection import run_with_github
from bot.client.names import read_repo
from bot.config.env_files import load_app_settings
from bot.config.settings import Settings
from bot.engine.app import Engine
from bot.github import GitHub, Unavailable
from bot.terminal.exits import FOUND_OR_REFUSED, NO_ANSWER


def sweep(
    repo: Annotated[
        str | None, typer.Argument(metavar="[REPO]", help="Default: all that the App is on.")
    ] = None,
) -> None:
    """Make one full pass as the App, until nothing is left to write, then exit.

    Each item that failed is a line on stderr. The exit code is then 1, or 3 if all that went wrong
    is that GitHub did not answer. Beside another writer for the App it stands down, with 4.
    """
    only = None if repo is None else read_repo(repo)
    settings = load_app_settings()

    async def one_pass(github: GitHub) -> int:
        engine = Engine(settings, github)
        with machine_lock(settings):
            await _require_no_replicas(settings, github)
            for line in await engine.sweep_once(only):
                typer.echo(line, err=True)
        errors = [setback.error for _, setback in engine.setbacks()]
        if not errors:
            return 0
        return NO_ANSWER if all(isinstance(e, Unavailable) for e in errors) else FOUND_OR_REFUSED

    raise typer.Exit(run_with_github(settings, one_pass))


async def _require_no_replicas(settings: Settings, github: GitHub) -> None:
    if settings.nats_url and find_spec("nats"):
        from bot.cluster.replica import require_no_replicas

        app = await github.as_app().get("/app")
        await require_no_replicas(settings.nats_url.get_secret_value(), app["id"])
