"""`wakeline run`."""

import asyncio
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.running import run_until_stopped
from bot.client.names import read_repo
from bot.config.env_files import load_settings
from bot.config.logs import configure_standard_logging
from bot.config.settings import Settings
from bot.runner.agent import Agent, Command
from bot.runner.clients.headless import ADAPTERS, Headless
from bot.runner.options import Options
from bot.runner.screen import Screen
from bot.runner.start import run_in
from bot.terminal.exits import FOUND_OR_REFUSED, NO_ANSWER
from contracts.core.base import InputError
from contracts.times.duration import match_duration


def run(
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- COMMAND]", help="With --agent, only the client's arguments."),
    ] = None,
    client: Annotated[
        str | None,
        typer.Option("--agent", metavar="|".join(ADAPTERS), help="Start this client, headless."),
    ] = None,
    actor: Annotated[
        str | None,
        typer.Option("--as", metavar="ACTOR", help="The agent's name. Default: WAKELINE_ACTOR."),
    ] = None,
    repo: Annotated[
        str | None, typer.Option(metavar="OWNER/NAME", help="Default: this clone's.")
    ] = None,
    jobs: Annotated[
        int, typer.Option(min=1, metavar="N", help="Runs at a time, up to the agent's max_claims.")
    ] = 1,
    timeout: Annotated[
        str, typer.Option(metavar="TIME", help="How long a run may take: 2h, 30m or 90s.")
    ] = "2h",
    runs_per_day: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most runs in any 24 hours.")
    ] = Options.runs_per_day,
    once: Annotated[
        bool, typer.Option("--once", help="Try what is due now, once each, and exit.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print events as JSON Lines.")] = False,
) -> None:
    """Start an agent on each item that is its turn, in a worktree, with the prompt on stdin.

    With --once, exits with 1 if the agent cannot work, and 3 if GitHub or the App did not answer.
    """
    settings, seconds = load_settings(), read_seconds(timeout)
    name, agent = actor or settings.actor, _agent(client, command or [])
    typed = ("wakeline", *sys.argv[1:])
    options = Options(read_repo(repo), agent, name, jobs, seconds, runs_per_day, once, typed)
    configure_standard_logging(settings, retries=False)
    run_until_stopped(_serve(options, settings, Screen(as_json=as_json)))


def _agent(client: str | None, words: list[str]) -> Agent:
    if client:
        before = sys.argv[1 : len(sys.argv) - len(words)]
        return Headless(client, words, ["wakeline", *(it for it in before if it != "--")])
    if not words:
        raise InputError(f"Give --agent {'|'.join(ADAPTERS)}, or a command of your own after `--`.")
    return Command(words)


def read_seconds(text: str) -> float:
    typed = " ".join(text.lower().split())
    if found := re.fullmatch(r"([0-9]{1,8}(?:\.[0-9]+)?) ?(?:s|secs?|seconds?)?", typed):
        seconds = float(found[1])
    else:
        duration = match_duration(typed)
        seconds = duration.total_seconds() if duration else 0
    if not seconds:
        raise InputError(f"--timeout takes a length of time, such as 2h, 30m or 90s, not {text!r}.")
    return seconds


async def _serve(options: Options, settings: Settings, screen: Screen) -> None:
    status = asyncio.create_task(screen.keep_status())
    try:
        runner = await run_in(Path.cwd(), options, settings, screen.show)
    finally:
        status.cancel()
    if runner.has_tripped or runner.missed_answers:
        raise typer.Exit(FOUND_OR_REFUSED if runner.has_tripped else NO_ANSWER)
