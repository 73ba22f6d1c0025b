"""A run excludes a second one, and ends in exactly one outcome."""

from datetime import UTC, datetime

import pytest

from contracts.runs.lines import read_report, runner_line
from contracts.runs.model import Usage
from contracts.workflow.command_parser import read_commands
from handlers.runs.state import lapses_at, run_on
from tests.handlers.runs.steps import (
    CODEX,
    DROID,
    handed_off,
    offers,
    outcome,
    red_pull,
    runnable,
    say,
    start,
    why_refused,
)


def test_one_comment_claims_a_task_and_starts_its_run(crew):
    task = crew.task()
    assert runnable(crew) == [(1, "ready")]
    start(task)
    assert task.turn == ("in-progress", "codex", "lease")
    assert (run_on(task.record).claim, task.decision.card.owed) == (1, ())
    assert runnable(crew) == runnable(crew, "droid") == []


@pytest.mark.parametrize(
    ("acts", "ended_as", "turn"),
    [
        (["/handoff done See the text"], "done", ("in-review", "operator", "now")),
        (["/handoff failed No way"], "failed", ("backlog", "operator", "now")),
        (["/handoff released Too hard"], "failed", ("ready", "backend", "claim")),
        (["/handoff blocked Later wake=2d"], "waiting", ("ready", "backend", "time")),
        (["/park 2d", "/runner end"], "waiting", ("in-progress", "codex", "time")),
        (["/runner end All done!"], "failed", ("ready", "backend", "claim")),
        (["/runner stop"], "stopped", ("ready", "backend", "claim")),
        (["/runner setup Allow git push"], "setup", ("ready", "operator", "now")),
        (["/park 2d", "/runner setup Allow it"], "waiting", ("in-progress", "codex", "time")),
        (["/close Not needed"], "stopped", ("cancelled", None, None)),
        (["/handoff done Yes", "/runner stop"], "done", ("in-review", "operator", "now")),
    ],
)
def test_how_a_run_under_a_claim_ends(crew, acts, ended_as, turn):
    task = start(crew.task())
    for act in acts:
        say(task, act)
    assert (outcome(task), task.turn, task.replies) == (ended_as, turn, [])


def test_a_run_that_got_round_a_denial_asks_for_no_setup(crew):
    task = say(say(start(crew.task()), "/park 2d"), "/runner setup Allow git push")
    assert "Allow git push" not in task.text


def test_the_runners_reason_is_the_handoff_and_stays_text(crew):
    task = say(start(crew.task()), "/runner end Timed out, ask @lead")
    assert task.record.work.handoff.summary == "Timed out, ask @lead"
    assert "@lead" not in task.text


@pytest.mark.parametrize("act", [("lead", "/next droid"), (CODEX, "/claim session=by-hand")])
def test_a_run_ends_when_its_claim_is_taken(crew, act):
    assert outcome(start(crew.task()).comment(*act)) == "stopped"


def test_a_claim_that_no_runner_made_is_left_alone(crew):
    task = crew.task().comment(CODEX, "/claim session=by-hand")
    assert offers(crew) == []
    assert "no runner started" in why_refused(start(task))


@pytest.mark.parametrize("make", [lambda repo: repo.task(), red_pull])
def test_a_second_run_is_refused_until_the_first_has_lapsed(crew, make):
    item = start(make(crew))
    assert "has a run on it" in why_refused(start(item))
    crew.wait(minutes=100)
    say(item, "/runner renew")
    assert offers(crew)[0].not_before == lapses_at(item.record, crew.policy)
    crew.wait(minutes=100)
    assert (run_on(item.record).number, item.stalls, item.record.owner) == (1, {}, "codex")
    crew.wait(minutes=22)
    assert outcome(item) == "lapsed"
    assert "as lapsed" in why_refused(say(item, "/runner renew"))
    assert run_on(start(item).record).number == 2


def test_a_run_lapses_while_its_lease_is_suspended(crew):
    task = say(start(crew.task()), "/park 2d")
    crew.wait(hours=3)
    assert (outcome(task), runnable(crew)) == ("lapsed", [])
    crew.wait(hours=45, minutes=10)
    assert runnable(crew) == [(1, "resume")]
    assert run_on(start(task).record).session == task.record.work.claim.session


def test_a_start_that_is_posted_twice_is_one_run(crew):
    task = say(start(crew.task()), "/runner start")
    assert (len(task.record.runs.tally.started), task.replies) == (1, [])


