"""An installation's primary and secondary rate limits, by the sandbox's clock."""

import math
from collections import defaultdict
from dataclasses import dataclass

from bot.sandbox.clock import Clock
from bot.sandbox.errors import Refusal
from bot.sandbox.faults import Faults

MINUTE, HOUR = 60, 3600
HOURLY_QUOTA = 5000
POINTS_A_MINUTE = {"core": 900, "graphql": 2000}
CREATIONS = {MINUTE: 80, HOUR: 500}


@dataclass
class Window:
    used: int = 0
    reset: int = 0

    @property
    def remaining(self) -> int:
        return max(0, HOURLY_QUOTA - self.used)


class PrimaryLimit(Refusal):
    def __init__(self, resource: str, reset: int, status: int = 403) -> None:
        headers = quota_headers(resource, Window(HOURLY_QUOTA, reset))
        super().__init__(status, "API rate limit exceeded for this account.", headers=headers)


class SecondaryLimit(Refusal):
    def __init__(self, retry_after: int | None, status: int = 403) -> None:
        message = "You have exceeded a secondary rate limit. Please wait a few minutes."
        headers = {} if retry_after is None else {"retry-after": str(retry_after)}
        super().__init__(status, message, headers=headers)


def quota_headers(resource: str, quota: Window) -> dict[str, str]:
    return {
        "x-ratelimit-limit": str(HOURLY_QUOTA),
        "x-ratelimit-remaining": str(quota.remaining),
        "x-ratelimit-used": str(quota.used),
        "x-ratelimit-reset": str(quota.reset),
        "x-ratelimit-resource": resource,
    }


class Limits:
    """`payer` is an installation's id, or None for the accounts, which are never limited."""

    def __init__(self, clock: Clock, faults: Faults) -> None:
        self._clock = clock
        self._faults = faults
        self._windows: dict[tuple[int | None, str, int], Window] = defaultdict(Window)

    def quota(self, payer: int | None, resource: str) -> Window:
        return self._window(payer, resource, HOUR)

    def spend(
        self, payer: int | None, resource: str, cost: int, endpoint: str, is_write: bool
    ) -> None:
        if not self._applies(payer):
            return
        quota = self.quota(payer, resource)
        if not quota.remaining:
            raise PrimaryLimit(resource, quota.reset)
        points = self._window(payer, endpoint, MINUTE)
        self._refuse_if_full(points, POINTS_A_MINUTE[resource])
        points.used += 5 if is_write else 1
        quota.used += cost

    def refund(self, payer: int | None) -> None:
        """A 304 costs no primary quota."""
        if self._applies(payer):
            self.quota(payer, "core").used -= 1

    def create_content(self, payer: int | None) -> None:
        if not self._applies(payer):
            return
        windows = {span: self._window(payer, "content", span) for span in (HOUR, MINUTE)}
        for span, window in windows.items():
            self._refuse_if_full(window, CREATIONS[span])
        for window in windows.values():
            window.used += 1

    def _applies(self, payer: int | None) -> bool:
        return payer is not None and self._faults.settings.rate_limits

    def _window(self, payer: int | None, name: str, span: int) -> Window:
        window, now = self._windows[payer, name, span], self._clock.seconds()
        if window.reset <= now:
            window.used, window.reset = 0, int(now) + span
        return window

    def _refuse_if_full(self, window: Window, limit: int) -> None:
        if window.used >= limit:
            raise SecondaryLimit(math.ceil(window.reset - self._clock.seconds()))
