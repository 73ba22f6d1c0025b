"""Keeping what commands add to a record within one comment, beside all else that a card holds."""

from contracts.core.base import InputError
from contracts.core.markers import hidden_size
from contracts.record import Record

MOST_GATHERED = 22_000
"""Characters of a record, as it is stored."""
RESERVE = 10_000
"""For commands that move the item, so that a full record can still be passed on and closed."""


def require_room(before: Record, after: Record) -> None:
    if after is before or (size := hidden_size(after)) <= MOST_GATHERED:
        return
    moves = (before.state, before.owner, before.wake) != (after.state, after.owner, after.wake)
    if size > max(MOST_GATHERED + RESERVE * moves, hidden_size(before)):
        raise InputError("The card is too full for that. Write less, or go on in a new issue.")
