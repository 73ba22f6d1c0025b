"""Claude Code, as `claude -p`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from bot.client.coding_agent import SERVER
from bot.runner.clients.adapter import (
    EDIT,
    Server,
    Transcript,
    events_in,
    is_blocked,
    usage_in,
    without,
)

_TOOLS = f"mcp__{SERVER}"
_ACCEPTS_EDITS = ("acceptEdits", "bypassPermissions")
_COMMANDS = "It was denied a command. To allow one, add `--allowedTools 'Bash(make test)'`."
_NO_TOOLS = f"It lacked Wakeline's tools: a rule denies `{_TOOLS}`, or `wakeline mcp` cannot start."


class Claude:
    program, title, login = "claude", "Claude Code", "claude auth login"
    takes_server, counts_whole_session = True, False

    def arguments(self, own: Sequence[str], server: Server, session: str | None) -> list[str]:
        servers = {SERVER: {"command": server.command, "args": server.args, "alwaysLoad": True}}
        return [
            *("--mcp-config", json.dumps({"mcpServers": servers})),
            *("-p", "--output-format", "stream-json", "--verbose"),
            *(("--resume", session) if session else ()),
            *own,
        ]

    def allowing(self, own: Sequence[str]) -> list[str]:
        rule = ("--allowedTools", _TOOLS)
        tools = () if rule in pairwise(own) else rule
        return [*without(own, "--permission-mode"), "--permission-mode", "acceptEdits", *tools]

    def read(self, lines: Iterable[str], worktree: Path) -> Transcript:
        start: dict[str, Any] = {}
        results, resets_at, calls = [], None, _Calls(worktree)
        for event in events_in(lines):
            if event.get("subtype") == "init":
                start = event
            elif event.get("type") == "result":
                results.append(event)
            elif limit := event.get("rate_limit_info"):
                resets_at = limit.get("resetsAt") if limit.get("status") == "rejected" else None
            calls.note(event)
        found = Transcript(start.get("session_id"), usage_in(results))
        last = results[-1] if results else {}
        if last.get("is_error") and (resets_at or last.get("api_error") == "usage_limit_reached"):
            return replace(found, trouble="limit", resets_at=_time(resets_at))
        if last.get("api_error") == "no_credential" or last.get("api_error_status") == 401:
            return replace(found, trouble="login")
        if start.get("permissionMode") in _ACCEPTS_EDITS:  # Then only a protected file is denied.
            calls.denied.discard(EDIT)
        if is_blocked(calls.denied, calls.worked):
            return replace(found, trouble="permissions")
        return replace(found, advice=_advice(start, last))


class _Calls:
    """Its edits, and its calls of our tools."""

    def __init__(self, worktree: Path) -> None:
        self._worktree = worktree
        self._names: dict[str, set[str]] = {}
        self.denied: set[str] = set()
        self.worked: set[str] = set()

    def note(self, event: Mapping[str, Any]) -> None:
        for it in event.get("permission_denials") or ():
            self.denied |= self._named(it["tool_name"], it["tool_input"])
        content = event["message"]["content"] if event.get("type") in ("assistant", "user") else ()
        for block in content if isinstance(content, list) else ():
            if block["type"] == "tool_use":
                self._names[block["id"]] = self._named(block["name"], block["input"])
            elif block["type"] == "tool_result" and not block.get("is_error"):
                self.worked |= self._names.get(block["tool_use_id"], set())

    def _named(self, tool: str, given: Mapping[str, Any]) -> set[str]:
        if tool in ("Edit", "Write"):
            file = self._worktree / str(given.get("file_path"))
            return {EDIT} if file.is_relative_to(self._worktree) else set()
        server, _, name = tool.rpartition("__")
        return {name} if server == _TOOLS else set()


def _time(seconds: Any) -> datetime | None:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(seconds, UTC)
    return None


def _advice(start: Mapping[str, Any], result: Mapping[str, Any]) -> str:
    """Most runs are denied some command, so that is named only where nothing else went wrong."""
    if "tools" in start and f"{_TOOLS}__handoff" not in start["tools"]:
        return _NO_TOOLS
    denied = {it["tool_name"] for it in result.get("permission_denials") or ()}
    return _COMMANDS if "Bash" in denied and not result.get("is_error") else ""
