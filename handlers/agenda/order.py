"""What comes first among work that is equally due."""

from collections.abc import Container

from contracts.core.refs import ItemRef
from contracts.record import Record
from handlers.claims.state import work_of
from handlers.core.index import Index


def holds_up(ref: ItemRef, index: Index, repos: Container[str] | None = None) -> int:
    """How many open items wait for this one, directly or not, in `repos` or anywhere."""
    found, frontier = {ref}, [ref]
    while frontier:
        target = frontier.pop()
        waiters = (it for it in index.waiters(target) if repos is None or it.repo in repos)
        for item in filter(None, map(index.get, waiters)):
            if item.ref not in found and not item.closed_at and _waits_for(item.record, target):
                found.add(item.ref)
                frontier.append(item.ref)
    return len(found) - 1


def _waits_for(record: Record, ref: ItemRef) -> bool:
    return ref in record.waits_on or ref in work_of(record).follows
