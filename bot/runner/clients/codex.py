"""Codex, as `codex exec`. Its sandbox has no network, so it works through the MCP server."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from bot.client.coding_agent import SERVER
from bot.runner.clients.adapter import EDIT, Server, Transcript, event_in, is_blocked
from contracts.runs.model import Usage

_APPROVE = f"mcp_servers.{SERVER}.default_tools_approval_mode=approve"
_CHOOSES_SANDBOX = ("-s", "--sandbox", "--approve-for-me", "--dangerously-bypass", "--yolo")
_GIVE_UP = "--config=features.unbounded_connection_retries=false"
"""Or it waits for a model that it cannot reach, and holds the claim, until its time is up."""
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
        resume = ("resume", session) if session else ()
        return ["exec", "--json", _GIVE_UP, *ours, *own, *resume, "-"]

    def allowing(self, own: Sequence[str]) -> list[str]:
        words = [re.sub("read-only$", "workspace-write", word) for word in own]
        if not any(word.startswith(_CHOOSES_SANDBOX) for word in words):
            words += ["--sandbox", "workspace-write"]
        return words if _APPROVE in words else [*words, "-c", _APPROVE]

    def read(self, lines: Iterable[str], worktree: Path) -> Transcript:
        found, calls = Transcript(), _Calls(worktree)
        for line in lines:
            event = event_in(line)
            if not event:
                calls.note_log(line)
            elif event.get("type") == "item.completed":
                calls.note(event["item"])
            elif event.get("type") == "thread.started":
                found = replace(found, session=event.get("thread_id"))
            elif event.get("type") == "turn.completed":
                found = replace(found, usage=_usage(event.get("usage") or {}))
            elif event.get("type") == "turn.failed":
                found = _failed(found, _error(event))
        if not found.trouble and is_blocked(calls.denied, calls.worked):
            return replace(found, trouble="permissions")
        return found


class _Calls:
    """Its edits, and its calls of our tools. Only its log says why an edit failed."""

    def __init__(self, worktree: Path) -> None:
        self._worktree = worktree
        self._denied: set[str] = set()
        self._needed_approval = self._failed_an_edit = False
        self.worked: set[str] = set()

    @property
    def denied(self) -> set[str]:
        return self._denied | ({EDIT} if self._needed_approval and self._failed_an_edit else set())

    def note_log(self, line: str) -> None:
        self._needed_approval |= "file change approval is not supported" in line
        if "blocked by read-only sandbox" in line:
            self._denied.add(EDIT)

    def note(self, item: Mapping[str, Any]) -> None:
        files = (self._worktree / it["path"] for it in item.get("changes") or ())
        is_edit = any(file.is_relative_to(self._worktree) for file in files)
        if not is_edit and item.get("server") != SERVER:
            return
        if item.get("status") == "completed":
            self.worked.add(EDIT if is_edit else item["tool"])
        elif is_edit:
            self._failed_an_edit = True
        elif "approval" in _error(item):
            self._denied.add(item["tool"])


def _error(holder: Mapping[str, Any]) -> str:
    return str((holder.get("error") or {}).get("message"))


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
    if "Connection failed" in message:
        return replace(found, advice="It could not reach its model.")
    return replace(found, trouble="login") if "401 Unauthorized" in message else found


def reset_in(message: str, today: date) -> datetime | None:
    """It is in local time, with no date if it is today, and the seconds are cut off."""
    with suppress(ValueError, OverflowError):
        if found := _RESET.search(message):
            day = f"{found[1]} {found[2]}" if found[1] else f"{today:%b %d %Y}"
            at = datetime.strptime(f"{day} {found[3]}", "%b %d %Y %I:%M %p").astimezone()
            return at + timedelta(minutes=1)
    return None
