"""An item of the repository in memory, as the readers of ledgers give it."""

from contracts.ledger.export import Case, ItemHeading
from contracts.ledger.model import Ledger


def case_of(item):
    record = item.card.record
    heading = ItemHeading(kind="item", subject=item.subject, title="", url="", record=record)
    return Case(heading, list(item.card.ledger), {}, {None: item.repo.policy}, item.repo.now)


def ledger_of(item):
    snapshot, card = item.snapshot(), item.card
    return Ledger(
        item.subject,
        snapshot.title,
        snapshot.url,
        closed_at=item.closed_at,
        labels=tuple(item.labels),
        record=card and card.record,
        entries=card.ledger if card else (),
        told=card.told if card else (),
    )