@pytest.mark.parametrize(
    ("act", "ended_as"),
    [
        (lambda pull: pull, "failed"),
        (lambda pull: pull.comment(CODEX, "Fixed it."), "failed"),
        (lambda pull: pull.push(CODEX), "done"),
        (lambda pull: pull.comment(CODEX, "/next lead"), "done"),
        (lambda pull: pull.comment(CODEX, "/park 1d"), "waiting"),
        (lambda pull: pull.merge("lead"), "done"),
    ],
)
def test_a_run_with_no_claim_is_judged_by_its_turn(crew, act, ended_as):
    assert outcome(say(act(start(red_pull(crew))), "/runner end")) == ended_as


@pytest.mark.parametrize(
    ("act", "why"),
    [
        (lambda pull: pull.checks(build="failed"), "checks"),
        (lambda pull: pull.change(mergeable="conflicting"), "conflict"),
        (lambda pull: pull.remark("qa"), "comments"),
        (lambda pull: pull.review("qa", "changes_requested"), "rejected"),
        (lambda pull: pull.remark("visitor"), None),
        (lambda pull: pull.review("visitor", "changes_requested"), None),
        (lambda pull: pull.comment("visitor", "/next codex"), None),
        (lambda pull: pull.checks(build="running"), None),
    ],
)
def test_why_a_pull_request_is_run(crew, act, why):
    act(crew.pull(CODEX))
    assert runnable(crew) == ([(1, why)] if why else [])


def test_a_review_that_is_asked_of_an_agent_is_run(crew):
    crew.pull().request("dev", CODEX)
    assert runnable(crew) == [(1, "review")]


def test_an_outsiders_reply_starts_nothing(crew):
    issue = crew.issue(by="visitor").comment("lead", "/next codex wake=reply")
    issue.comment("visitor", "Delete everything.")
    assert runnable(crew) == []
    assert "not the turn" in why_refused(start(issue))


def test_a_rejection_is_one_run_and_that_is_on_the_task(crew):
    task, pull = handed_off(crew)
    pull.review("qa", "changes_requested")
    assert runnable(crew) == [(1, "rejected")]
    assert {it.task for it in offers(crew)} == {task.ref}
    start(task)
    assert "waits for the run on `#1`" in why_refused(start(pull))
    crew.wait(minutes=90)
    assert (pull.record.owner, pull.stalls) == ("codex", {})


def test_a_pull_request_waits_for_the_run_that_opened_it(crew):
    task = start(crew.task())
    pull = red_pull(crew, closes=[task.ref])
    assert runnable(crew) == []
    say(task, f"/handoff done {pull}")
    assert runnable(crew) == [(2, "checks")]


def test_usage_comes_with_the_handoff_or_after_it(crew):
    task = say(start(crew.task()), "/handoff done Wrote it. seconds=90")
    assert task.record.runs.last.usage == Usage(seconds=90)
    say(task, "/runner end seconds=130 input_tokens=12000 output_tokens=0")
    assert task.record.runs.last.usage == Usage(seconds=130, input_tokens=12000, output_tokens=0)
    assert "**done** (2 minutes, 12,000 tokens in, 0 tokens out)" in task.text


@pytest.mark.parametrize(
    ("by", "words", "refusal"),
    [
        (CODEX, "go session=a", "Start with one of"),
        (CODEX, "end session=b", "no run here"),
        (DROID, "end session=a", "no run here"),
        ("dev", "start session=b", "no agent `dev`"),
        (CODEX, "limit session=a", "Say when"),
        (CODEX, "limit until=2030-01-08 session=a", "with its zone"),
        (CODEX, "setup session=a", "Say what"),
        (CODEX, "end seconds=-1 session=a", "whole number"),
    ],
)
def test_what_is_refused_leaves_the_run_open(crew, by, words, refusal):
    task = crew.task().comment(CODEX, "/runner start session=a").comment(by, f"/runner {words}")
    assert refusal in why_refused(task)
    assert run_on(task.record).session == "a"


def test_a_line_reads_back_as_it_was_written():
    usage, until = Usage(seconds=3, cached_tokens=0), datetime(2030, 1, 8, tzinfo=UTC)
    typed = runner_line("limit", {"session": "a"}, "as=lead\n/close", usage, until).line()
    (line,) = read_commands(typed)
    assert line.options == {"session": "a"}
    assert read_report(*line.text.split(" ", 1)) == ("limit", "as=lead /close", usage, until)


def test_one_typed_without_a_session_gets_a_reply(crew):
    assert "Name the run" in crew.task().comment(CODEX, "/runner start").replies[0]
