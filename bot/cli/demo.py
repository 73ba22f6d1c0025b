"""`wakeline demo`."""

import asyncio
import shutil
import webbrowser
from typing import Annotated

import typer
from rich.console import Console

from bot.cli.running import forever, run_until_stopped
from bot.demo.inbox import running_demo
from bot.demo.screen import WIDTH
from bot.demo.story import play
from contracts.core.base import InputError


def demo(
    web: Annotated[
        bool, typer.Option("--web", help="Open the inbox on a busy day, and leave it running.")
    ] = False,
) -> None:
    """Play a short story with the real App, against a local stand-in for GitHub.

    It needs git and no account, and reaches no other machine.
    """
    if not shutil.which("git"):
        raise InputError("The demo needs git, which is not on the PATH.")
    run_until_stopped(_in_a_browser() if web else play(Console(width=min(Console().width, WIDTH))))


async def _in_a_browser() -> None:
    typer.echo("Playing twelve days of work, with the real App and a local stand-in for GitHub.")
    async with running_demo() as running:
        typer.echo(f"\nOpen the inbox as lead: {running.link}")
        typer.echo(f"The link works once. To sign in again, use the token {running.token}")
        typer.echo("The stand-in has no pages, so links to GitHub lead nowhere. Ctrl-C stops it.")
        await asyncio.to_thread(webbrowser.open, running.link)
        await forever()
