"""One item as a single read found it."""

from dataclasses import dataclass, field
from datetime import datetime

from contracts.board.model import BoardEntry
from contracts.core.refs import Sha
from contracts.ledger.card import Card, Entry
from contracts.record import Subject
from contracts.workflow.events import Event, Rebuilt
from contracts.workflow.facts import Facts

CHECK_NAME = "wakeline/verdict"


@dataclass(frozen=True)
class Timeline:
    """The item's latest events, by others, and the traces that the App left among them."""

    events: tuple[Event, ...] = ()
    starts_at: datetime | None = None
    """The time of the oldest event in view, or None if the whole timeline is in view."""
    said: frozenset[str] = frozenset()
    """Ids of the `Say` effects whose comments exist."""
    awaiting_reaction: frozenset[str] = frozenset()
    """Comments in view that lack the App's 👍."""
    ids: frozenset[str] = frozenset()
    """All in view that a webhook can announce: every node, and the merge group's SHA."""
    written_at: frozenset[datetime] = frozenset()
    """When the App posted its comments that are in view."""
    lagging: bool = False
    """The item's labels or state show a change that the timeline does not show yet."""


@dataclass(frozen=True)
class StoredCard:
    """The card comment. Without `id` none exists; without `card` it cannot be used."""

    id: str | None = None
    card: Card | None = None
    lost: Rebuilt | None = None
    unreadable: str | None = None
    """Why a card that nobody tampered with must be left as it is."""
    twins: tuple[str, ...] = ()
    pages: frozenset[str] = frozenset()
    """Digests of the ledger pages among the latest comments."""

    @property
    def ledger(self) -> tuple[Entry, ...]:
        return self.card.ledger if self.card else ()


@dataclass(frozen=True)
class CheckRun:
    """One of the App's own check runs."""

    id: int
    conclusion: str | None
    external_id: str


@dataclass(frozen=True)
class Snapshot:
    id: str
    subject: Subject
    title: str
    url: str
    updated_at: datetime
    body: str = ""
    """Unparsed, until a rule asks for the brief."""
    closed_at: datetime | None = None
    locked: bool = False
    is_report: bool = False
    labels: dict[str, str] = field(default_factory=dict)
    """Node ids by name."""
    taken_labels: frozenset[str] = frozenset()
    """Names of ours, in lower case, that mean something else in this repository."""
    timeline: Timeline = field(default_factory=Timeline)
    stored: StoredCard = field(default_factory=StoredCard)
    facts: Facts = field(default_factory=dict)
    head: Sha | None = None
    base_sha: Sha | None = None
    queued: bool = False
    """It is in a merge queue."""
    check: CheckRun | None = None
    """The App's latest check run on the head."""
    boards: dict[str, BoardEntry] = field(default_factory=dict)
    """Its project items, by board name."""
    installed_at: datetime | None = None
    """None for a reader that is not the App, and so runs no commands and sends no notices."""
    app_slug: str = ""
    """What people type after `@` to address the App."""

    @property
    def open(self) -> bool:
        return self.closed_at is None
