"""Ledger pages: the comments that hold the entries which have left the card."""

from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from contracts.core.markers import LONGEST_COMMENT, hidden_size, marked
from contracts.ledger.card import FORMAT, Entry, Page

LONGEST_ENTRY = LONGEST_COMMENT - 200
"""The rest is for the page's own words."""


def pages_of(entries: Sequence[Entry], most: int) -> list[str]:
    """Each holds up to `most` characters of entries, or else one entry."""
    return [_page(batch) for batch in _batches(entries, most)]


def _batches(entries: Sequence[Entry], most: int) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    size = 0
    for entry in map(_fitting, entries):
        length = hidden_size(entry) + 1
        if batch and size + length > most:
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += length
    if batch:
        yield batch


def _fitting(entry: Entry) -> Entry:
    """The change stays whole, so the ledger still adds up. GitHub has the rest of the event."""
    if hidden_size(entry) <= LONGEST_ENTRY:
        return entry
    event = type(entry.event).model_validate(_clipped(entry.event.model_dump(mode="json")))
    return entry.evolve(event=event, facts={}, reason=entry.reason[:2000], abridged=True)


def _clipped(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {name: _clipped(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_clipped, value[:10]))
    return value[:300] if isinstance(value, str) else value


def _page(entries: list[Entry]) -> str:
    text = f"<sub>Wakeline ledger, entries {entries[0].seq} to {entries[-1].seq}.</sub>"
    return marked(text, "page", Page(version=FORMAT, ledger=tuple(entries)))
