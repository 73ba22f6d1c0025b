"""The coding agent that a command runs inside. The stop hook imports this, so it stays light."""

import os
from contextlib import suppress
from pathlib import Path

from bot.client.state_folder import state_folder

SESSIONS = ("CODEX_SESSION_ID", "CLAUDE_CODE_SESSION_ID")
RUN = "WAKELINE_PROCESS_TREE"
"""Only `wakeline run` sets it."""
SERVER = "wakeline"
"""The MCP server has one name, so that a run's replaces an installed one."""


def agents_session() -> str | None:
    return next(filter(None, map(os.environ.get, SESSIONS)), None)


def note_session(session: str | None) -> None:
    """For Claude Code's MCP server, whose variables outlive a `/clear` or a `/resume`."""
    if (process := os.environ.get("CLAUDE_PID", "")).isdecimal():
        with suppress(OSError):
            _file(f"claude-{process}").unlink(missing_ok=True)
            if session:
                _write(f"claude-{process}", session)


def servers_session() -> str | None:
    with suppress(OSError):
        return agents_session() and _file(f"claude-{os.getppid()}").read_text()
    return agents_session()


def in_a_run() -> bool:
    return RUN in os.environ


def note_claim() -> None:
    """Tells the stop hook that what it saved is out of date. A sandbox may forbid this."""
    with suppress(OSError):
        _write("claimed", "")


def last_claim_at() -> float:
    with suppress(OSError):
        return _file("claimed").stat().st_mtime
    return 0


def _file(name: str) -> Path:
    return state_folder() / f"open-work-{name}"


def _write(name: str, text: str) -> None:
    state_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    _file(name).write_text(text)
