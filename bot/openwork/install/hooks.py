"""Merging the two hooks into a table of events, and taking them out again."""

import re
import shlex
import sys
from pathlib import Path
from typing import Any

from bot.openwork.hooks import TIME_LIMIT
from bot.openwork.install.files import Document, Files, Place, drop, lookup, table
from bot.openwork.state import Scope

EVENTS = {"SessionStart": "session-start", "Stop": "stop"}
_OURS = re.compile(
    r"(?:'[^']*|(?:\S*[/\\])?)open-work(?:\.exe)?'? hook (?:session-start|stop)"
    r"(?: --(?:as|repo) \S+)*"
)


def set_hooks(files: Files, place: Place, scope: Scope | None) -> None:
    """Install the hooks for `scope`, or with None remove them."""
    with files.editing(place.path) as document:
        for event, name in EVENTS.items():
            groups = groups_of(document, place, event)
            if merged := _merged(groups, scope and _group(name, scope)):
                table(document, *place.keys)[event] = merged
            elif groups:
                drop(document, *place.keys, event)


def is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(_OURS.fullmatch(str(hook.get("command"))))


def program(name: str) -> str:
    """By its full path, since an agent started from a desktop has a short PATH."""
    running = Path(sys.argv[0])
    return str(running.absolute().with_stem(name)) if running.stem == "open-work" else name


def groups_of(document: Document, place: Place, event: str) -> list[Any]:
    groups = lookup(document, *place.keys, event) or []
    if not isinstance(groups, list):
        raise ValueError(f"expected a list under {event}")
    return groups


def _merged(groups: list[Any], ours: dict[str, Any] | None) -> list[Any]:
    """Ours keeps its position, by which Codex knows which hooks are trusted."""
    kept = [_without_ours(group) for group in groups]
    if ours:
        kept.insert(kept.index([]) if [] in kept else len(kept), [ours])
    return [group for each in kept for group in each]


def _without_ours(group: Any) -> list[Any]:
    """The group without our hook, or nothing if it held no other."""
    hooks = lookup(group, "hooks")
    if not isinstance(hooks, list) or not any(map(is_ours, hooks)):
        return [group]
    others = [hook for hook in hooks if not is_ours(hook)]
    return [group | {"hooks": others}] if others else []


def _group(name: str, scope: Scope) -> dict[str, Any]:
    command = shlex.join([program("open-work"), "hook", name, *scope.options])
    hook = {"type": "command", "command": command, "timeout": int(TIME_LIMIT) + 5}
    matcher = {"matcher": "startup|resume|clear|compact|fork"} if name == "session-start" else {}
    return matcher | {"hooks": [hook]}
