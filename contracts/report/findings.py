"""Stalls, and the small view of an item that is enough to find them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pydantic import ConfigDict, Field

from contracts.core.base import Model
from contracts.core.refs import ItemRef
from contracts.notifications.told import Attention
from contracts.record import Record, Subject


class StallCode(StrEnum):
    """From the most urgent to the least."""

    BAD_POLICY = "bad-policy"
    GATE_BYPASSED = "gate-bypassed"
    TAMPERED = "tampered"
    UNGATED = "ungated"
    UNWRITABLE = "unwritable"
    STOPPED = "stopped"
    NO_HANDOFF = "no-handoff"
    UNMERGED = "unmerged"
    STALE_VERDICT = "stale-verdict"
    UNREVIEWED = "unreviewed"
    UNRESOLVED = "unresolved"
    OVERDUE = "overdue"
    DEAD_WAKE = "dead-wake"
    UNKNOWN_OWNER = "unknown-owner"
    NO_OWNER = "no-owner"
    NO_WAKE = "no-wake"
    UNADOPTED = "unadopted"
    BAD_BRIEF = "bad-brief"
    SNOOZED = "snoozed"
    UNVERIFIED_CLOSE = "unverified-close"


class Finding(Model):
    """A gap. It is a stall from `counts_from`, and until `expires` if nothing can fix it."""

    model_config = ConfigDict(serialize_by_alias=True)

    code: StallCode
    item: ItemRef | None
    """None when the gap is the repository's own."""
    about: str = ""
    """Tells apart the undated stalls of one code and item. A release may reword `what`."""
    also_about: tuple[str, ...] = Field(default=(), exclude=True)
    """What else it may have gone by, if it was told before all of its items had been read."""
    since: datetime
    counts_from: datetime
    expires: datetime | None = None
    owner: str
    """Who owes the fixing."""
    what: str
    """What stopped: a sentence of safe Markdown."""
    fix: str = Field(serialization_alias="mend")
    """A command to paste if it starts with a slash; otherwise a sentence of safe Markdown."""

    @property
    def fix_is_command(self) -> bool:
        return self.fix.startswith("/")

    def holds_at(self, now: datetime) -> bool:
        return self.counts_from <= now and (self.expires is None or now < self.expires)


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Why the App cannot write on an item."""

    since: datetime
    why: str
    fix: str


@dataclass(frozen=True, slots=True)
class Summary:
    subject: Subject
    title: str
    url: str
    record: Record
    closed_at: datetime | None = None
    predates_app: bool = False
    ignored: bool = False
    pending: bool = False
    """The App has yet to commit a change, so the record is not one to judge the item by."""
    obstacle: Obstacle | None = None
    acts: tuple[tuple[str, datetime], ...] = ()
    """When each agent last did something here."""
    passes_on: bool = False
    """The App will pass the turn on when its time is up, so that is no stall."""
    attention: Attention | None = None
    priority: int = 0
    """By its labels. Lower comes first, and 0 is an item with none."""
    pauses: bool = False
    """It wears the label that stops the repository's runners."""
    links: tuple[ItemRef, ...] = ()
    """The issues that a pull request says it closes."""
    former_bases: tuple[str, ...] = ()

    @property
    def ref(self) -> ItemRef:
        return self.subject.ref
