"""Each revision has samples. Today's are in step with the code, and all others still open."""

import pytest

from bot.cli.signals.outbox import Letter
from bot.ledger.replays import replay_paths
from contracts.core.markers import read_marker
from contracts.ledger.card import RULES
from contracts.policy.parser import parse_policy
from tests.formats.remake import ADVICE, FOLDER, TODAY
from tests.formats.schema import MARKERS, REQUIRED, fields_of, schema
from tests.incidents.scenarios import POLICY
from tests.replaying import cases_in

EARLIER = [FOLDER / f"revision-{number}" for number in range(1, RULES)]
EXPORTS = [FOLDER / "export-1.jsonl", *FOLDER.glob("revision-*/export.jsonl")]


def test_no_stored_schema_changes_without_a_sample():
    assert schema() == (TODAY / "schema.txt").read_text("utf-8"), ADVICE


def test_no_rule_changes_without_a_new_revision():
    export = TODAY / "export.jsonl"
    entries = [entry for case in cases_in(export.read_text("utf-8")) for entry in case.entries]
    assert {entry.rules for entry in entries} == {RULES}
    assert replay_paths([export]).failure is None, ADVICE


@pytest.mark.parametrize("folder", EARLIER, ids=lambda folder: folder.name)
def test_stored_fields_keep_their_names_and_defaults_and_new_ones_have_defaults(folder):
    then, now = fields_of((folder / "schema.txt").read_text("utf-8")), fields_of(schema())
    assert {name for name, _ in then} <= {name for name, _ in now}
    assert {field for field in then if field[1] != REQUIRED} <= now
    models = {name.partition(".")[0] for name, _ in then}
    required = (name for name, default in now - then if default == REQUIRED)
    assert [name for name in required if name.partition(".")[0] in models] == []


@pytest.mark.parametrize("folder", [*EARLIER[1:], TODAY], ids=lambda folder: folder.name)
def test_every_sample_opens_with_no_unknown_field(folder):
    markers = dict(map(read_marker, (folder / "markers.txt").read_text("utf-8").splitlines()))
    for kind, model in MARKERS.items():
        model.model_validate_json(markers[kind], extra="forbid")
    Letter.model_validate_json((folder / "outbox.json").read_text("utf-8"), extra="forbid")


@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: str(path.relative_to(FOLDER)))
def test_every_export_replays_and_has_the_facts_that_todays_rules_ask_for(export):
    replays = replay_paths([export], parse_policy(POLICY))
    assert (replays.passed, replays.notes) == (True, [])
    lacking = [each.problem for each in replays.other_rules if "never recorded" in each.problem]
    assert lacking == [], "Add the fact to NEVER_ASKED in handlers/history/replay.py."
