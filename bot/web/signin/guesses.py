"""A limit on wrong tokens, for the sign-in form and `POST /answers`, which take the same ones."""

import math
import time
from collections import deque

from cachetools import TTLCache

MOST_WRONG = 10
WINDOW = 60


class Guesses:
    """By the peer's address. A proxy's clients count as one, since headers can be made up."""

    def __init__(self) -> None:
        self._wrong: TTLCache[str | None, deque[float]] = TTLCache(10_000, WINDOW)

    def wait(self, peer: str | None) -> int:
        """Seconds until tokens are tried again. A right one waits too, or it would stand out."""
        wrong = self._wrong.get(peer, ())
        if len(wrong) < MOST_WRONG:
            return 0
        return max(0, math.ceil(min(wrong) + WINDOW - time.monotonic()))

    def note_wrong(self, peer: str | None) -> None:
        self._wrong[peer] = deque([*self._wrong.get(peer, ()), time.monotonic()], MOST_WRONG)
