"""An event in a few words of plain text."""

from contracts.core.text import one_line
from contracts.ledger.card import Unfamiliar
from contracts.workflow.events import (
    BaseChanged,
    Commanded,
    Due,
    Event,
    LabelChanged,
    Relayed,
    Reviewed,
    StatusMoved,
)

_WORDS = {
    "talk": "comment",
    "observed": "observation",
    "comment-deleted": "comment deleted",
    "rebuilt": "card rebuilt",
    "dismissed": "review dismissed",
    "remarked": "review comments",
    "review-requested": "review requested",
    "review-unrequested": "review request removed",
    "ready": "ready for review",
    "drafted": "converted to draft",
    "enqueued": "added to the merge queue",
    "dequeued": "removed from the merge queue",
}


def cause_of(event: Event | Unfamiliar) -> str:
    return one_line(_spelt(event), 100)


def _spelt(event: Event | Unfamiliar) -> str:
    match event:
        case Commanded(line=line):
            options = (f"{name}={value}" for name, value in line.options.items())
            return " ".join([f"/{line.name}", line.text, *options])
        case LabelChanged():
            return f"{event.kind} {event.name}"
        case Due():
            return f"deadline {event.deadline}"
        case Reviewed():
            return f"review: {event.state.replace('_', ' ')}"
        case BaseChanged():
            return f"base changed to {event.after}"
        case StatusMoved():
            return f"board status {event.status}"
        case Relayed():
            return f"relay {event.topic}"
    return _WORDS.get(event.kind, event.kind)
