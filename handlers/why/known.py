"""What `wakeline why` has read of one item."""

from dataclasses import dataclass
from datetime import datetime

from contracts.core.refs import ItemRef
from contracts.core.text import moment
from contracts.ledger.card import Entry
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Finding, Summary
from contracts.snapshot import Snapshot
from contracts.workflow.labels import State


@dataclass(frozen=True)
class Known:
    snapshot: Snapshot
    summary: Summary
    policy: Policy
    entries: tuple[Entry, ...]
    """Those on the card or, with no card, those that its timeline gives."""
    missed: Entry | None
    """A deadline that has passed, and that the App has not recorded."""
    stalls: list[Finding]
    gaps: list[Finding]
    """What becomes a stall later, unless somebody acts."""

    @property
    def record(self) -> Record:
        return self.summary.record

    @property
    def carded(self) -> bool:
        return self.snapshot.stored.card is not None

    @property
    def held_by(self) -> tuple[ItemRef, ...]:
        """The items that must move before this one can."""
        record = self.record
        return tuple(sorted(record.follows)) if record.state == State.ADOPTING else record.waits_on

    def moment(self, at: datetime) -> str:
        return moment(at, self.policy.zone)
