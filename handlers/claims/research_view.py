"""The card's lines about the record's research."""

from contracts.claims.research import Note
from contracts.core.text import plain
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot

NOTES_SHOWN = 10


def details(record: Record, snapshot: Snapshot, policy: Policy) -> list[str]:
    if (part := record.research) is None or not (part.inquiry or part.notes):
        return []
    if part.inquiry is None:
        return [f"Research: {part.tally}."]
    question = plain(part.inquiry.question) or "open"
    shown = sorted(part.notes, key=lambda note: (note.status != "open", -note.number))[:NOTES_SHOWN]
    return [
        f"Research: {question} ({part.tally or 'no findings yet'})",
        *(_line(note) for note in part.notes if note in shown),
    ]


def _line(note: Note) -> str:
    status = f", {note.settled or '**an open lead**'}" if note.is_lead else ""
    return f"Finding {note.number} ({note.basis}{status}): {plain(note.text, 120)}"
