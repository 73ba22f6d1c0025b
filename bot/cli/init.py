"""`wakeline init`."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.policy import read_policy
from bot.client.names import clone_root
from bot.config.env_files import app_file, read_own, read_project
from contracts.core.base import InputError
from contracts.policy.model import POLICY_PATH, Policy
from contracts.policy.schema import schema_text
from contracts.snapshot import CHECK_NAME

RULESET_PATH = ".github/wakeline-ruleset.json"
STARTER = Path(__file__).with_name("starter")


def init(
    directory: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", file_okay=False, help="Default: the top of this clone."),
    ] = None,
    app_id: Annotated[
        int | None,
        typer.Option(min=1, help="Your App's ID. Default: the one that `serve` runs."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Write a commented policy, issue forms, and a ruleset that pins the check to your App."""
    root = directory or clone_root()
    app_id = app_id or _configured_app_id()
    labels = _form_labels(Policy() if force else _policy_in(root))
    for name, text in _files(labels, app_id).items():
        typer.echo(_write(root / name, text, force))
    if app_id and _policy_in(root).app_id != app_id:
        typer.echo(f"\nAdd `app_id: {app_id}` to {POLICY_PATH}, so that commands know your App.")
    typer.echo(_next_steps(labels, app_id))


def ruleset(app_id: int) -> dict[str, object]:
    """Without `integration_id`, anyone with write access could post a check of the same name."""
    checks = {
        "required_status_checks": [{"context": CHECK_NAME, "integration_id": app_id}],
        "strict_required_status_checks_policy": False,
    }
    return {
        "name": "Wakeline",
        "target": "branch",
        "enforcement": "active",
        "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
        "bypass_actors": [],
        "rules": [{"type": "required_status_checks", "parameters": checks}],
    }


def _configured_app_id() -> int | None:
    """The setting may hold a client ID instead, which a ruleset cannot name."""
    sources = (os.environ, read_own(app_file()), read_project())
    configured = next(filter(None, (each.get("GITHUB_APP_ID", "").strip() for each in sources)), "")
    return int(configured) if configured.isdecimal() else None


def _policy_in(root: Path) -> Policy:
    """A missing or broken policy is no reason to withhold the forms."""
    try:
        return read_policy(root / POLICY_PATH)
    except InputError:
        return Policy()


def _form_labels(policy: Policy) -> dict[str, str]:
    return {kind: f"{policy.labels.type}:{kind}" for kind in ("task", "decision")}


def _files(labels: dict[str, str], app_id: int | None) -> dict[str, str]:
    policy = (STARTER / "wakeline.yml").read_text("utf-8")
    files = {
        POLICY_PATH: policy.replace("# app_id: 12345", f"app_id: {app_id}") if app_id else policy,
        ".github/wakeline.schema.json": schema_text(),
    }
    for kind, label in labels.items():
        form = (STARTER / f"{kind}.yml").read_text("utf-8")
        files[f".github/ISSUE_TEMPLATE/{kind}.yml"] = form.replace("$label", json.dumps(label))
    if app_id:
        files[RULESET_PATH] = json.dumps(ruleset(app_id), indent=2) + "\n"
    return files


def _write(path: Path, text: str, force: bool) -> str:
    if path.exists() and not force:
        return f"kept   {path} (--force replaces it)"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w" if force else "x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}).") from None
    return f"wrote  {path}"


def _next_steps(labels: dict[str, str], app_id: int | None) -> str:
    gate = (
        f"Import {RULESET_PATH} under the repository's Settings > Rules > Rulesets."
        if app_id
        else "No ruleset was written, since it must name your App. Run `wakeline init --app-id ID`."
    )
    names = " and ".join(labels.values())
    return (
        f"\n1. Edit {POLICY_PATH}, run `wakeline policy check`, and merge to the default branch."
        f"\n2. Create the labels {names}: a form applies only labels that exist."
        f"\n3. {gate}"
    )
