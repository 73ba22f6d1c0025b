"""Every claim ends in exactly one handoff, which names the next owner and wake."""

import pytest

from tests.handlers.repo import BRIEF
from tests.handlers.steps import (
    CODEX,
    DONE,
    DROID,
    HELD,
    READY,
    claimed,
    codes,
    outage,
    outcomes,
    refusal,
    said,
)

FOLLOWING = ("in-review", "operator", "pr")
TO_ACCEPT = ("in-review", "operator", "now")


def handed_off(repo, **details):
    task, pull = claimed(repo, **details), repo.pull(by=CODEX)
    assert task.comment(CODEX, f"/handoff done See {pull}.").turn == FOLLOWING
    return task, pull


def land(pull):
    return pull.comment("qa", f"/approve {pull.head}").merge("lead")


@pytest.mark.parametrize(("author", "turn"), [(CODEX, FOLLOWING), ("dev", TO_ACCEPT)])
def test_the_holders_linked_pull_request_is_followed_though_it_is_not_named(crew, author, turn):
    task = claimed(crew)
    crew.pull(by=author, closes=(task.ref,))
    assert task.comment(CODEX, "/handoff done It retries now.").turn == turn


def test_a_merged_task_with_consumers_goes_on_to_adopting(crew):
    task, pull = handed_off(crew, body=BRIEF + "\n### Consumers\n\nThe release job.")
    land(pull)
    assert task.record.state == "adopting"


def test_rework_that_an_outage_delayed_gets_a_whole_lease(crew):
    task, pull = handed_off(crew)
    with outage(crew):
        crew.wait(minutes=1)
        pull.comment("qa", f"/reject {pull.head} No tests.")
        crew.wait(hours=5)
    crew.wait(minutes=100)
    assert task.turn == HELD


def test_an_abandoned_pull_request_wakes_the_operators(crew):
    task, pull = handed_off(crew)
    pull.close(CODEX)
    assert task.turn == TO_ACCEPT
    assert "closed without merging" in said(task)[-1]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "Start with `done`"),
        ("finished it", "Start with `done`"),
        ("done", "Say what happened"),
        ("blocked No key.", "Say what it waits for"),
        ("blocked No key. wake=now", "Say what it waits for"),
        ("blocked No key. wake=2020-01-01", "has passed"),
        ("released No time. next=nobody-at-all", "is not a GitHub login"),
    ],
)
def test_a_faulty_handoff_is_refused_and_the_claim_stands(crew, text, reason):
    assert reason in refusal(claimed(crew), CODEX, f"/handoff {text}")


@pytest.mark.parametrize(
    ("text", "turn"),
    [
        ("failed It cannot be done.", ("backlog", "operator", "now")),
        ("Released: no time.", READY),
        ("released Ask them. next=qa wake=friday 14:00", ("ready", "qa", "time")),
    ],
)
def test_a_handoff_names_the_next_turn_and_a_second_moves_nothing(crew, text, turn):
    task = claimed(crew).comment(CODEX, f"/handoff {text}")
    assert task.turn == turn
    assert "already handed off" in refusal(task, CODEX, "/handoff done Really.")


def test_a_blocked_task_can_be_claimed_once_its_wake_has_fired(crew):
    task, blocker = claimed(crew), crew.issue()
    task.comment(CODEX, f"/handoff blocked No key. wake={blocker}")
    assert task.turn == ("ready", "backend", "blockers")
    assert "It is waiting" in refusal(task, DROID, "/claim")
    blocker.close("dev")
    task.comment(CODEX, "/claim\n/handoff blocked Still none. wake=1d")
    assert "It is waiting" in refusal(task, DROID, "/claim")
    crew.wait(hours=24, minutes=1)
    assert task.comment(CODEX, "/claim").turn == HELD


def test_a_summary_may_end_with_the_item_that_it_waits_for(crew):
    task, blocker = claimed(crew), crew.issue()
    record = task.comment(CODEX, f"/handoff blocked waiting for {blocker} wake={blocker}").record
    assert record.work.handoff.summary == f"waiting for {blocker}"
    assert record.waits_on == (blocker.ref,)


@pytest.mark.parametrize(
    ("by", "move", "turn", "outcome"),
    [
        ("lead", "/next droid", ("ready", "droid", "now"), "moved"),
        ("lead", "/state ready", READY, "moved"),
        ("lead", "/close Not needed.", ("cancelled", None, None), "closed"),
        (CODEX, "/not-mine Wrong skills.", ("ready", "operator", "now"), "moved"),
        (CODEX, "/state in-review", TO_ACCEPT, "moved"),
        ("lead", "next:droid", ("ready", "droid", "claim"), "moved"),
        ("lead", "state:backlog", ("backlog", "backend", "time"), "moved"),
        ("lead", "state:done", DONE, "closed"),
    ],
)
def test_any_other_move_ends_the_claim_in_one_handoff(crew, by, move, turn, outcome):
    task = claimed(crew)
    (task.comment if move.startswith("/") else task.label)(by, move)
    assert task.turn == turn
    assert "The claim ended" in refusal(task, CODEX, "/handoff done Late.")
    assert outcomes(task) == [outcome]


def test_a_holder_who_closes_the_issue_with_no_evidence_is_reported(crew):
    task = claimed(crew).close(CODEX)
    assert (outcomes(task), codes(task)) == (["closed"], {"unverified-close"})
