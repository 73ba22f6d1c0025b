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
        (lambda it: it.close("dev", decide=False), (), True),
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


@pytest.mark.parametrize("planned", [True, False])
@pytest.mark.parametrize("kind", ["task", "pull"])
def test_a_close_is_decided_the_same_if_only_its_labels_were_written(repo, kind, planned):
    item = getattr(repo, kind)()
    stale = item.card
    first, snapshot = pending(item.close("dev", planned, decide=False))
    assert labels_with_the_card(first, (), snapshot, repo.policy)
    item.card = stale
    again, relabelled = pending(item)
    assert relabelled.labels != snapshot.labels
    assert again.changed
    assert again.card.record == first.card.record
