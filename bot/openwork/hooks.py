"""The hooks of Claude Code and Codex. Whatever happens, they exit 0."""

import json
import os
import sys
import threading
import time
from typing import Any, NoReturn

from bot.openwork.state import Scope, State, editing

TIME_LIMIT = 25.0
FRESH_FOR = 300.0
BLOCK_EVERY = 3600.0
MOST_IN_A_BLOCK = 10


def run_hook(name: str, scope: Scope) -> NoReturn:
    watchdog = threading.Timer(TIME_LIMIT, os._exit, [0])
    watchdog.daemon = True
    watchdog.start()
    try:
        if name not in HOOKS:
            raise ValueError(f"Name a hook: {' or '.join(HOOKS)}.")
        if output := HOOKS[name](scope):
            print(json.dumps(output), flush=True)
    except BaseException as error:
        print(f"open-work: {str(error) or type(error).__name__}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)  # An ordinary exit can still fail, on a closed pipe, or wait for a thread.


def _input() -> dict[str, Any] | None:
    try:
        given = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
    except ValueError:
        return None
    return given if isinstance(given, dict) else None


def session_start(scope: Scope) -> dict[str, Any]:
    from bot.openwork.session import briefing

    session = (_input() or {}).get("session_id")
    text = briefing(scope, session if isinstance(session, str) else None)
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}


def stop(scope: Scope) -> dict[str, Any] | None:
    """Unreadable input might have said `stop_hook_active`, so it never blocks."""
    given = _input()
    if given is None or given.get("stop_hook_active"):
        return None
    with editing(scope.path) as state:
        if 0 <= time.time() - state.tried_at < FRESH_FOR and not _neglected(state):
            _notice(state)
            return None
        # Saved first, so that while GitHub is down only one stop in a while waits for it.
        noticed, state.noticed, state.tried_at = state.noticed, {}, time.time()
        state.overdue_at = {}
    return _check_afresh(scope, noticed)


def _check_afresh(scope: Scope, noticed: dict[str, float]) -> dict[str, Any] | None:
    from bot.openwork.session import PATIENCE, fetch, save_times
    from handlers.views.open_work import stop_reason

    listing = fetch(scope, within=PATIENCE)
    with editing(scope.path) as state:
        save_times(state, listing)
        state.noticed = noticed
        names = _neglected(state)[:MOST_IN_A_BLOCK]
        _notice(state)
        state.blocked_at |= dict.fromkeys(names, state.now())
    return {"decision": "block", "reason": stop_reason(listing, names)} if names else None


def _neglected(state: State) -> list[str]:
    """A disposition or a move changes when an item is overdue, so an equal time is no touch."""
    return [
        item
        for item, at in state.overdue_at.items()
        if state.noticed.get(item) == at
        and state.now() - state.blocked_at.get(item, 0) >= BLOCK_EVERY
    ]


def _notice(state: State) -> None:
    now = state.now()
    state.noticed = {item: at for item, at in state.overdue_at.items() if at <= now}
    state.blocked_at = {item: at for item, at in state.blocked_at.items() if now - at < BLOCK_EVERY}


HOOKS = {"session-start": session_start, "stop": stop}
