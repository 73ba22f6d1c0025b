"""One item's whole ledger, put together from its pages and its card."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from contracts.ledger.card import Entry
from contracts.notifications.told import Telling
from contracts.record import Record, Subject

Run = tuple[Entry, ...]
"""Entries in order. `seq` counts from 1, and skips only where a page was lost."""


@dataclass(frozen=True)
class Ledger:
    subject: Subject
    title: str
    url: str
    closed_at: datetime | None = None
    labels: tuple[str, ...] = ()
    is_report: bool = False
    card_url: str | None = None
    record: Record | None = None
    """What the card says now. None if there is no card to trust."""
    unreadable: bool = False
    """It has a card that this release cannot read. `doubts` says why."""
    entries: Run = ()
    former: tuple[Run, ...] = ()
    """What is left from before each rebuild. `entries` tells those events again, as restored."""
    doubts: tuple[str, ...] = ()
    """What was left out, and why: sentences of plain text."""
    told: tuple[Telling, ...] = ()
    """The messages to people that its card records, or that it records as a report."""
    installed_at: datetime | None = None
    """When the App was installed. Only a report says so."""


def whole_part(run: Run) -> Run:
    """The entries before the first gap. The record after a gap is not known."""
    return run[: next((n for n, entry in enumerate(run) if entry.seq != n + 1), len(run))]


def history(entries: Sequence[Entry]) -> Iterator[tuple[Entry, Record]]:
    """Each entry with the record that it left, by the stored changes and without any rule."""
    record = Record()
    for entry in entries:
        record = record.after(entry.change)
        yield entry, record
