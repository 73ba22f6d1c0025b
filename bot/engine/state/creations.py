"""Creating is not idempotent, and lists lag. This keeps a thing from being created twice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from cachetools import LRUCache, TTLCache

from bot.github import Unclear
from bot.github.http.clock import Moment
from bot.workqueue.queue import Later

REMEMBERED = 20_000
REMEMBERED_FOR = 3600


class Creations:
    """A creation is named by a stable string, such as its marker's id."""

    def __init__(self, mark: Callable[[], Moment], lag: timedelta) -> None:
        self._mark, self._lag = mark, lag
        self._started = mark()
        self._made: TTLCache[str, bool] = TTLCache(REMEMBERED, REMEMBERED_FOR)
        # A doubt does not expire: after a long outage, the last list may still be older than it.
        self._doubts: LRUCache[str, Moment] = LRUCache(REMEMBERED)

    def was_made(self, name: str) -> bool:
        return name in self._made

    def made(self, name: str) -> None:
        self._made[name] = True

    def in_doubt(self, name: str) -> None:
        self._doubts[name] = self._mark()

    def check_absence(self, name: str, looked_at: datetime, *, inherited: bool = False) -> None:
        """Raise `Later` if a list that was read at `looked_at` could have missed the creation.

        `inherited` means that an earlier process may have tried it just before it died.
        """
        tried = self._doubts.get(name) or (self._started if inherited else None)
        # The clock counts whole seconds, so the lag may end up to one later than it seems.
        if tried and self._lag and looked_at <= tried.at + self._lag:
            until = tried.at + self._lag + timedelta(seconds=1)
            raise Later("waiting until lists show an earlier write", until)

    @contextmanager
    def attempt(self, names: Sequence[str]) -> Iterator[None]:
        try:
            yield
        except Unclear:
            for name in names:
                self.in_doubt(name)
            raise
