"""What an agent does with its task stands in for `/consume` and `/resolve`."""

import pytest

from tests.handlers.steps import CODEX, ask, question


def answered(crew):
    task = crew.task().comment(CODEX, "/claim")
    return task, ask(task).comment("lead", "yes")


@pytest.mark.parametrize("outcome", ["done", "failed", "released", "blocked wake=2d"])
def test_a_handoff_consumes_and_resolves(crew, outcome):
    task, request = answered(crew)
    task.comment(CODEX, f"/handoff {outcome} As you said")
    assert (request.record.state, question(request).transport) == ("resolved", "consumed")
    assert f"was handed off as {outcome.split()[0]}" in request.text
    assert (request.stalls, task.record.request) == ({}, None)


@pytest.mark.parametrize("deed", ["/renew", "Dropping them now", "/own drop them"])
def test_going_on_consumes_and_does_not_resolve(crew, deed):
    task, request = answered(crew)
    assert question(request).transport == "answered"
    task.comment(CODEX, deed)
    assert (request.record.state, question(request).transport) == ("pending", "consumed")
    assert request.record.waits_on == (task.ref,)


def test_what_others_do_consumes_nothing(crew):
    task, request = answered(crew)
    task.comment("qa", "Good").comment("qa", "/close not needed")
    assert (request.turn, question(request).transport) == (("pending", "codex", "now"), "answered")


def test_a_handoff_before_the_answer_settles_nothing(crew):
    task = crew.task().comment(CODEX, "/claim")
    request = ask(task)
    task.comment(CODEX, "/handoff released Out of time")
    assert request.comment("lead", "yes").turn == ("pending", "codex", "now")


def test_the_request_does_not_stall_while_the_asker_works(crew):
    task, request = answered(crew)
    for _ in range(4):
        task.repo.wait(minutes=100)
        assert request.stalls == {}
        task.comment(CODEX, "/renew")
    assert request.record.state == "pending"


def test_the_request_wakes_again_when_the_lease_runs_out(crew):
    task, request = answered(crew)
    task.comment(CODEX, "/renew").repo.wait(hours=2, minutes=1)
    assert request.turn == ("pending", "codex", "now")


def test_a_changed_answer_has_to_be_picked_up_anew(crew):
    task, request = answered(crew)
    task.comment(CODEX, "/renew")
    request.comment("lead", "No, wait for Monday")
    assert (question(request).transport, request.turn[2]) == ("answered", "now")


def test_the_commands_still_work_after_the_work_has_stood_in_for_them(crew):
    task, request = answered(crew)
    task.comment(CODEX, "/handoff done Dropped")
    request.comment(CODEX, "/consume\n/resolve They are gone")
    assert (request.replies, question(request).resolution) == ([], "They are gone")


def test_a_reopened_request_stays_open(crew):
    task, request = answered(crew)
    task.comment(CODEX, "/handoff done Dropped")
    assert request.reopen("lead").record.state == "pending"


@pytest.mark.parametrize("line", ["/resolve no longer needed", "/close asked in error"])
def test_a_request_ended_with_a_reason_is_not_reported(crew, line):
    _, request = answered(crew)
    assert request.comment(CODEX, line).record.terminal and request.stalls == {}


def test_the_agent_that_takes_the_task_over_settles_the_request(crew):
    task, request = answered(crew)
    task.comment("lead", "/next backend").comment("droid[bot]", "/claim")
    task.comment("droid[bot]", "/handoff done Dropped")
    assert request.record.state == "resolved"
