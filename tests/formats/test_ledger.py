"""Cards, pages and exports that an earlier release wrote. The samples never change."""

from pathlib import Path

import pytest

from contracts.core.markers import read_marker
from contracts.ledger.card import Card, Page
from contracts.ledger.card_parser import NewerFormat, read_stored
from contracts.ledger.model import history
from tests.replaying import cases_in

FOLDER = Path(__file__).parent


def hidden(name):
    return read_marker((FOLDER / name).read_text("utf-8")).json


def test_a_card_of_format_1_opens():
    record = read_stored(Card, hidden("card-1.md")).record
    assert (record.state, record.work.handoff.claim.actor) == ("done", "codex")
    assert (record.research.tally, record.adoption.adopted) == ("1 verified", True)


def test_a_page_of_format_1_opens():
    page = read_stored(Page, hidden("page-1.md"))
    states = [record.state for _, record in history(page.ledger)]
    assert list(dict.fromkeys(states))[:3] == ["ready", "research", "in-progress"]


def test_an_export_of_format_1_opens_and_adds_up_to_its_cards():
    cases = cases_in((FOLDER / "export-1.jsonl").read_text("utf-8"))
    assert {case.item.record.kind for case in cases} == {"task", "request", "signal"}
    for case in cases:
        assert list(history(case.entries))[-1][1] == case.item.record
        assert all(entry.policy in case.policies for entry in case.entries)


def test_a_card_of_a_later_format_asks_for_an_upgrade():
    with pytest.raises(NewerFormat, match="Upgrade"):
        read_stored(Card, hidden("card-1.md").replace('"version":1', '"version":99'))
