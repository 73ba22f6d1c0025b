"""A question is asked, answered, picked up and settled, and none of these implies the next."""

import pytest

from handlers.core.wording import words
from tests.handlers.steps import CODEX, ask, labels, question, said

WOKEN = ("backlog", "codex", "now")


@pytest.fixture
def task(crew):
    return crew.issue()


def test_a_changed_answer_reaches_the_asker(task):
    ask(task).comment("lead", "yes").comment("lead", "No, wait for Monday")
    assert "wait for Monday" in words(task.record.wake.why)


def test_a_plain_yes_from_a_shared_account_is_no_answer(repo):
    repo.set_policy("operators: [lead]\nactors: {hermes: {accounts: [lead]}}")
    request = ask(repo.issue(), "/ask operator Ship? as=hermes", by="lead")
    assert "shared account" in said(request.comment("lead", "yes"))[-1]
    assert question(request.comment("lead", "/answer yes as=hermes")).answer is None
    assert question(request.comment("lead", "/answer yes as=lead")).answer.by == "lead"


@pytest.mark.parametrize(
    ("on", "line", "why"),
    [
        ("task", "/ask lead", "then the question"),
        ("task", "/ask nobody-at-all Ship?", "not a GitHub login"),
        ("task", "/ask me Ship?", "other than yourself"),
        pytest.param("task", f"/ask lead {'why ' * 60}", "fits a phone", id="too long"),
        ("task", "/answer yes", "Post it on `#2`"),
        ("request", "/consume", "has not answered yet"),
        ("request", "/resolve", "or give a reason"),
        ("request", "/resolve see #999", "does not exist"),
        ("request", "/resolve #2", "its own follow-up"),
    ],
)
def test_what_is_refused(task, on, line, why):
    items = {"task": task, "request": ask(task)}
    assert why in said(items[on].comment(CODEX, line))[-1]
    assert len(task.jobs) == 1, "no second request is opened"


def test_passing_a_request_on_asks_someone_else(task):
    ask(task).comment("lead", "/next qa").comment("qa", "no")
    assert task.turn == WOKEN


def test_a_request_closed_unanswered_wakes_the_asker_and_says_so(task):
    ask(task).close("lead", planned=False)
    assert task.turn == WOKEN
    assert "without an answer" in task.text


def test_a_request_that_is_slow_to_open_wakes_the_asker_only_as_any_wait_does(crew, task):
    task.comment(CODEX, "/ask lead Ship?")
    crew.wait(days=6)
    assert task.turn == ("backlog", "codex", "time") and "not been opened" in task.text
    crew.wait(days=1)
    assert task.turn == WOKEN and "not been opened" in words(task.record.wake.why)


def test_a_request_opened_by_hand_gets_a_code(crew):
    request = crew.issue("type:request", "next:qa", body="")
    assert labels(request) == {"type:request", "state:pending", "next:qa", "wake:now"}
    assert request.comment("qa", f"{question(request).code} yes").record.owner == "dev"
