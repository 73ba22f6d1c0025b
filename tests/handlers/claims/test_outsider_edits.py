"""An agent never claims text that an outsider wrote after a writer made the task ready."""

from datetime import timedelta

import pytest

from contracts.claims.model import EDITS, HELD_FOR, Edit
from tests.handlers.steps import CODEX, HELD, READY, codes, outage, refusal, said

WHY = "`visitor`, who has no write access, edited it after it was made ready."


def offered(repo):
    """Acts here are a second apart, so `held-for`, which orders those of one second, is empty."""
    task = repo.issue(by="visitor").set(HELD_FOR, ())
    task.label("lead", "state:ready", decide=False).label("lead", "next:backend")
    assert task.turn == READY
    return task


def edit(task, by, *parts):
    """The fact holds the latest edit to each part."""
    at = task.repo.now + timedelta(seconds=1)
    kept = [edit for edit in task.facts[EDITS.name] if edit.part not in parts]
    return task.set(EDITS, (*kept, *(Edit(part=part, at=at, account=by) for part in parts)))


def edited(repo, part="body"):
    return edit(offered(repo), "visitor", part)


def assert_held_back(task):
    assert WHY in task.text
    assert "`/accept`" in refusal(task, CODEX, "/claim")


def assert_claimable(task):
    assert task.record.work.edited is None
    assert task.comment(CODEX, "/claim").turn == HELD


ACCEPTANCES = {
    "/accept": lambda task: task.comment("lead", "/accept"),
    "/state ready": lambda task: task.comment("lead", "/state ready"),
    "the label": lambda task: task.unlabel("lead", "state:ready", decide=False).label(
        "lead", "state:ready"
    ),
    "an edit": lambda task: edit(task, "lead", "title", "body"),
}


@pytest.mark.parametrize("part", ["body", "title"])
@pytest.mark.parametrize("how", ACCEPTANCES)
def test_an_outsiders_edit_blocks_claims_until_a_writer_accepts_it(crew, part, how):
    task = edited(crew, part)
    assert_held_back(task)
    assert_claimable(ACCEPTANCES[how](task))


@pytest.mark.parametrize(("theirs", "ours"), [("body", "title"), ("title", "body")])
def test_a_writers_edit_to_one_part_does_not_accept_the_other(crew, theirs, ours):
    assert_held_back(edit(edited(crew, theirs), "lead", ours))


def test_an_edit_between_a_claim_and_its_answer_refuses_it(crew):
    task = offered(crew)
    with outage(crew):
        edit(task.comment(CODEX, "/claim"), "visitor", "body")
    assert task.turn == READY
    assert_held_back(task)


def test_an_acceptance_does_not_cover_a_later_edit(crew):
    task = edited(crew)
    with outage(crew):
        edit(task.comment("lead", "/state ready"), "visitor", "body")
    assert_held_back(task)


def test_whoever_passes_it_to_a_lane_is_told_that_it_is_held_back(crew):
    task = edited(crew)
    for owner in ("codex", "backend"):
        [warning] = said(task.comment("lead", f"/next {owner}"))
    assert WHY in warning
    crew.wait(hours=2)
    assert codes(task) == {"bad-brief"}, "the lane is not overdue for it"
    assert_held_back(task)


def test_passing_it_on_and_accepting_it_in_one_comment_draws_no_warning(crew):
    task = edited(crew).comment("lead", "/next backend\n/accept")
    assert said(task) == []
    assert_claimable(task)


@pytest.mark.parametrize("released", [True, False])
def test_an_edit_under_a_claim_blocks_the_next_session_and_the_next_claim(crew, released):
    task = offered(crew)
    assert_claimable(task)
    assert edit(task, "visitor", "body").turn == HELD
    assert WHY in refusal(task, CODEX, "/claim session=restarted")
    if released:
        task.comment(CODEX, "/handoff released out of time")
    else:
        crew.wait(hours=3)
    assert task.record.state == "ready"
    assert_held_back(task)
