"""A question that must be settled before work goes on, and what was found."""

from collections import Counter
from datetime import datetime
from typing import Literal

from contracts.core.base import Model
from contracts.workflow.labels import State
from contracts.workflow.part import Part

MOST_NOTES = 30
"""With the limits on their text, this keeps the record well within one comment."""

GATED = (State.READY, State.IN_PROGRESS, State.IN_REVIEW, State.ADOPTING)
"""The states that an item should not reach while its question is open."""
Basis = Literal["source", "measured", "model", "inference"]
Settlement = Literal["verified", "not-found", "contradicted"]


class Note(Model):
    """One `/finding`. `text` is the start of what was typed; the ledger has all of it."""

    number: int
    basis: Basis
    text: str
    by: str
    settled: Settlement | None = None

    @property
    def is_lead(self) -> bool:
        return self.basis in ("model", "inference")

    @property
    def is_grounded(self) -> bool:
        return not self.is_lead or self.settled == "verified"

    @property
    def status(self) -> str:
        return self.settled or {"source": "sourced", "measured": "measured"}.get(self.basis, "open")


class Inquiry(Model):
    """`asker` is None for a question from the brief. The item goes back to `returns_to`."""

    question: str
    since: datetime
    returns_to: State
    asker: str | None = None
    owner: str | None = None
    """Whose turn it was."""


class Research(Part):
    inquiry: Inquiry | None = None
    """While there is one, the task cannot be claimed."""
    notes: tuple[Note, ...] = ()
    """Of the open inquiry, or else of the last."""
    briefed: bool = False
    """The brief's question has been taken up, which happens once."""

    @property
    def open_leads(self) -> list[Note]:
        return [note for note in self.notes if note.status == "open"]

    @property
    def tally(self) -> str:
        """Such as `2 sourced, 1 not-found`."""
        counts = Counter(note.status for note in self.notes)
        return ", ".join(f"{count} {status}" for status, count in counts.items())
