"""`wakeline uninstall`."""

import sys
from typing import Annotated

import typer

from bot.cli.arguments import OptionalRepoArgument
from bot.client.connection import run_as_person
from bot.client.names import read_repo
from bot.config.env_files import load_settings
from bot.reading.cache import Cache
from contracts.core.base import InputError
from contracts.runs.model import PAUSE_LABEL, PAUSE_MEANING
from contracts.snapshot import CHECK_NAME
from contracts.workflow.labels import read_label
from handlers.workflow.label_origins import made_by_us

WHAT_IS_LEFT = f"""\
Left for you, on GitHub:
- Uninstall the App, or it makes its labels again.
- Delete the ruleset that requires {CHECK_NAME}, or nothing can merge.
- Close the stall report, and delete the files that `wakeline init` wrote."""


def uninstall(
    repo: OptionalRepoArgument = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List them, and stop.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete the labels that Wakeline made, with your own token. Items and comments stay."""
    name, settings = read_repo(repo), load_settings()
    ours, others = run_as_person(settings, lambda cache: _labels(cache, name))
    for verb, labels in (("keep  ", others), ("delete", ours)):
        for label in labels:
            typer.echo(f"{verb} {label}")
    if not ours:
        typer.echo(f"{name} has no label that Wakeline made.")
    elif dry_run:
        typer.echo(f"Nothing was deleted. To delete them, run `wakeline uninstall {name} --yes`.")
    elif yes or _confirmed(name):
        run_as_person(settings, lambda cache: _delete(cache, name, ours))
        typer.echo(f"Deleted, from {name} and from its items.")
    typer.echo(WHAT_IS_LEFT)


async def _labels(cache: Cache, name: str) -> tuple[list[str], list[str]]:
    """Ours, and those that are only named like ours."""
    repo = await cache.add_repo(name)
    await repo.refresh()
    listed, prefixes = await repo.labels.listed(), repo.policy.labels
    pause = [it.name for it in listed if (it.name, it.description) == (PAUSE_LABEL, PAUSE_MEANING)]
    ours = [*made_by_us(listed, prefixes), *pause]
    alike = {label.name for label in listed if read_label(label.name, prefixes)}
    return sorted(ours), sorted(alike.difference(ours))


def _confirmed(name: str) -> bool:
    if not sys.stdin.isatty():
        raise InputError(f"Nothing was deleted. Confirm with `wakeline uninstall {name} --yes`.")
    return typer.confirm("Delete them? That cannot be undone.", abort=True)


async def _delete(cache: Cache, name: str, labels: list[str]) -> None:
    for label in labels:
        route = "/repos/{owner}/{repo}/labels/{name}"
        await cache.gateway.write("DELETE", route, repo=name, name=label)
