"""When labels may be written in the same request as the card.

GitHub runs the later parts of a request even if the first fails. The labels are then ahead of the
card until the pass is tried again, which must come to the same decision. If the App dies
first, its next sweep reads the item, since that covers those closed lately too.
"""

from collections.abc import Sequence

from contracts.policy.model import Policy
from contracts.report.findings import Finding
from contracts.snapshot import Snapshot
from contracts.workflow.events import LabelChanged, Rebuilt
from contracts.workflow.labels import STALLED
from handlers.fold.decide import Decision
from handlers.fold.projection import Difference, difference, project


def labels_with_the_card(
    decision: Decision, found: Sequence[Finding], snapshot: Snapshot, policy: Policy
) -> Difference:
    """Nothing, unless labels are all that is left to write and no input came from them."""
    stored, record = snapshot.stored.card, decision.card.record
    if stored is None or not decision.writable or decision.owed:
        return Difference()
    fresh = decision.card.ledger[len(stored.ledger) :]
    if any(isinstance(entry.event, LabelChanged | Rebuilt) for entry in fresh):
        return Difference()
    labels = difference(project(record, found), record, snapshot, policy)
    if labels.close or labels.reopen:
        return Difference()
    # A stall may depend on other items, and is certain only once the card is indexed.
    return Difference() if STALLED in labels.add else labels
