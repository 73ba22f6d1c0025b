"""Merging the hooks into an agent's settings, and taking them out again."""

import json
import os
import re
import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import Any

from bot.openwork.hooks import TIME_LIMIT
from bot.openwork.state import Scope, replace_file
from contracts.core.base import InputError

EVENTS = {"SessionStart": "session-start", "Stop": "stop"}
_OURS = re.compile(
    r"(?:'[^']*|(?:\S*[/\\])?)open-work(?:\.exe)?'? hook (?:session-start|stop)"
    r"(?: --(?:as|repo) \S+)*"
)


class Agent(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"

    def settings(self, project: Path | None) -> Path:
        """In a project, Claude Code has a file that is not committed, as befits a local path."""
        if self is Agent.CLAUDE:
            own = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
            return project / ".claude/settings.local.json" if project else own / "settings.json"
        own = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
        return (project / ".codex" if project else own) / "hooks.json"


def set_hooks(path: Path, scope: Scope | None) -> bool:
    """Install the hooks for `scope`, or with None remove them. Says whether the file changed."""
    try:
        before = _read(path)
        after = _merged(before, scope)
        if after != before:
            _write(path.resolve(), after)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} was left as it is: {error}") from None
    return after != before


def _read(path: Path) -> dict[str, Any]:
    text = path.read_text("utf-8-sig") if path.exists() else ""
    settings = json.loads(text.strip() or "{}")
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(e, []), list) for e in EVENTS):
        raise ValueError('expected an object such as {"hooks": {"Stop": [...]}}')
    return dict(settings)


def _write(path: Path, settings: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = path.stat().st_mode if path.exists() else 0o600
    replace_file(path, json.dumps(settings, indent=2, ensure_ascii=False) + "\n", mode)


def _merged(settings: dict[str, Any], scope: Scope | None) -> dict[str, Any]:
    hooks = dict(settings.get("hooks", {}))
    for event, name in EVENTS.items():
        groups = hooks.get(event, [])
        wanted = [] if scope is None else [_group(name, scope)]
        if [group for group in groups if _without_ours(group) != [group]] != wanted:
            hooks[event] = [kept for group in groups for kept in _without_ours(group)] + wanted
            if not hooks[event]:
                del hooks[event]
    if hooks == settings.get("hooks", {}):
        return settings
    return settings | {"hooks": hooks} if hooks else _but(settings, "hooks")


def _but(settings: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key != name}


def _without_ours(group: Any) -> list[Any]:
    """The group without our hook, or nothing if it held no other."""
    hooks = group.get("hooks") if isinstance(group, dict) else None
    if not isinstance(hooks, list) or not any(map(_is_ours, hooks)):
        return [group]
    others = [hook for hook in hooks if not _is_ours(hook)]
    return [group | {"hooks": others}] if others else []


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(_OURS.fullmatch(str(hook.get("command"))))


def _group(name: str, scope: Scope) -> dict[str, Any]:
    words = [_program(), "hook", name, *(["--as", scope.actor] if scope.actor else [])]
    words += [word for repo in scope.repos for word in ("--repo", repo)]
    hook = {"type": "command", "command": shlex.join(words), "timeout": int(TIME_LIMIT) + 5}
    matcher = {"matcher": "startup|resume|clear|compact|fork"} if name == "session-start" else {}
    return matcher | {"hooks": [hook]}


def _program() -> str:
    """By its full path, since an agent started from a desktop has a short PATH."""
    running = Path(sys.argv[0])
    return str(running.absolute()) if running.stem == "open-work" else "open-work"
