"""The card's hidden part: the record, what has been seen, what is owed, and the ledger."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Self

from pydantic import Field, JsonValue

from contracts.core.base import Model
from contracts.core.refs import Sha
from contracts.ledger.stamp import Stamp
from contracts.notifications.told import Telling
from contracts.record import Record, Subject
from contracts.workflow.effects import Effect
from contracts.workflow.events import Event, Happening

FORMAT = 2
"""Of cards, pages and reports. It rises only where an older release would do harm by writing.

A new field with a default is no reason, as every release since format 2 writes it back. A new value
in the record or among the effects is one, and so is a field that must not be overlooked.
"""
RULES = 2
"""The revision of the rules. It rises with each release that changes what a step does."""

LATE = timedelta(minutes=10)
"""How long after its time an event may still turn up in the timeline."""
MOST_IDS = 120


class Unfamiliar(Happening):
    """An event that a later release recorded, of a kind or with a value that is new."""

    kind: str


class Entry(Model):
    """One step of the fold, with all that is needed to run it again."""

    seq: int
    event: Event | Unfamiliar = Field(union_mode="left_to_right")
    recorded_at: datetime
    actor: str | None = None
    subject: Subject | None = None
    """The item, unless an earlier entry names it so. Repositories and accounts get renamed."""
    facts: dict[str, JsonValue] = Field(default_factory=dict)
    """What the step asked. The first entry of a commit adds what quiet rules asked, if new."""
    change: dict[str, JsonValue] = Field(default_factory=dict)
    """The record's fields that changed, with their new values."""
    reason: str = ""
    refused: bool = False
    restored: bool = False
    revision: Sha | None = None
    policy: Sha | None = None
    rules: int = 1
    """The revision of the rules that took the step."""
    abridged: bool = False
    """It was too large for a page, so it has lost its facts and the ends of its event's texts."""


class Seen(Model):
    """Events before `horizon` are seen. Later ones can appear out of order, so they go by id."""

    horizon: datetime | None = None
    ids: dict[str, datetime] = Field(default_factory=dict)

    def predates(self, moment: datetime) -> bool:
        return self.horizon is not None and moment < self.horizon

    def covers(self, event: Event) -> bool:
        return event.id in self.ids or self.predates(event.at)

    def including(self, events: Iterable[Event]) -> Self:
        ids = self.ids | {event.id: event.at for event in events}
        if not ids:
            return self
        times = sorted(ids.values())
        horizon = times[-1] - LATE
        if len(times) > MOST_IDS:
            horizon = max(horizon, times[-MOST_IDS])
        horizon = max(horizon, self.horizon or horizon)
        return self.evolve(horizon=horizon, ids={id: at for id, at in ids.items() if at >= horizon})


class Mark(Model):
    """An entry's `seq`, and the time of its event."""

    seq: int
    at: datetime


class Card(Model):
    version: int
    record: Record = Field(default_factory=Record)
    seen: Seen = Field(default_factory=Seen)
    owed: tuple[Effect, ...] = ()
    ledger: tuple[Entry, ...] = ()
    """The newest entries. Older ones are on pages."""
    paged_to: Mark | None = None
    """The newest entry, if even that had no room here."""
    told: tuple[Telling, ...] = ()
    """The latest messages to people that began with this item. No rule reads them."""
    stamp: Stamp | None = None
    """The process that wrote this. It is set as the card is written, and no rule reads it."""

    @property
    def newest(self) -> Mark | None:
        if not self.ledger:
            return self.paged_to
        return Mark(seq=self.ledger[-1].seq, at=self.ledger[-1].event.at)

    @property
    def next_seq(self) -> int:
        return newest.seq + 1 if (newest := self.newest) else 1

    def keeping(self, count: int) -> Self:
        """With only the last `count` entries."""
        if count:
            return self.evolve(ledger=self.ledger[-count:], paged_to=None)
        return self.evolve(ledger=(), paged_to=self.newest)


class Page(Model):
    """Entries that left the card. A page is written once and never edited."""

    version: int
    ledger: tuple[Entry, ...]
