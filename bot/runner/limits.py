"""When a runner takes no work, whatever its agenda: the daily cap, and the breaker."""

from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from contracts.core.refs import ItemRef

DAY = timedelta(days=1)
FAILURES_TO_TRIP = 3
FIRST_PAUSE, LONGEST_PAUSE = timedelta(minutes=15), timedelta(hours=4)


class Hold(NamedTuple):
    reason: str
    until: datetime | None = None


class DailyCap:
    """The starts are in a file, so that a runner that keeps restarting is capped too."""

    def __init__(self, file: Path, most: int) -> None:
        self._file, self._most = file, most

    def count(self, now: datetime) -> None:
        if not self._recent(now):
            self._file.unlink(missing_ok=True)
        with self._file.open("a") as file:
            file.write(f"{now.isoformat()}\n")

    def room(self, now: datetime) -> int:
        return self._most - len(self._recent(now))

    def hold(self, now: datetime) -> Hold | None:
        if len(recent := self._recent(now)) < self._most:
            return None
        reason = f"It has made {len(recent)} runs in 24 hours, and --runs-per-day is {self._most}."
        return Hold(reason, recent[-self._most] + DAY)

    def _recent(self, now: datetime) -> list[datetime]:
        found = []
        for line in self._file.read_text().split() if self._file.exists() else ():
            with suppress(ValueError, TypeError):  # A line that a crash cut short.
                if now - (at := datetime.fromisoformat(line)) < DAY:
                    found.append(at)
        return sorted(found)


class Breaker:
    """Starts that fail on one item blame the item. On several, they blame the machine."""

    def __init__(self) -> None:
        self._failed: list[ItemRef] = []
        self._hold: Hold | None = None
        self._pause = FIRST_PAUSE

    @property
    def is_on_trial(self) -> bool:
        """It has tripped, and no start has worked since."""
        return self._hold is not None

    def worked(self) -> None:
        self._failed, self._hold, self._pause = [], None, FIRST_PAUSE

    def failed(self, ref: ItemRef, why: str, now: datetime) -> None:
        self._failed.append(ref)
        is_general = len(self._failed) >= FAILURES_TO_TRIP and len(set(self._failed)) > 1
        if is_general and not self.hold(now):
            reason = f"The last {len(self._failed)} starts failed. {why}"
            self._hold = Hold(reason, now + self._pause)
            self._pause = min(2 * self._pause, LONGEST_PAUSE)

    def hold(self, now: datetime) -> Hold | None:
        return self._hold if self._hold and self._hold.until and now < self._hold.until else None
