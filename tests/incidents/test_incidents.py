"""Each incident is prevented, replays, and comes back when its rule is removed."""

import pytest

from bot.ledger.replays import replay_paths
from contracts.policy.parser import parse_policy
from handlers.core.rule import Rules
from handlers.fold.rulebook import RULEBOOK, Rulebook
from handlers.history.replay import Divergence, replay
from tests.formats.remake import ADVICE
from tests.incidents.remake import FOLDER, played
from tests.incidents.scenarios import INCIDENTS, POLICY
from tests.replaying import assert_replays, cases_in

each_incident = pytest.mark.parametrize("incident", INCIDENTS, ids=lambda incident: incident.name)


def without(rule):
    return Rulebook(
        Rules(
            chapter.name,
            chapter.phase,
            commands=tuple(row for row in chapter.commands if row.run is not rule),
            guards=tuple(guard for guard in chapter.guards if guard is not rule),
            reactions=tuple(row for row in chapter.reactions if row[1] is not rule),
            deadlines=tuple(row for row in chapter.deadlines if row.then is not rule),
            consequences=tuple(each for each in chapter.consequences if each is not rule),
        )
        for chapter in RULEBOOK.chapters
    )


@each_incident
async def test_the_app_prevents_it_and_its_export_replays(incident):
    cases = cases_in(await played(incident.play))
    assert cases
    assert_replays(cases)


@each_incident
async def test_without_its_rule_the_app_lets_it_happen(incident, monkeypatch):
    monkeypatch.setattr(RULEBOOK, "__dict__", vars(without(incident.rule)))
    with pytest.raises(AssertionError):
        await played(incident.play)


@each_incident
def test_without_its_rule_its_case_diverges(incident):
    cases, rulebook = (
        cases_in((FOLDER / f"{incident.name}.jsonl").read_text("utf-8")),
        without(incident.rule),
    )
    with pytest.raises(Divergence):
        for case in cases:
            replay(case, rulebook)


def test_the_corpus_replays_and_its_own_policy_changes_nothing():
    replays = replay_paths([FOLDER], parse_policy(POLICY))
    assert replays.passed, ADVICE
    assert (len(list(FOLDER.glob("*.jsonl"))), replays.notes) == (len(INCIDENTS), [])
