"""The card's lines about the record's request."""

from contracts.policy import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot


def details(record: Record, snapshot: Snapshot, policy: Policy) -> list[str]:
    return []
