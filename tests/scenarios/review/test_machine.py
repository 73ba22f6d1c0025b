"""The gate's promise, under random histories. `WAKELINE_TEST_HISTORIES=100` runs more of them."""

import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from handlers.review import approvers, carrying, gate, revisions, verdicts
from tests.scenarios.review.machine import Gate, WronglyPassed

HISTORIES = int(os.environ.get("WAKELINE_TEST_HISTORIES", 0))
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


def play(history, carries=False):
    machine = Gate(Counter())
    try:
        machine.begin(approved=False, carries=carries)
        for deed, app, drawn in history:
            getattr(machine, deed)(app=app, number=0, **drawn)
    finally:
        machine.teardown()


def approve(who, app="settles"):
    return "approve_by_review", app, {"who": who}


def push(who, app="settles", repoint=False):
    return "push", app, {"who": who, "force": False, "repoint": repoint}


RETARGET = "retarget", "settles", {}
REJECT = "reject", "settles", {"who": "lead", "is_review": True}
DISMISS = "dismiss_a_review", "settles", {"who": "dev", "pick": 0}
UPDATE = "update_the_branch", "settles", {"who": "qa"}
REBASE = "rebase", "settles", {}


def unseen(deed):
    return deed, "is down", {}


# Each rule, a way to break it, and a history in which only that rule keeps the check from passing.
BREAKAGES = {
    "no proof": (
        (revisions, "was_in_place", lambda *_: True),
        [approve("qa", "is down"), push("dev", "is down", repoint=True)],
    ),
    "any head": ((gate, "is_current", lambda *_: True), [approve("qa"), push("dev")]),
    "no voiding": ((revisions, "_voiding", lambda it, *_: it), [approve("qa"), RETARGET, RETARGET]),
    "agents as people": ((gate, "BY_PEOPLE", gate.COUNTED), [approve("codex[bot]")]),
    "pushers as reviewers": (
        (approvers, "authors", lambda *_: {"dev"}),
        [push("qa"), approve("qa")],
    ),
    "anyone dismisses": ((verdicts, "may_lift", lambda *_: True), [approve("qa"), REJECT, DISMISS]),
    "a merge lifts": ((carrying, "_stands_on", lambda *_: False), [REJECT, UPDATE, approve("qa")]),
    "no chain": (
        (carrying, "_through", lambda verdict, *_: verdict),
        [REJECT, unseen("merge_the_base_and_edit"), unseen("rebase"), approve("qa")],
    ),
    "always carried": ((carrying, "carries_approvals", lambda _: True), [approve("qa"), UPDATE]),
}


@pytest.mark.parametrize(("breakage", "history"), BREAKAGES.values(), ids=BREAKAGES)
def test_the_machine_notices_a_broken_rule(monkeypatch, breakage, history):
    play(history)
    monkeypatch.setattr(*breakage)
    with pytest.raises(WronglyPassed):
        play(history)


def test_the_machine_notices_an_approval_carried_to_another_change(monkeypatch):
    history = [approve("qa"), UPDATE, REBASE, push("dev")]
    play(history, carries=True)
    monkeypatch.setattr(carrying, "_same", lambda *_: True)
    with pytest.raises(WronglyPassed):
        play(history, carries=True)
