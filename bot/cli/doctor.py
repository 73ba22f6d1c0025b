"""`wakeline doctor`."""

import json

import typer

from bot.cli.arguments import JsonOption, OptionalRepoArgument
from bot.client.connection import run_with_github
from bot.client.names import read_repo
from bot.config.env_files import load_app_settings
from bot.doctor.examination import examine
from bot.doctor.result import Result
from bot.github import GitHub
from bot.terminal.exits import FOUND_OR_REFUSED

_COLOURS = {"ok": "green", "skipped": "bright_black", "warning": "yellow", "problem": "red"}


def doctor(repo: OptionalRepoArgument = None, as_json: JsonOption = False) -> None:
    """Check the App's credentials, permissions, events and deliveries, and a repository's policy,
    branch rules and board. Run each read query once. Write nothing."""
    name, settings = read_repo(repo), load_app_settings()
    checks: list[dict[str, str]] = []

    async def report(github: GitHub) -> None:
        async for check, result in examine(github, settings, name):
            checks.append({"check": check, **result._asdict()})
            if not as_json:
                _show(check, result)

    run_with_github(settings, report)
    healthy = all(check["status"] != "problem" for check in checks)
    if as_json:
        typer.echo(json.dumps({"repo": name, "healthy": healthy, "checks": checks}))
    if not healthy:
        raise typer.Exit(FOUND_OR_REFUSED)


def _show(check: str, result: Result) -> None:
    status = typer.style(f"{result.status:8}", fg=_COLOURS[result.status])
    typer.echo(f"{status} {check:13} {result.message}")
    if result.fix:
        typer.echo(f"{'':22} Fix: {result.fix}")
