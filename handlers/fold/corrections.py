"""Finding refused commands that were edited since. An edit runs nothing, so the writer is told."""

from collections.abc import Iterable, Iterator

from contracts.ledger.card import Card, Entry
from contracts.workflow.events import Commanded, Commented, Event

_SUFFIX = ":corrected"


def corrections(events: Iterable[Event], card: Card) -> Iterator[Commented]:
    """Each such comment once more, dated by its edit."""
    for event in events:
        if isinstance(event, Commented) and event.edited_at and _awaits_word(event, card.ledger):
            yield event.evolve(id=event.id + _SUFFIX, at=event.edited_at)


def is_correction(event: Commented) -> bool:
    return event.id.endswith(_SUFFIX)


def _awaits_word(comment: Commented, ledger: Iterable[Entry]) -> bool:
    """It was refused before the edit, and its writer has given no command since."""
    waits = False
    for entry in ledger:
        command = entry.event
        if not isinstance(command, Commanded) or command.account != comment.account:
            continue
        if command.comment != comment.id:
            waits = False
        elif entry.refused and command.fault != "edited" and comment.edited_at:
            waits = entry.recorded_at.replace(microsecond=0) <= comment.edited_at
    return waits
