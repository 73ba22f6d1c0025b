"""How long a watcher rests, so that all who share a token leave most of it for real work.

They need not know of each other: GitHub tells each what remains, and each holds back while that is
less than an even use of the hour would have left.
"""

from collections.abc import Iterable
from datetime import datetime

from gidgethub.sansio import RateLimit

HOUR = 3600
KEPT, AT_ONCE = 0.4, 0.1
"""Parts of an hourly limit: what is left for others, and what may be spent with no rest."""
LONGEST_REST = 120.0
"""Seconds. Others may use the token heavily, and the watcher must not go blind for that."""
LAST_RESERVE = 0.1
"""Below this part of a limit, a watcher spends nothing until the limit is reset."""


def rest(limits: Iterable[RateLimit], now: datetime) -> float:
    """In seconds."""
    return max((_rest(limit, now) for limit in limits if limit.limit), default=0)


def _rest(limit: RateLimit, now: datetime) -> float:
    to_reset = max(0, (limit.reset_datetime - now).total_seconds())
    left = limit.remaining / limit.limit
    if left < LAST_RESERVE:
        return to_reset
    lasts = (left - KEPT) / (1 - KEPT - AT_ONCE) * HOUR
    return max(0, min(to_reset - lasts, to_reset, LONGEST_REST))
