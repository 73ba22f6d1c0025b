"""Research shuts a gate on the item itself, and a model's note is never taken for fact."""

import pytest

from tests.handlers.repo import BRIEF
from tests.handlers.steps import CODEX, DROID, HELD, READY, claimed, codes, outcomes, refusal

SOURCE = 'https://example.com/docs "Caches expire after 7 days."'
MEASURED = "/finding measured 41 s, by `time make`"


@pytest.fixture
def task(crew):
    task = crew.task().comment(CODEX, "/research Is the cache the cause?")
    assert task.turn == ("research", "codex", "time")
    return task


def test_research_blocks_claims_until_it_is_done(task):
    assert "under research" in refusal(task, DROID, "/claim")
    assert "still open" in refusal(task, CODEX, "/state ready")
    assert "open question" in refusal(task, CODEX, "/research And the disk?")
    assert "sourced or measured" in refusal(task, CODEX, "/research done")
    assert task.comment(CODEX, f"/finding source {SOURCE}\r\n/Research Done").turn == READY
    assert "Research is done: 1 sourced." in task.text
    assert "No research" in refusal(task, CODEX, "/research done")
    assert "No research" in refusal(task, CODEX, MEASURED)


def test_every_lead_is_settled_and_only_a_verified_one_counts(task):
    task.comment(CODEX, "/finding model A\n/finding inference B\n/finding model C")
    assert "Finding 2 (inference, **an open lead**): B" in task.text
    task.comment(CODEX, "/finding 1 not found")
    assert "first: 2, 3." in refusal(task, CODEX, "/research done")
    task.comment(CODEX, "/finding #2 contradicted by the log\n/finding 3 not-found")
    assert "sourced or measured" in refusal(task, CODEX, "/research done")
    task.comment(CODEX, f"/finding model D\n/finding 4 verified {SOURCE}\n/research done")
    assert "2 not-found, 1 contradicted, 1 verified" in task.text
    assert task.turn == READY


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("it is the cache", "Start with its basis"),
        ("source https://example.com", "a link and the words"),
        ('source "Only a quote."', "a link and the words"),
        ('source https://example.com ""', "a link and the words"),
        ("measured", "and how"),
        ("1 verified", "a link and the words"),
        ("1 probably", "Settle it as"),
        ("2 contradicted", "Only an open lead"),
        ("3 not-found", "no finding 3"),
    ],
)
def test_a_finding_without_its_basis_is_refused(task, text, reason):
    task.comment(CODEX, f"/finding model A\n{MEASURED}")
    assert reason in refusal(task, CODEX, f"/finding {text}")


def test_an_empty_research_answer_shuts_no_gate(crew):
    assert crew.task(body=BRIEF + "\n### Research\n\n_No response_").turn == READY


def test_a_question_can_be_withdrawn(task):
    assert task.comment("lead", "/research withdrawn").turn == READY


def test_research_suspends_the_lease_and_returns_the_task_to_its_holder(crew):
    task = claimed(crew).comment(CODEX, "/research Which cache?")
    crew.wait(hours=5)
    assert "still open" in refusal(task, CODEX, "/handoff done Guessed.")
    task.comment(CODEX, f"{MEASURED}\n/research done")
    crew.wait(minutes=119)
    assert (task.turn, outcomes(task)) == (HELD, [])


def test_a_task_released_under_research_returns_to_its_lane(crew):
    task = claimed(crew).comment(CODEX, "/research Which cache?\n/handoff released No time.")
    assert task.turn == ("research", "backend", "now")
    assert task.comment(DROID, f"{MEASURED}\n/research done").turn == READY


def test_a_label_that_skips_the_gate_stays_and_is_reported(crew, task):
    task.label("lead", "state:ready")
    assert "under research" in refusal(task, CODEX, "/claim")
    crew.wait(minutes=16)
    assert (task.record.state, codes(task)) == ("ready", {"gate-bypassed"})
    assert task.comment(CODEX, f"{MEASURED}\n/research done\n/claim").turn == HELD
