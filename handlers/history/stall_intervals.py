"""For how long each finding held."""

from dataclasses import dataclass
from datetime import datetime

from contracts.policy.model import Policy
from contracts.report.findings import Finding, StallCode, Summary
from handlers.core.index import Index
from handlers.fold.findings import findings, next_change


@dataclass
class StallInterval:
    """One cause and one owner without a break. `item` is as it stood at the start."""

    finding: Finding
    item: Summary
    start: datetime
    end: datetime | None = None

    @property
    def is_stall(self) -> bool:
        """A finding that expires tells of something done, and of nothing that waits."""
        return self.finding.expires is None

    def holds_at(self, at: datetime) -> bool:
        return self.start <= at and (self.end is None or at < self.end)


class StallIntervals:
    """Follows one item through time. It sees no other item, and so no cycle of waits."""

    def __init__(self, policy: Policy) -> None:
        self.found: list[StallInterval] = []
        self._policy = policy
        self._running: dict[tuple[StallCode, str], StallInterval] = {}

    def follow(self, item: Summary, start: datetime, end: datetime) -> None:
        """The item stood so from `start` until just before `end`."""
        index = Index()
        at: datetime | None = start
        while at and at < end:
            self._note(item, findings(item, index, self._policy, at), at)
            at = next_change(item, index, self._policy, at)

    def close(self, at: datetime) -> None:
        while self._running:
            self._running.popitem()[1].end = at

    def _note(self, item: Summary, found: list[Finding], at: datetime) -> None:
        holding = {(finding.code, finding.owner): finding for finding in found}
        for key in self._running.keys() - holding.keys():
            self._running.pop(key).end = at
        for key, finding in holding.items():
            if key not in self._running:
                self._running[key] = StallInterval(finding, item, at)
                self.found.append(self._running[key])
