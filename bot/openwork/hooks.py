"""The hooks of the coding agents. Whatever happens, they exit 0, and say what failed."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from bot.client.coding_agent import agents_session, in_a_run, note_session
from bot.openwork.state import Scope
from bot.openwork.stopping import check_stop
from bot.openwork.time_limit import Failed, within

TIME_LIMIT = 25.0
LONGEST_ERROR = 500


def run_hook(name: str, scope: Scope) -> NoReturn:
    try:
        if name not in HOOKS:
            print(f"open-work: Name a hook: {' or '.join(HOOKS)}.", file=sys.stderr, flush=True)
        elif in_a_run():
            pass  # The runner's prompt has the work, and the App judges how the run ends.
        elif output := _answer(name, scope):
            print(json.dumps(output), flush=True)
    finally:
        os._exit(0)  # An ordinary exit can still fail, on a closed pipe, or wait for a thread.


def _answer(name: str, scope: Scope) -> Any:
    try:
        return within(TIME_LIMIT, lambda: HOOKS[name](scope))
    except (Failed, OSError) as error:
        why = " ".join(str(error).split())[:LONGEST_ERROR].removesuffix(".")
    if name == "stop":
        return {"systemMessage": f"open-work could not check for overdue items. {why}."}
    advice = "You may have some: run `open-work` to see them."
    return _context(f"open-work could not list your open items. {why}. {advice}")


def _input() -> dict[str, Any] | None:
    try:
        given = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return None
    return given if isinstance(given, dict) else None


def session_start(scope: Scope) -> dict[str, Any]:
    from bot.openwork.session import briefing

    given = _input() or {}
    session = given["session_id"] if isinstance(given.get("session_id"), str) else None
    note_session(None if given.get("source") == "startup" else session)
    _export(scope.actor, None if agents_session() else session)
    return _context(briefing(scope, session))


def _export(actor: str | None, session: str | None) -> None:
    """Claude Code and Droid read this file before each command. Droid names no session itself."""
    from shlex import quote

    lines = [f"export WAKELINE_ACTOR={quote(actor)}\n"] if actor else []
    if session and not os.environ.get("WAKELINE_SESSION"):
        lines.append(f"export WAKELINE_SESSION={quote(session)}\n")
    if path := os.environ.get("CLAUDE_ENV_FILE"):
        with suppress(OSError), Path(path).open("a") as file:
            file.writelines(lines)


def _context(text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}


def stop(scope: Scope) -> dict[str, Any] | None:
    """Unreadable input might have said `stop_hook_active`, so it never blocks."""
    given = _input()
    if given is None or given.get("stop_hook_active"):
        return None
    return check_stop(scope, {str(given.get("session_id")), os.environ.get("WAKELINE_SESSION", "")})


HOOKS = {"session-start": session_start, "stop": stop}
