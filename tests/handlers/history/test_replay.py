"""What a replay takes for a divergence, and what it lets pass."""

from dataclasses import replace

import pytest

from contracts.ledger.card import RULES
from handlers.history.replay import Divergence, replay, replayable
from tests.handlers.history.ledgers import case_of
from tests.handlers.steps import CODEX, claimed


@pytest.fixture
def case(crew):
    """Its last entry is a renewal."""
    return case_of(claimed(crew).comment(CODEX, "/renew"))


def ending_with(case, *entries):
    return replace(case, entries=[*case.entries[:-1], *entries])


def test_a_ledger_comes_out_as_it_was_recorded(case):
    assert replay(case) == (len(case.entries), [])


@pytest.mark.parametrize(
    ("change", "field"),
    [({"actor": "droid"}, "actor"), ({"refused": True}, "refused"), ({"reason": ""}, "answered")],
)
def test_a_mismatch_fails_todays_rules_and_is_listed_for_another_releases(case, change, field):
    entry = case.entries[-1].evolve(**change)
    with pytest.raises(Divergence) as raised:
        replay(ending_with(case, entry))
    [listed] = replay(ending_with(case, entry.evolve(rules=RULES + 1))).otherwise
    for divergence in (raised.value, listed):
        assert (divergence.entry.seq, divergence.mismatches[0].field) == (entry.seq, field)


def test_a_fact_that_was_never_recorded_is_named(case):
    def forgetting(entry):
        return entry.evolve(facts={q: a for q, a in entry.facts.items() if q != "permission:dev"})

    with pytest.raises(Divergence) as raised:
        replay(replace(case, entries=list(map(forgetting, case.entries))))
    assert "`permission:dev`, which was never recorded" in raised.value.problem


def test_a_command_runs_once(case):
    last = case.entries[-1]
    with pytest.raises(Divergence) as raised:
        replay(ending_with(case, last, last.evolve(seq=last.seq + 1, change={}, rules=RULES + 1)))
    assert "A command runs once." in raised.value.problem


@pytest.mark.parametrize(
    ("change", "why"),
    [({"seq": 99}, "is missing"), ({"policy": "a" * 40}, "cannot be read")],
)
def test_it_stops_before_what_is_lost(case, change, why):
    damaged = ending_with(case, case.entries[-1].evolve(**change))
    assert why in replayable(damaged)[1]
    assert replay(damaged) == (len(case.entries) - 1, [])
