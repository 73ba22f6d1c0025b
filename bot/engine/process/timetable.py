"""When each installation is swept. Each has its own quota, and so its own pace."""

import time
from dataclasses import dataclass, field
from datetime import timedelta
from weakref import WeakKeyDictionary

from bot.engine.state.installation import Installation
from bot.engine.state.keys import DiscoverKey, SweepKey
from bot.github import Priority

SWEEPS_PER_DISCOVERY = 6
REQUESTS_PER_HOUR_FOR_POLLS = 1800
FEW_REPOSITORIES = 5


@dataclass
class Beat:
    count: int = 0
    at: float = field(default_factory=time.monotonic)

    def strikes(self, interval: float) -> bool:
        if time.monotonic() - self.at < interval:
            return False
        self.count, self.at = self.count + 1, time.monotonic()
        return True


class Timetable:
    def __init__(self, wanted: float) -> None:
        self._wanted = wanted
        self._listing = Beat()
        self._beats: WeakKeyDictionary[Installation, Beat] = WeakKeyDictionary()

    def listing_is_due(self) -> bool:
        return self._listing.strikes(SWEEPS_PER_DISCOVERY * self._wanted)

    def keep(self, installation: Installation) -> None:
        interval, beat = self._interval(installation), self._beats.setdefault(installation, Beat())
        if beat.strikes(interval):
            sweep_soon(installation, rediscover=beat.count % SWEEPS_PER_DISCOVERY == 0)
        elif _has_overslept(installation, interval):
            sweep_soon(installation)

    def _interval(self, installation: Installation) -> float:
        """An idle sweep costs a request per repository, so many of them are polled slower."""
        if len(installation.repos) <= FEW_REPOSITORIES:
            return self._wanted
        return max(self._wanted, len(installation.repos) * 3600 / REQUESTS_PER_HOUR_FOR_POLLS)


def sweep_soon(installation: Installation, *, rediscover: bool = False) -> None:
    key = DiscoverKey() if rediscover or not installation.discovered else SweepKey()
    installation.queue.add(key, Priority.WAKE)


def _has_overslept(installation: Installation, interval: float) -> bool:
    """GitHub's clock runs on while this machine sleeps, and webhooks are lost meanwhile."""
    missed = installation.gateway.now() - timedelta(seconds=2 * interval + 1)
    return (
        installation.swept
        and not installation.sweeping.locked()
        and installation.sweep_ended_at < missed
    )
