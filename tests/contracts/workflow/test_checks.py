"""How a head's checks stand together."""

import pytest

from contracts.workflow.checks import LONGEST_NAME, MOST_NAMED, summarise_checks
from contracts.workflow.facts import Check


@pytest.mark.parametrize(
    ("required", "states", "hidden", "standing"),
    [
        ([], {}, False, "none"),
        ([], {"a": "running", "b": "failed"}, False, "failed"),
        ([], {"a": "passed", "b": "held"}, False, "held"),
        ([], {"a": "passed"}, True, "unknown"),
        ([], {"a": "failed"}, True, "failed"),
        (["a"], {}, False, "missing"),
        (["a"], {"a": "passed", "b": "failed"}, False, "passed"),
        (["a"], {"CI": "held"}, False, "held"),
        (["a"], {"a": "passed", "Docs": "held"}, False, "passed"),
        (["a"], {"b": "failed"}, True, "unknown"),
    ],
)
def test_the_worst_of_those_that_count_stands(required, states, hidden, standing):
    checks = [Check(name=name, state=state) for name, state in states.items()]
    assert summarise_checks(checks, required, hidden).standing == standing


def test_a_large_matrix_stays_small_and_keeps_its_failure():
    shards = [Check(name=f"{n} {'x' * 500}", state="running") for n in range(300)]
    blocking = summarise_checks([*shards, Check(name="z", state="failed")]).blocking
    assert (len(blocking), blocking[0].name) == (MOST_NAMED, "z")
    assert max(len(check.name) for check in blocking) == LONGEST_NAME
