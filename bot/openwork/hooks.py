"""The hooks of Claude Code and Codex. Whatever happens, they exit 0, and say what failed."""

import json
import os
import sys
import time
from typing import Any, NoReturn

from bot.openwork.state import Scope, State, editing, read_state
from bot.openwork.worker import Failed, within

TIME_LIMIT = 25.0
FRESH_FOR = 300.0
BLOCK_EVERY = 3600.0
MOST_IN_A_BLOCK = 10
LONGEST_ERROR = 500
INCOMPLETE = "incomplete"


def run_hook(name: str, scope: Scope) -> NoReturn:
    try:
        if name not in HOOKS:
            print(f"open-work: Name a hook: {' or '.join(HOOKS)}.", file=sys.stderr, flush=True)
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

    session = (_input() or {}).get("session_id")
    return _context(briefing(scope, session if isinstance(session, str) else None))


def _context(text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}


def stop(scope: Scope) -> dict[str, Any] | None:
    """Unreadable input might have said `stop_hook_active`, so it never blocks."""
    given = _input()
    if given is None or given.get("stop_hook_active"):
        return None
    if _is_quiet(saved := read_state(scope.path)) and _overdue(saved) == saved.noticed:
        return None
    with editing(scope.path) as state:
        if _is_quiet(state):
            _notice(state)
            return None
        # Saved first, so that while GitHub is down only one stop in a while waits for it.
        noticed, state.noticed, state.tried_at = state.noticed, {}, time.time()
        state.overdue_at = {}
    return _check_afresh(scope, noticed)


def _check_afresh(scope: Scope, noticed: dict[str, float]) -> dict[str, Any] | None:
    from bot.openwork.session import PATIENCE, fetch, save_times
    from handlers.openwork.view import stop_notice, stop_reason

    listing = fetch(scope, within=PATIENCE)
    with editing(scope.path) as state:
        save_times(state, listing)
        state.noticed = noticed
        names = _neglected(state)[:MOST_IN_A_BLOCK]
        _notice(state)
        state.blocked_at |= dict.fromkeys(names, state.now())
        # Said as seldom as a block, or a project that is not on GitHub would nag at every turn.
        unsure = listing.incomplete and INCOMPLETE not in state.blocked_at
        if unsure:
            state.blocked_at[INCOMPLETE] = state.now()
    if names:
        return {"decision": "block", "reason": stop_reason(listing, names)}
    return {"systemMessage": stop_notice(listing)} if unsure else None


def _is_quiet(state: State) -> bool:
    return 0 <= time.time() - state.tried_at < FRESH_FOR and not _neglected(state)


def _overdue(state: State) -> dict[str, float]:
    now = state.now()
    return {item: at for item, at in state.overdue_at.items() if at <= now}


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
    state.noticed = _overdue(state)
    state.blocked_at = {item: at for item, at in state.blocked_at.items() if now - at < BLOCK_EVERY}


HOOKS = {"session-start": session_start, "stop": stop}
