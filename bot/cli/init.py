"""`wakeline init`."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.policy import read_policy, show_meaning
from bot.cli.starter.answers import Approval, gather
from bot.cli.starter.files import FORMS, READY, RULESET_PATH, files, policy_text, write
from bot.cli.starter.publish import branch_to_push, publish
from bot.cli.starter.token import set_up_token
from bot.client.names import clone_root
from bot.config.env_files import app_file, read_own, read_project
from bot.runner.clients.headless import ADAPTERS
from contracts.core.base import InputError
from contracts.policy.model import POLICY_PATH, Policy

AGENT = "An agent, such as claude or codex=codex[bot]. Its account is yours by default. Repeatable."
APPROVE = (
    "How you approve alone or on a shared account: code, with a secret token (the default); or "
    "attested, by a comment that an agent on your account could post too."
)


def init(
    directory: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", file_okay=False, help="Default: the top of this clone."),
    ] = None,
    agent: Annotated[list[str] | None, typer.Option(metavar="NAME[=ACCOUNT]", help=AGENT)] = None,
    teammate: Annotated[
        list[str] | None,
        typer.Option(metavar="LOGIN", help="Someone who reviews and merges too. Repeatable."),
    ] = None,
    me: Annotated[
        str | None, typer.Option(metavar="LOGIN", help="Your login. Default: your token's.")
    ] = None,
    approve: Annotated[Approval | None, typer.Option(case_sensitive=False, help=APPROVE)] = None,
    push: Annotated[
        bool | None, typer.Option(help="Commit the files, push them, and make their labels.")
    ] = None,
    app_id: Annotated[
        int | None,
        typer.Option(min=1, help="Your App's ID. Default: the one that `serve` runs."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Write a policy, issue forms, and a ruleset that pins the check to your App.

    On a terminal it asks what the flags leave open. With no terminal and no answers, the policy
    has its settings commented out.
    """
    root, app_id = directory or clone_root(), app_id or _configured_app_id()
    is_new, has_flags = (
        force or not (root / POLICY_PATH).exists(),
        agent or teammate or me or approve,
    )
    if has_flags and not is_new:
        raise InputError(f"{root / POLICY_PATH} exists. Edit it, or replace it with --force.")
    ask, answers = is_new and sys.stdin.isatty() and sys.stdout.isatty(), None
    if ask or has_flags:
        answers = gather(me, teammate or (), agent or (), approve, ask=ask)
    texts = files(policy_text(answers, app_id), Policy() if is_new else _policy_in(root), app_id)
    by_code = answers and answers.approval == Approval.CODE and set_up_token(answers.me, show=ask)
    for name, text in texts.items():
        typer.echo(write(root / name, text, force))
    policy = _policy_in(root)
    if answers:
        show_meaning(policy)
    if by_code:
        typer.echo(f"\n{by_code}")
    if push is None and ask and (branch := branch_to_push(root)):
        push = typer.confirm(f"\nCommit these files, and push them to {branch}?", default=True)
    if push:
        typer.echo(publish(root, texts, policy))
    steps = enumerate(_next_steps(policy, app_id, bool(push)), 1)
    typer.echo("".join(f"\n{number}. {step}" for number, step in steps))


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


def _next_steps(policy: Policy, app_id: int | None, pushed: bool) -> Iterator[str]:
    if app_id and policy.app_id != app_id:
        yield f"Add `app_id: {app_id}` to {POLICY_PATH}, so that commands know your App."
    if not pushed:
        names = " and ".join(label.name(policy.labels) for label in FORMS)
        yield f"Run `wakeline init --push`, or merge the files and create the labels {names}."
    ready = READY.name(policy.labels)
    if (route := policy.route_for([ready])) and (agents := policy.agents_for(route.next)):
        yield f"Give your agents a task: open an issue with the form Task, and label it {ready}."
        yield f"Start one, and let it edit and publish: `{_run_command(agents[0])}`"
    if app_id:
        yield (
            f"After the first pull request, import {RULESET_PATH} under Settings > Rules > "
            "Rulesets. Until then the check only advises."
        )
    else:
        yield "A ruleset must name your App. To get one, run `wakeline init --app-id ID`."


def _run_command(agent: str) -> str:
    """A client that runs headless cannot ask for permission, so the command gives it."""
    if adapter := ADAPTERS.get(agent):
        return f"wakeline run --agent {agent} -- {shlex.join(adapter.allowing([]))}"
    return f"wakeline run --as {agent} -- COMMAND"
