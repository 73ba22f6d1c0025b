"""The hours of each day in which a person is not disturbed."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from contracts.core.base import InputError

NIGHT, NEVER = "22:00-07:00", "never"
_CLOCK = r"(\d{1,2})(?:[:.](\d\d))? ?([ap]m)?"
_SPAN = re.compile(rf"{_CLOCK} ?(?:[-\u2013\u2014]|to) ?{_CLOCK}")


class QuietHours(NamedTuple):
    start: time
    end: time
    zone: tzinfo

    def end_after(self, at: datetime) -> datetime:
        """The first moment from `at` on that is not quiet."""
        local = at.astimezone(self.zone)
        has_begun, is_early = local.time() >= self.start, local.time() < self.end
        if not ((has_begun and is_early) if self.start < self.end else (has_begun or is_early)):
            return at
        day = local.date() + timedelta(days=0 if is_early else 1)
        return max(at, datetime.combine(day, self.end, self.zone).astimezone(UTC))


@lru_cache(maxsize=256)
def parse_hours(text: str) -> tuple[time, time] | None:
    """`22:00-07:00` or `10pm to 7am`. None for `never`."""
    typed = " ".join(text[:100].lower().split())
    if typed in (NEVER, "none", "off", "no", "false"):
        return None
    if (match := _SPAN.fullmatch(typed)) is None:
        raise InputError("It is not a span of hours.")
    start, end = _clock(*match.groups()[:3]), _clock(*match.groups()[3:])
    if start == end:
        raise InputError("It ends when it starts.")
    return start, end


def _clock(hours: str, minutes: str | None, half: str | None) -> time:
    hour, minute = int(hours), int(minutes or 0)
    if minute > 59 or (hour, minute) > ((12, 59) if half else (24, 0)):
        raise InputError("It names no time of day.")
    return time(hour % 12 + 12 * (half == "pm") if half else hour % 24, minute)
