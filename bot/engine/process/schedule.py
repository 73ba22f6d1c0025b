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
FIRST_INSTALLATION_SECONDS = 3
"""Between listings while there is none, as someone is then likely to be installing the App."""


@dataclass
class _Ticker:
    count: int = 0
    at: float = field(default_factory=time.monotonic)

    def is_due(self, interval: float) -> bool:
        if time.monotonic() - self.at < interval:
            return False
        self.count, self.at = self.count + 1, time.monotonic()
        return True


class Schedule:
    def __init__(self, least_interval: float, poll: bool) -> None:
        """When polling, no webhook tells of a new installation or repository, so sweeps ask."""
        self._least_interval, self._poll = least_interval, poll
        self._sweeps_per_discovery = 1 if poll else SWEEPS_PER_DISCOVERY
        self._listing = _Ticker()
        self._tickers: WeakKeyDictionary[Installation, _Ticker] = WeakKeyDictionary()

    def listing_is_due(self, is_installed: bool) -> bool:
        interval = self._sweeps_per_discovery * self._least_interval
        if self._poll and not is_installed:
            interval = min(interval, FIRST_INSTALLATION_SECONDS)
        return self._listing.is_due(interval)

    def sweep_if_due(self, installation: Installation) -> None:
        interval = self._interval(installation)
        ticker = self._tickers.setdefault(installation, _Ticker())
        if ticker.is_due(interval):
            sweep_soon(installation, rediscover=ticker.count % self._sweeps_per_discovery == 0)
        elif _has_overslept(installation, interval):
            sweep_soon(installation)

    def _interval(self, installation: Installation) -> float:
        """An idle sweep costs a request per repository, so many of them are polled slower."""
        if len(installation.repos) <= FEW_REPOSITORIES:
            return self._least_interval
        return max(
            self._least_interval, len(installation.repos) * 3600 / REQUESTS_PER_HOUR_FOR_POLLS
        )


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
