"""The stall report's hidden part, and the report issue as a read found it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2s
from typing import Self

from pydantic import Field

from contracts.core.base import Model
from contracts.notifications.told import Telling
from contracts.report.findings import Finding, StallCode

TITLE = "Stall report"
MOST_KEYS = 400
MOST_FOUND = 50
"""What fits the body. Any more stay on the list until these have run out."""


def stall_key(finding: Finding) -> str:
    """What makes it the same stall. It survives a restart, a renaming and an upgrade."""
    return _key(finding, finding.about)


def _worded_key(finding: Finding) -> str:
    """The key under which format 1 stored it."""
    return _key(finding, finding.what)


def _key(finding: Finding, about: str) -> str:
    number = finding.item.number if finding.item else 0
    detail = about if _is_undated(finding) else int(finding.since.timestamp())
    identity = f"{number} {finding.code} {finding.owner} {detail}"
    return blake2s(identity.encode(), digest_size=5).hexdigest()


def _is_undated(finding: Finding) -> bool:
    """These are dated by when a process noticed them, which a restart changes."""
    return finding.item is None or finding.code == StallCode.UNWRITABLE


class Stalls(Model):
    """A set of stalls that stays small: the newest go by key, and all up to `horizon` belong."""

    horizon: datetime | None = None
    keys: tuple[str, ...] = ()

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> Self:
        found = list(findings)
        times = sorted(finding.counts_from for finding in found)
        horizon = times[-MOST_KEYS - 1] if len(times) > MOST_KEYS else None
        keyed = (f for f in found if horizon is None or f.item is None or f.counts_from > horizon)
        return cls(horizon=horizon, keys=tuple(sorted(map(stall_key, keyed))))

    def __contains__(self, finding: Finding) -> bool:
        if finding.item and self.horizon and finding.counts_from <= self.horizon:
            return True
        names = finding.about, finding.what, *finding.also_about
        return bool(self.keys) and any(_key(finding, name) in self.keys for name in names)

    def rekeyed(self, findings: Iterable[Finding]) -> Self:
        """With today's keys in place of format 1's."""
        undated = filter(_is_undated, findings)
        new = {_worded_key(finding): stall_key(finding) for finding in undated}
        return self.evolve(keys=tuple(sorted(new.get(key, key) for key in self.keys)))


class Unsent(Model):
    """What release 0.1 still owed a channel. The mention had been posted, so it is only read."""

    channel: str
    owner: str
    since: datetime


class Told(Model):
    """Release 0.1's last announcement, and all that it had announced by then."""

    at: datetime
    stalls: Stalls
    unsent: tuple[Unsent, ...] = ()


class ReportState(Model):
    """Ends the report's body. A comment on it ends with one too, so that it records itself."""

    version: int
    listed: Stalls | None = None
    """None when the App closed the report. A closed one that has it was closed by hand."""
    silenced: Stalls = Stalls()
    told: Told | None = None
    messages: tuple[Telling, ...] = ()
    """The latest messages to people that no card records."""
    installed_at: datetime | None = None
    """When the App was installed, which a personal token cannot ask GitHub."""
    found: dict[str, datetime] = Field(default_factory=dict)
    """By key, when the stalls were found that an outage hid, and that no card records."""
    found_up_to: datetime | None = None
    """The start of the latest such stall that was listed, in time or late."""


@dataclass(frozen=True)
class ReportIssue:
    id: str
    number: int
    url: str
    body: str
    created_at: datetime
    closed_at: datetime | None = None
    locked: bool = False
    comments: int = 0
    labels: dict[str, str] = field(default_factory=dict)
    """Node ids by name."""
    state: ReportState | None = None
    """None if someone else has edited the body."""
    told: tuple[Told, ...] = ()
    """What the body and the latest comments say was announced."""
    messages: tuple[Telling, ...] = ()
    """Those that they record."""
