"""`wakeline policy check` and `wakeline policy schema`. Neither needs the network."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.arguments import JsonOption
from bot.client.names import clone_root
from bot.terminal.exits import FOUND_OR_REFUSED
from contracts.core.base import InputError
from contracts.policy.misnamed import FOLDER, is_like_folder, is_lookalike, is_misnamed_policy
from contracts.policy.model import POLICY_PATH, Policy, PolicyProblem
from contracts.policy.parser import PolicyError, parse_policy
from contracts.policy.schema import schema_text
from contracts.policy.yaml_tree import MAX_SIZE

policy = typer.Typer()


@policy.command()
def check(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help=f"Default: this clone's {POLICY_PATH}.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Name the line and the fix of each problem in a policy."""
    path = file or clone_root() / POLICY_PATH
    problems = _problems(path)
    if as_json:
        found = [problem.model_dump() for problem in problems]
        typer.echo(json.dumps({"path": str(path), "valid": not found, "problems": found}))
    else:
        typer.echo("\n".join(map(str, problems)) or f"{path} is valid.")
    if problems:
        raise typer.Exit(FOUND_OR_REFUSED)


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


def _problems(path: Path) -> tuple[PolicyProblem, ...]:
    try:
        read_policy(path)
    except PolicyError as error:
        return error.problems
    return ()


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
