"""A task has at most one holder."""

import pytest

from tests.handlers.repo import BRIEF
from tests.handlers.steps import CODEX, CREW, HELD, READY, claimed, outcomes, refusal, said


def test_quoted_claims_and_outsiders_take_nothing(crew):
    task = crew.task().comment(CODEX, "> /claim\n\n```\n/claim\n```\n`/claim`\n<!--\n/claim\n-->")
    task.comment("visitor", "/claim")
    assert (task.turn, said(task)) == (READY, [])


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        (["next:backend"], "is in backlog"),
        (["state:ready"], "Nobody is next"),
        (["state:ready", "next:droid"], "`droid` is next"),
        (["state:research", "next:backend"], "under research"),
    ],
)
def test_a_claim_needs_a_ready_task_in_ones_own_lane(crew, labels, reason):
    assert reason in refusal(crew.issue(*labels), CODEX, "/claim")


def test_heavy_work_goes_to_a_delegate(repo):
    repo.set_policy(CREW)
    heavy = repo.task(by="lead", body=BRIEF + "\n### Weight\n\nHeavy")
    assert "is a coordinator" in refusal(heavy, "dev", "/claim as=hermes")
    assert heavy.comment("dev", "/claim as=scout").record.owner == "scout"
    assert repo.task(by="lead").comment("dev", "/claim as=hermes").record.owner == "hermes"


def test_a_person_claims_a_task_that_names_them(crew):
    task = crew.issue("state:ready", "next:dev", by="lead").comment("dev", "/claim")
    assert task.turn == ("in-progress", "dev", "lease")


def test_a_new_session_takes_over_and_the_old_one_is_refused(crew):
    task = claimed(crew, "/claim session=old")
    assert "`claim` this item again" in refusal(task, CODEX, "/renew session=new")
    task.comment(CODEX, "/claim session=new")
    for command in ("/renew", "/claim", "/handoff done it", "/close done it", "/park 1d"):
        assert "`new` has taken over" in refusal(task, CODEX, f"{command} session=old")
    assert outcomes(task.comment(CODEX, "/handoff released No time. session=new")) == ["released"]
    assert "taken over" in refusal(task, CODEX, "/close done it session=old")


def test_a_deadline_allows_a_claim_and_parking_does_not(crew):
    task = crew.task().comment("lead", "/park 2d")
    assert "It is waiting" in refusal(task, CODEX, "/claim")
    assert task.label("lead", "wake:3d").comment(CODEX, "/claim").turn == HELD
