"""A claim lasts for as long as its holder shows signs of life."""

import pytest

from tests.handlers.steps import (
    CODEX,
    DROID,
    HELD,
    READY,
    ask,
    claimed,
    codes,
    found,
    labels,
    outage,
    outcomes,
    said,
)


@pytest.mark.parametrize("sign", ["/renew", "/claim", "/own write the tests", "Halfway there."])
def test_the_holder_extends_the_lease(crew, sign):
    task = claimed(crew)
    crew.wait(minutes=100)
    task.comment(CODEX, sign)
    crew.wait(minutes=100)
    assert task.turn == HELD
    task.comment(DROID, "Still at it?")
    crew.wait(minutes=21)
    assert task.turn == READY


def test_parking_suspends_the_lease_and_waking_starts_a_fresh_one(crew):
    task = claimed(crew).comment(CODEX, "/park 1d").comment(CODEX, "/renew")
    crew.wait(hours=23)
    assert task.turn == ("in-progress", "codex", "time")
    crew.wait(hours=1, minutes=30, app_is_off=True)
    assert task.turn == ("in-progress", "codex", "now")
    crew.wait(minutes=91)
    assert task.turn == READY


def test_asking_suspends_the_lease_until_the_answer(crew):
    task = claimed(crew)
    request = ask(task, "/ask lead May I drop the cache?")
    crew.wait(hours=5)
    assert task.record.work.claim.until is None
    request.comment("lead", "/answer Yes.")
    assert task.turn == ("in-progress", "codex", "now")
    crew.wait(minutes=121)
    assert outcomes(task) == ["expired"]


def test_a_holder_who_only_parks_is_reported(crew):
    task = claimed(crew)
    for _ in range(3):
        task.comment(CODEX, "/renew\n/park 1d")
    crew.wait(minutes=16)
    assert codes(task) == {"snoozed"}


def test_an_outage_neither_ends_a_renewed_lease_nor_saves_a_late_handoff(crew):
    kept, lost = claimed(crew), claimed(crew)
    with outage(crew):
        crew.wait(minutes=100)
        kept.comment(CODEX, "/renew")
        crew.wait(minutes=100)
        lost.comment(CODEX, "/handoff done Written up.")
    assert (kept.turn, lost.turn) == (HELD, READY)
    assert "The claim ran out" in said(lost)[0]


def test_a_lease_label_with_no_claim_is_a_dead_wake(crew):
    task = crew.issue("next:codex", "state:in-progress", "wake:lease")
    crew.wait(minutes=16)
    assert codes(task) == {"dead-wake"}


def test_the_third_lapse_goes_to_the_operators(crew):
    task = claimed(crew)
    for _ in range(2):
        crew.wait(minutes=121)
        assert (task.turn, codes(task)) == (READY, set())
        task.comment(CODEX, "/claim")
    crew.wait(minutes=121)
    assert labels(task) == {"state:ready", "next:operator", "wake:now", "stalled"}
    [finding] = found(task)
    assert (finding.code, finding.fix) == ("no-handoff", "/next backend")
    task.comment("lead", finding.fix)
    assert (outcomes(task), codes(task)) == (["expired"] * 3, set())
