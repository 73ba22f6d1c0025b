"""What a later release has added is kept and written back, and our own typos are not."""

import json

import pytest
from pydantic import ValidationError

from contracts.claims.model import Work
from contracts.core.markers import Relay, Said, hidden_json
from contracts.ledger.card import Card, Entry, Page, Unfamiliar
from contracts.ledger.card_parser import read_stored
from contracts.ledger.model import history
from contracts.policy.parser import PolicyError, parse_policy
from contracts.record import Record
from contracts.report.model import ReportState
from contracts.signals.model import Incoming
from tests.formats.test_ledger import hidden

MAPS = ("ids", "facts", "options")
"""Their keys are data."""


def from_a_later_release(data, key=""):
    """The same, with one more field in every object."""
    if isinstance(data, list):
        return [from_a_later_release(each) for each in data]
    if not isinstance(data, dict):
        return data
    fields = {name: from_a_later_release(value, name) for name, value in data.items()}
    return fields if key in MAPS else fields | {"later": {"n": [1, None]}}


@pytest.mark.parametrize(
    ("model", "sample"),
    [
        (Card, "card-1.md"),
        (Card, "card-pull-1.md"),
        (Card, "request-card-1.md"),
        (Page, "page-1.md"),
        (ReportState, "report-1.md"),
    ],
)
def test_unknown_fields_are_written_back_at_any_depth(model, sample):
    later = from_a_later_release(json.loads(hidden(sample)))
    stored = read_stored(model, json.dumps(later))
    assert json.loads(hidden_json(stored.evolve(version=1))) == later


@pytest.mark.parametrize(
    ("model", "marker"), [(Said, {"id": "a", "later": 1}), (Relay, {"topic": "a", "later": 1})]
)
def test_a_marker_keeps_them(model, marker):
    assert json.loads(hidden_json(model.model_validate(marker))) == marker


def test_a_changed_record_keeps_them():
    record = Record.model_validate({"later": 1, "work": {"later": 2}})
    changed = record.evolve(owner="dev", work=record.work.evolve(lapses=1))
    assert json.loads(hidden_json(changed)) == {
        "owner": "dev",
        "later": 1,
        "work": {"lapses": 1, "later": 2},
    }


def test_a_history_keeps_them():
    later = from_a_later_release(json.loads(hidden("page-1.md")))
    *_, (_, record) = history(read_stored(Page, json.dumps(later)).ledger)
    assert record.later == record.work.later == {"n": [1, None]}


@pytest.mark.parametrize("news", [{"kind": "pinned", "to": "top"}, {"kind": "rebuilt", "how": "?"}])
def test_an_event_of_an_unknown_kind_or_with_an_unknown_value_is_kept(news):
    at = "2026-01-05T10:00:00Z"
    stored = {"seq": 1, "event": {"id": "e", "at": at} | news, "recorded_at": at, "rules": 99}
    entry = Entry.model_validate(stored)
    assert isinstance(entry.event, Unfamiliar)
    assert json.loads(hidden_json(entry)) == stored


@pytest.mark.parametrize(
    "typo",
    [
        lambda: Work(lapsus=1),
        lambda: Work().evolve(lapsus=1),
        lambda: Work.model_validate({"lapsus": 1}).evolve(lapsus=2),
        lambda: Record(work={"lapsus": 1}),
        lambda: Record().evolve(work={"lapsus": 1}),
    ],
)
def test_a_typo_in_our_own_code_is_refused(typo):
    with pytest.raises(ValidationError, match="lapsus"):
        typo()


def test_what_users_send_stays_strict():
    with pytest.raises(PolicyError, match="operatos"):
        parse_policy("operatos: [lead]")
    with pytest.raises(ValidationError, match="titel"):
        Incoming.model_validate({"repo": "a/b", "source": "s", "id": "1", "title": "t", "titel": 1})
