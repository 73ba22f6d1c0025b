"""How many items GitHub can put in a page before it times out."""

from collections.abc import Hashable
from datetime import datetime, timedelta

KEPT_FOR = timedelta(days=1)
"""Then twice the size is tried, so that one bad hour does not shrink the pages for good."""


class PageSizes:
    def __init__(self) -> None:
        self._reduced: dict[Hashable, tuple[int, datetime]] = {}

    def most(self, key: Hashable, wanted: int, now: datetime) -> int:
        size, since = self._reduced.get(key, (wanted, now))
        if now - since >= KEPT_FOR:
            size = min(2 * size, wanted)
            self.reduce(key, size, now)
        return min(size, wanted)

    def reduce(self, key: Hashable, size: int, now: datetime) -> None:
        self._reduced[key] = size, now
