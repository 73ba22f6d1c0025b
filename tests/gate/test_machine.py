"""The gate's promise, under random histories. `WAKELINE_TEST_HISTORIES=100` runs more of them."""

import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from handlers import gate, revisions
from tests.gate.machine import Gate, WronglyPassed

HISTORIES = int(os.environ.get("WAKELINE_TEST_HISTORIES", 0))
thorough = pytest.mark.skipif(not HISTORIES, reason="set WAKELINE_TEST_HISTORIES")
pytestmark = [pytest.mark.timeout(0)] if HISTORIES else []


def explore(histories, steps):
    """It does not shrink: a history is short, and one with a race in it need not fail twice."""
    limits = settings(
        max_examples=histories,
        stateful_step_count=steps,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    seen = Counter()
    run_state_machine_as_test(seed(1)(lambda: Gate(seen)), settings=limits)
    return seen


def test_the_check_passes_only_for_an_approved_head_and_does_pass_for_one():
    seen = explore(HISTORIES or 8, steps=25 if HISTORIES else 12)
    print(dict(seen))
    assert seen["success"] and seen["pending"]


@pytest.mark.parametrize(
    ("module", "rule", "broken"),
    [
        pytest.param(revisions, "was_in_place", lambda *_: True, id="no proof", marks=thorough),
        pytest.param(gate, "is_current", lambda *_: True, id="any head"),
        pytest.param(revisions, "_voiding", lambda it, *_: it, id="no voiding", marks=thorough),
        pytest.param(gate, "PEOPLE", gate.COUNTED, id="agents as people", marks=thorough),
    ],
)
def test_the_machine_notices_a_broken_rule(monkeypatch, module, rule, broken):
    monkeypatch.setattr(module, rule, broken)
    with pytest.raises(WronglyPassed):
        explore(300, steps=12)
