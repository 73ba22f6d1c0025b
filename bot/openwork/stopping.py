"""Whether an agent may stop. Most stops are settled by what the last listing saved."""

import time
from typing import Any

from bot.client.coding_agent import last_claim_at
from bot.openwork.headless import is_headless
from bot.openwork.state import Scope, State, editing, read_state

FRESH_FOR = 300.0
BLOCK_EVERY = 3600.0
MOST_IN_A_BLOCK = 10
INCOMPLETE = "incomplete"


def check_stop(scope: Scope, sessions: set[str]) -> dict[str, Any] | None:
    """`sessions` are the names that this session's claims can bear."""
    saved = read_state(scope.path)
    if (_is_quiet(saved, sessions) and _overdue(saved) == saved.noticed) or is_headless():
        return None
    with editing(scope.path) as state:
        if _is_quiet(state, sessions):
            _notice(state)
            return None
        # Saved first, so that while GitHub is down only one stop in a while waits for it.
        noticed, state.noticed, state.tried_at = state.noticed, {}, time.time()
        state.overdue_at, state.held = {}, {}
    return _check_afresh(scope, sessions, noticed)


def _check_afresh(
    scope: Scope, sessions: set[str], noticed: dict[str, float]
) -> dict[str, Any] | None:
    from bot.openwork.session import PATIENCE, fetch, save_times
    from handlers.openwork.view import stop_notice, stop_reason

    listing = fetch(scope, within=PATIENCE)
    with editing(scope.path) as state:
        save_times(state, listing)
        state.noticed = noticed
        held = _unfinished(state, sessions)[:MOST_IN_A_BLOCK]
        late = _neglected(state)[: MOST_IN_A_BLOCK - len(held)]
        _notice(state)
        state.blocked_at |= dict.fromkeys([*held, *late], state.now())
        # Said as seldom as a block, or a project that is not on GitHub would nag at every turn.
        unsure = listing.incomplete and INCOMPLETE not in state.blocked_at
        if unsure:
            state.blocked_at[INCOMPLETE] = state.now()
    if held or late:
        return {"decision": "block", "reason": stop_reason(listing, late, held)}
    return {"systemMessage": stop_notice(listing)} if unsure else None


def _is_quiet(state: State, sessions: set[str]) -> bool:
    is_fresh = 0 <= time.time() - state.tried_at < FRESH_FOR and last_claim_at() < state.tried_at
    return is_fresh and not _neglected(state) and not _unfinished(state, sessions)


def _overdue(state: State) -> dict[str, float]:
    now = state.now()
    return {item: at for item, at in state.overdue_at.items() if at <= now}


def _neglected(state: State) -> list[str]:
    """A disposition or a move changes when an item is overdue, so an equal time is no touch."""
    untouched = (item for item, at in state.overdue_at.items() if state.noticed.get(item) == at)
    return [item for item in untouched if _may_block(state, item)]


def _unfinished(state: State, sessions: set[str]) -> list[str]:
    own = (item for item, session in state.held.items() if not session or session in sessions)
    return [item for item in own if _may_block(state, item)]


def _may_block(state: State, item: str) -> bool:
    return state.now() - state.blocked_at.get(item, 0) >= BLOCK_EVERY


def _notice(state: State) -> None:
    state.noticed = _overdue(state)
    state.blocked_at = {it: at for it, at in state.blocked_at.items() if not _may_block(state, it)}
