"""Codex, as `codex exec`. Its sandbox has no network, so it works through the MCP server."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from bot.runner.clients.adapter import SERVER, Server, Transcript, event_in
from contracts.runs.model import Usage

_APPROVE = f"mcp_servers.{SERVER}.default_tools_approval_mode=approve"
_CHOOSES_SANDBOX = ("-s", "--sandbox", "--approve-for-me", "--dangerously-bypass-approvals")
_MAY_NOT_EDIT = re.compile("file change approval is not supported|blocked by read-only sandbox")
_RESET = re.compile(r"again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)")


class Codex:
    program, title, login = "codex", "Codex", "codex login"
    takes_server, counts_whole_session = True, True

    def arguments(self, own: Sequence[str], server: Server, session: str | None) -> list[str]:
        settings = {
            "command": server.command,
            "args": server.args,
            "env_vars": server.variables,
            "required": True,
            "startup_timeout_sec": 60,
        }
        ours = (
            f"--config=mcp_servers.{SERVER}.{key}={json.dumps(value, ensure_ascii=False)}"
            for key, value in settings.items()
        )
        return ["exec", "--json", *ours, *own, *(("resume", session) if session else ()), "-"]

    def allowing(self, own: Sequence[str]) -> list[str]:
        words = [re.sub("read-only$", "workspace-write", word) for word in own]
        if not any(word.startswith(_CHOOSES_SANDBOX) for word in words):
            words += ["--sandbox", "workspace-write"]
        return words if _APPROVE in words else [*words, "-c", _APPROVE]

    def read(self, lines: Iterable[str]) -> Transcript:
        found = Transcript()
        for line in lines:
            event = event_in(line)
            if _is_denial(event.get("item") or {}) if event else _MAY_NOT_EDIT.search(line):
                found = replace(found, trouble="permissions")
            elif event.get("type") == "thread.started":
                found = replace(found, session=event.get("thread_id"))
            elif event.get("type") == "turn.completed":
                found = replace(found, usage=_usage(event.get("usage") or {}))
            elif event.get("type") == "turn.failed":
                found = _failed(found, _error(event))
        return found


def _error(holder: Mapping[str, Any]) -> str:
    return str((holder.get("error") or {}).get("message"))


def _is_denial(item: Mapping[str, Any]) -> bool:
    return item.get("server") == SERVER and "approval" in _error(item)


def _usage(counts: Mapping[str, int]) -> Usage:
    """Its input includes what was cached."""
    cached = counts.get("cached_input_tokens", 0)
    return Usage(
        input_tokens=counts.get("input_tokens", cached) - cached,
        output_tokens=counts.get("output_tokens"),
        cached_tokens=cached,
    )


def _failed(found: Transcript, message: str) -> Transcript:
    if "hit your usage limit" in message:
        today = datetime.now().astimezone().date()
        return replace(found, trouble="limit", resets_at=reset_in(message, today))
    return replace(found, trouble="login") if "401 Unauthorized" in message else found


def reset_in(message: str, today: date) -> datetime | None:
    """It is in local time, with no date if it is today, and the seconds are cut off."""
    with suppress(ValueError):
        if found := _RESET.search(message):
            day = f"{found[1]} {found[2]}" if found[1] else f"{today:%b %d %Y}"
            at = datetime.strptime(f"{day} {found[3]}", "%b %d %Y %I:%M %p").astimezone()
            return at + timedelta(minutes=1)
    return None
