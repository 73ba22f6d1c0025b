"""Writing to an item's timeline."""

from bot.sandbox.access import Caller
from bot.sandbox.model import Event, Item


def note(caller: Caller, item: Item, kind: str, **details: object) -> None:
    """Add an event and leave the item's `updated_at` alone."""
    event = Event(repo=item.repo, kind=kind, actor=caller.account, details=details)
    item.timeline.append(caller.world.add(event))


def record(caller: Caller, item: Item, kind: str, **details: object) -> None:
    note(caller, item, kind, **details)
    item.updated_at = caller.now


def erase(item: Item, detail: str, gone: list[object]) -> None:
    """Drop the events that are about something which no longer exists."""
    item.timeline = [
        entry
        for entry in item.timeline
        if not (isinstance(entry, Event) and entry.details.get(detail) in gone)
    ]
