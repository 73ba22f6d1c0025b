"""Cards that an earlier release wrote for requests, decisions and notifications still open."""

from contracts.core.markers import read_marker
from contracts.ledger.card import Card
from contracts.ledger.card_parser import read_stored
from contracts.notifications.model import NOTIFY, Notification
from tests.world import ROOT


def stored(name):
    return read_stored(Card, read_marker((ROOT / "tests/formats" / name).read_text()).json)


def test_an_answered_request_that_owes_a_notification():
    card = stored("request-card-1.md")
    question = card.record.request.question
    assert (question.asker, question.transport, question.answer.text) == (
        "codex",
        "answered",
        "yes",
    )
    [job] = (effect for effect in card.owed if effect.kind == "errand")
    assert (job.topic, Notification(**job.data).channel) == (NOTIFY, "codex/1")


def test_a_decision_that_has_asked():
    record = stored("decision-card-1.md").record
    assert [proof.stage for proof in record.adoption.proofs] == ["implementation", "activation"]
    assert (record.adoption.file, record.adoption.revisit.typed) == (
        "docs/adr/0007-queue.md",
        "12w",
    )
    assert sorted(map(str, record.follows)) == ["acme/app#1", "acme/app#4"]
