"""What an earlier release left on GitHub must keep its meaning."""

from contracts.core.markers import read_marker
from contracts.ledger.card import Card
from contracts.ledger.card_parser import read_stored
from contracts.policy.model import Policy
from contracts.review.model import Check
from handlers.review.gate import tally
from tests.world import ROOT


def test_a_stored_approval_still_passes():
    body = (ROOT / "tests/formats/card-pull-1.md").read_text("utf-8")
    count = tally(read_stored(Card, read_marker(body).json).record.review, Policy())
    assert count.passes
    assert [[v.by for v in each] for each in (count.approvals, count.stale)] == [["lead"], ["qa"]]


def test_a_stored_check_is_proof_only_for_its_own_pull_requests():
    stored = "1:12,15:f95cba248b29951a"
    assert [number for number in (1, 2, 12, 15) if Check.was_for(stored, number)] == [12, 15]
