"""`wakeline policy check` and `wakeline policy schema`. Neither needs the network."""

import json
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from bot.cli.arguments import JsonOption
from bot.client.names import clone_root
from bot.config.env_files import load_app_settings
from bot.config.environment import SettingsError
from bot.notify.settings import NotifySettings
from bot.terminal.exits import FOUND_OR_REFUSED
from contracts.core.base import InputError
from contracts.policy.misnamed import FOLDER, is_like_folder, is_lookalike, is_misnamed_policy
from contracts.policy.model import POLICY_PATH, Policy
from contracts.policy.parser import PolicyError, parse_policy
from contracts.policy.schema import schema_text
from contracts.policy.yaml_tree import MAX_SIZE
from handlers.views.policy_meaning import WAYS_OUT, meaning, nobody_to_approve

policy = typer.Typer()


@policy.command()
def check(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help=f"Default: this clone's {POLICY_PATH}.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a policy means, or name the line and the fix of each problem in it."""
    path = file or clone_root() / POLICY_PATH
    try:
        found = read_policy(path)
    except PolicyError as error:
        problems = [problem.model_dump() for problem in error.problems]
        result = {"path": str(path), "valid": False, "problems": problems}
        typer.echo(json.dumps(result) if as_json else error)
        raise typer.Exit(FOUND_OR_REFUSED) from None
    if as_json:
        topics, warnings = _explained(found)
        result = {"path": str(path), "valid": True, "problems": []}
        typer.echo(json.dumps(result | {"meaning": topics, "warnings": warnings}))
    else:
        typer.echo(f"{path} is valid.")
        show_meaning(found)


@policy.command()
def schema() -> None:
    """Print the policy's JSON Schema, for editors."""
    typer.echo(schema_text(), nl=False)


def read_policy(path: Path) -> Policy:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_SIZE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}). {_advice(path)}") from None
    return parse_policy(text, str(path))


def show_meaning(found: Policy) -> None:
    topics, warnings = _explained(found)
    typer.echo()
    for topic, text in [*topics.items(), *(("warning", each) for each in warnings)]:
        head, rest = f"{topic.capitalize():10}", " " * 10
        typer.echo(fill(text, 100, initial_indent=head, subsequent_indent=rest))


def _explained(found: Policy) -> tuple[dict[str, str], list[str]]:
    by_code = _token_holders()
    stuck = nobody_to_approve(found, by_code)
    return meaning(found, by_code), [f"{stuck} {WAYS_OUT}"] if stuck else []


def _token_holders() -> set[str]:
    """As far as this machine knows. Its settings have no bearing on whether a policy is valid."""
    try:
        return load_app_settings().section(NotifySettings).repliers
    except SettingsError:
        return set()


def _advice(path: Path) -> str:
    if near := _misnamed(path.parent.parent if path.parent.name == FOLDER else path.parent):
        return f"Rename {near}: only `{POLICY_PATH}` is read."
    return "Name a policy file, or write one with `wakeline init`."


def _misnamed(root: Path) -> Path | None:
    inside = (path for top in root.glob("*") if is_like_folder(top.name) for path in top.glob("*"))
    for path in sorted([*root.glob("*"), *inside]):
        name = path.relative_to(root).as_posix()
        is_near = is_lookalike(name) and path.is_file()
        if is_near and is_misnamed_policy(name, path.read_text("utf-8-sig", "replace")):
            return path
    return None
