"""What `wakeline stats` measures, as `--json` prints it."""

from datetime import date, datetime
from typing import NamedTuple

from contracts.core.base import Model


class Period(NamedTuple):
    """It includes its end, and not its start."""

    start: datetime
    end: datetime

    def holds(self, at: datetime) -> bool:
        return self.start < at <= self.end

    def before(self) -> "Period":
        return Period(self.start - (self.end - self.start), self.start)

    def split(self, count: int) -> list["Period"]:
        cuts = [self.start + (self.end - self.start) * n / count for n in range(count + 1)]
        return list(map(Period, cuts, cuts[1:]))


class Share(Model):
    count: int
    of: int

    @property
    def level(self) -> float | None:
        return self.count / self.of if self.of else None


class Times(Model):
    """Of the `count` intervals, `running` had not ended, and count with their length so far."""

    count: int
    running: int
    median_seconds: int | None
    p90_seconds: int | None

    @property
    def level(self) -> float | None:
        return self.median_seconds


Figure = Share | Times


class Measure(Model):
    """`trend` has a share or a median for each slice of both periods, or None for no cases."""

    name: str
    group: str | None = None
    current: Figure
    previous: Figure
    trend: list[float | None]


class Interruptions(Model):
    """Of one person, in the week that begins on the Monday `week`."""

    person: str
    week: date
    count: int
    acted_on: int


class Runs(Model):
    """Sums over one actor's runs with one outcome. Tokens are None if no client reported any."""

    actor: str
    outcome: str
    count: int
    seconds: int
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None


class Stats(Model):
    version: int = 1
    repo: str
    previous_since: datetime
    since: datetime
    until: datetime
    items: int
    with_ledger: int
    inherited: int
    """Open items from before the installation that nobody has taken up. No measure counts them."""
    measures: list[Measure]
    interruptions: list[Interruptions]
    runs: list[Runs]
    doubts: list[str]
