"""Knowing when the App cannot work. It goes by memory, since GitHub may be out of reach."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

import structlog

from bot.engine.state.installation import Installation
from bot.engine.state.keys import DiscoverKey, SweepKey
from bot.github import Deferred
from bot.github.http.clock import Clock, Moment

LONG = timedelta(minutes=10)
"""A shorter failure is worth nobody's attention: the App catches up by itself."""
EVERYTHING = 0
"""Stands for an installation's id, where the whole process cannot work."""

log = structlog.get_logger()


@dataclass
class Trouble:
    since: Moment
    lasts_until: datetime
    """At least: the time of the last failure, or the end of a rate limit."""
    error: Exception | None = None
    is_outage: bool = False
    told: set[str] = field(default_factory=set)
    """The names of the channels that have heard of it."""


class Outages:
    """A trouble lasts from a failure to the next success. It is an outage once it proves long."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._troubles: dict[int, Trouble] = {}

    @property
    def current(self) -> dict[int, Trouble]:
        return {id: trouble for id, trouble in self._troubles.items() if trouble.is_outage}

    def failed(self, id: int, error: Exception, *, for_good: bool = False) -> None:
        """Only a new error shows that it goes on: an old one may just be waiting for its retry."""
        now = self.clock.now()
        if id not in self._troubles:
            self._troubles[id] = Trouble(self.clock.mark(), now)
        if (trouble := self._troubles[id]).error is error:
            return
        trouble.error = error
        trouble.lasts_until = error.until if isinstance(error, Deferred) else now
        if not trouble.is_outage and (for_good or trouble.lasts_until - trouble.since.at >= LONG):
            trouble.is_outage = True
            log.warning("cannot work", installation=id or None, reason=str(error))

    def end(self, id: int) -> None:
        if (trouble := self._troubles.pop(id, None)) and trouble.is_outage:
            log.info("outage over", installation=id or None)

    def keep_only(self, ids: set[int]) -> None:
        for id in self._troubles.keys() - ids:
            del self._troubles[id]

    def follow_sweeps(self, installation: Installation) -> None:
        """Sweeps never stop, and whatever stops the App stops them."""
        trouble = self._troubles.get(installation.id)
        if trouble and _has_recovered(installation, trouble):
            self.end(installation.id)
        elif error := _sweep_failure(installation):
            self.failed(installation.id, error)


def _has_recovered(installation: Installation, trouble: Trouble) -> bool:
    """A limit ends at a known second. A failure may follow a sweep within the same one."""
    earliest = trouble.lasts_until + timedelta(seconds=not isinstance(trouble.error, Deferred))
    times = (repo.swept_at for repo in installation.repos.values())
    return installation.discovered and all(at and at >= earliest for at in times)


def _sweep_failure(installation: Installation) -> Exception | None:
    keys = DiscoverKey(), SweepKey(), *map(SweepKey, installation.repos)
    setbacks = filter(None, map(installation.queue.setbacks.get, keys))
    latest = max(setbacks, key=lambda setback: setback.retry_at, default=None)
    return latest.error if latest else None
