"""GitHub's clock: the real one plus whatever it has been moved on by."""

import time
from datetime import UTC, datetime
from email.utils import formatdate

# A time as GitHub writes it: UTC, whole seconds. Stamps sort as the times do.
Stamp = str


def stamp(moment: datetime) -> Stamp:
    in_utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return in_utc.strftime("%Y-%m-%dT%H:%M:%SZ")


def stamp_at(seconds: float) -> Stamp:
    return stamp(datetime.fromtimestamp(seconds, UTC))


class Clock:
    def __init__(self) -> None:
        self._ahead = 0.0

    def advance(self, seconds: float) -> None:
        self._ahead += seconds

    def seconds(self) -> float:
        return time.time() + self._ahead

    def now(self, plus: float = 0) -> Stamp:
        return stamp_at(self.seconds() + plus)

    def date_header(self) -> str:
        return formatdate(self.seconds(), usegmt=True)
