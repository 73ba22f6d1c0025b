"""Claude Code, as `claude -p`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from bot.runner.clients.adapter import SERVER, Server, Transcript, events_in, usage_in, without

_TOOLS = f"mcp__{SERVER}"
_EDITS = ("Edit", "Write")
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

    def read(self, lines: Iterable[str]) -> Transcript:
        start: dict[str, Any] = {}
        results, resets_at = [], None
        for event in events_in(lines):
            if event.get("subtype") == "init":
                start = event
            elif event.get("type") == "result":
                results.append(event)
            elif limit := event.get("rate_limit_info"):
                resets_at = limit.get("resetsAt") if limit.get("status") == "rejected" else None
        found = Transcript(start.get("session_id"), usage_in(results))
        last = results[-1] if results else {}
        if last.get("is_error") and (resets_at or last.get("api_error") == "usage_limit_reached"):
            until = datetime.fromtimestamp(resets_at, UTC) if resets_at else None
            return replace(found, trouble="limit", resets_at=until)
        if last.get("api_error") == "no_credential" or last.get("api_error_status") == 401:
            return replace(found, trouble="login")
        denied = {it["tool_name"] for each in results for it in each.get("permission_denials", ())}
        if any(_is_essential(tool, start.get("permissionMode")) for tool in denied):
            return replace(found, trouble="permissions")
        if "tools" in start and f"{_TOOLS}__handoff" not in start["tools"]:
            return replace(found, advice=_NO_TOOLS)
        return replace(found, advice=_COMMANDS if "Bash" in denied else "")


def _is_essential(tool: str, mode: str | None) -> bool:
    """Where edits are accepted, one that is denied was to a file that is none of its business."""
    return tool.startswith(f"{_TOOLS}__") or (tool in _EDITS and mode != "acceptEdits")
