"""Installing and undoing, and what the user is told."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import typer

from bot.config.extras import missing_extra
from bot.openwork.install import codex
from bot.openwork.install.exclude import set_excluded
from bot.openwork.install.files import Files
from bot.openwork.install.hooks import set_hooks
from bot.openwork.install.places import AGENTS
from bot.openwork.install.server import set_server
from bot.openwork.install.skill import set_skill
from bot.openwork.state import Scope

DAEMON_OFF = (
    "Codex's daemon would make all terminals one actor, so it no longer starts by itself. "
    "If it is running, end it with `codex app-server daemon stop`."
)
DAEMON_ON = "Start Codex with --no-daemon, or all terminals share the first one's WAKELINE_ACTOR."


def set_up(agent: str, project: Path | None, scope: Scope | None, trust: bool) -> None:
    """With no `scope`, undo it."""
    files, notes = Files(), []
    places = AGENTS[agent](project, files)
    before = codex.positions(files, places.hooks) if agent == "codex" else {}
    set_hooks(files, places.hooks, scope)
    set_skill(files, places.skill, scope)
    if scope and (missing := missing_extra("mcp", "The MCP server")):
        notes.append(missing)
    else:
        set_server(files, places.servers, scope)
    if project and (project / ".git").exists():
        set_excluded(files, project, places.own_files, excluded=scope is not None)
    if agent == "codex":
        codex.move_trust(files, before, codex.positions(files, places.hooks))
        notes += _daemon(files, scope, project)
    changed = [f"{'Updated' if it.exists() else 'Removed'} {it}" for it in files.save()]
    if changed and not scope:
        _remove_empty(places.skill.parents[: 3 if project else 2])
    same = "It is installed already." if scope else "There is nothing to undo."
    typer.echo("\n".join([*(changed or [same]), *notes]))
    if scope and agent == "codex":
        typer.echo(_trust(places.hooks.path, trust))


def _remove_empty(folders: Sequence[Path]) -> None:
    with suppress(OSError):  # It holds other files, and so do those above it.
        for folder in folders:
            folder.rmdir()


def _daemon(files: Files, scope: Scope | None, project: Path | None) -> list[str]:
    """It matters only where the environment names the actor, and is the same for all projects."""
    if scope and not scope.actor:
        return [DAEMON_OFF if codex.set_daemon(files, off=True) else DAEMON_ON]
    if not project:
        codex.set_daemon(files, off=False)
    return []


def _trust(path: Path, trust: bool) -> str:
    hooks = codex.untrusted(path)
    if hooks is None:
        return "Codex skips the hooks until you trust them in /hooks, in a project that it trusts."
    if hooks and not trust and sys.stdin.isatty():
        commands = "".join(f"  {hook['command']}\n" for hook in hooks)
        trust = typer.confirm(f"Codex runs only hooks that you trust:\n{commands}Trust them?", True)
    if hooks and not trust:
        return "Codex skips the hooks until you trust them: add --trust, or use its /hooks."
    codex.record_trust(hooks)
    return "Codex trusts the hooks."
