"""Which labels may share the request of the card's edit."""

import pytest

from contracts.workflow.events import DraftChanged
from contracts.workflow.facts import PULL
from handlers.fold.early_labels import labels_with_the_card
from handlers.fold.projection import difference, project


def to_draft(pull):
    pull.facts[PULL.name] = pull.fact.evolve(draft=True)
    return pull.happen(DraftChanged, "drafted", "dev", decide=False)


def pending(item):
    """The decision about what has just happened, and the snapshot from before its commit."""
    snapshot = item.snapshot()
    item.decide()
    return item.decision, snapshot


@pytest.mark.parametrize(
    ("act", "stalls", "shared"),
    [
        (to_draft, (), True),
        (to_draft, ("a stall",), False),
        (lambda it: it.label("dev", "next:dev", decide=False), (), False),
        (lambda it: it.comment("qa", "/next lead\n/help", decide=False), (), False),
        (lambda it: it.close("dev", decide=False), (), False),
    ],
    ids=["a new owner", "a new stall", "a label as input", "a reply owed", "a close"],
)
def test_labels_go_with_the_card_only_when_that_is_safe(repo, act, stalls, shared):
    decision, snapshot = pending(act(repo.pull()))
    record = decision.card.record
    needed = difference(project(record, stalls), record, snapshot, repo.policy)
    early = labels_with_the_card(decision, stalls, snapshot, repo.policy)
    assert needed
    assert early == needed if shared else not early
