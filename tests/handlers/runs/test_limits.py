"""Back-off, the limits that end every loop, the pause, and rests."""

from datetime import timedelta

import pytest

from handlers.escalation.stopped import stops_in
from handlers.runs.state import left_for_setup, run_on
from tests.handlers.runs.steps import (
    CODEX,
    DROID,
    SHARED,
    fail,
    handed_off,
    offers,
    outcome,
    red_pull,
    runnable,
    say,
    start,
    why_refused,
)

KINDS = pytest.mark.parametrize("make", [lambda repo: repo.task(), red_pull])


@KINDS
def test_attempts_back_off_and_the_third_failure_goes_to_an_operator(crew, make):
    item = make(crew)
    for minutes in (1, 5):
        say(start(item), "/runner end")
        assert offers(crew)[0].not_before == crew.now + timedelta(minutes=minutes)
        assert "the next waits" in why_refused(start(item))
        crew.wait(minutes=minutes)
    fail(item)
    assert (item.record.owner, item.record.wake.why.code) == ("operator", "runs-failed")
    assert offers(crew) == []
    item.comment("lead", "/next codex")
    assert len(runnable(crew)) == 1


def test_agents_that_pass_an_item_between_them_stop_after_five_runs(crew):
    issue = crew.issue().comment("lead", "/next codex")
    for by, to in [(CODEX, "droid"), (DROID, "codex")] * 2 + [(CODEX, "droid")]:
        say(start(issue, by).comment(by, f"/next {to}"), "/runner end", by)
        assert outcome(issue) == "done"
    assert (issue.record.owner, issue.record.wake.why.code) == ("operator", "runs-spent")
    assert issue.comment(DROID, "/next codex").record.owner == "operator"


def rework(task, pull):
    pull.review(DROID, "changes_requested")
    start(task)
    pull.push(CODEX)
    say(task, "/handoff done Again")


def mend(pull):
    start(pull.checks(build="failed")).checks(build="passed").push(CODEX)
    say(pull, "/runner end")


@pytest.mark.parametrize(("reviewed", "owner"), [(False, "operator"), (True, "codex")])
def test_a_task_and_its_pull_request_count_together(crew, reviewed, owner):
    task, pull = handed_off(crew)
    for _ in range(2):
        mend(pull)
        rework(task, pull)
    assert pull.record.review.turn.to == "review"
    if reviewed:
        task.comment("lead", "Looks right so far.")
    assert pull.checks(build="failed").record.owner == owner


def test_a_persons_rejections_never_use_up_the_runs(crew):
    task, pull = handed_off(crew)
    for _ in range(6):
        pull.review("qa", "changes_requested")
        assert runnable(crew) == [(1, "rejected")]
        start(task)
        pull.push(CODEX)
        say(task, "/handoff done Again")


@pytest.mark.parametrize(
    ("by", "resets"), [("dev", True), ("visitor", False), (DROID, False), ("ci[bot]", False)]
)
def test_whose_comment_resets_the_counts(crew, by, resets):
    fail(task := crew.task())
    assert bool(task.comment(by, "Hm.").record.runs.tally.failed) != resets


def test_on_a_shared_account_an_agents_comments_reset_nothing(repo):
    repo.set_policy(SHARED)
    task = repo.task()
    for _ in range(3):
        start(task, "lead", "as=codex").comment("lead", "Working.").label("lead", "bug")
        task.comment("lead", "/finding model It is hard as=lead")
        say(task, "/runner end as=codex", "lead").comment("lead", "Sorry.")
        task.comment("lead", "/next backend as=lead" if task.record.owner == "backend" else "Hm.")
        repo.wait(minutes=6)
    assert task.record.owner == "operator"
    task.comment("lead", "/next backend as=codex").comment("lead", "/next backend")
    assert runnable(repo) == []
    task.comment("lead", "/next backend as=lead")
    assert runnable(repo) == [(1, "ready")]


@KINDS
def test_needing_setup_goes_to_an_operator_at_once(crew, make):
    item = say(start(make(crew)), "/runner setup Allow git push in settings.json")
    crew.wait(minutes=10)
    assert (item.record.owner, item.record.wake.why.code) == ("operator", "needs-setup")
    assert "Allow git push" in item.text
    assert offers(crew) == []
    assert left_for_setup(item.record, "droid") is None
    say(item, f"/next {left_for_setup(item.record, 'codex')}")
    assert (len(runnable(crew)), left_for_setup(item.record, "codex")) == (1, None)


def test_one_label_stops_all_runners_and_nobody_is_late_meanwhile(crew):
    reworked, pull = handed_off(crew)
    pull.review("qa", "changes_requested")
    items = [reworked, pull, crew.task(), red_pull(crew)]
    switch = crew.issue("Pause-Runners")
    assert runnable(crew) == []
    assert "paused while `#5`" in why_refused(start(items[2]))
    crew.wait(days=2)
    assert [(it.stalls, it.record.silences) for it in items] == [({}, ())] * 4
    switch.unlabel("lead", "Pause-Runners").decided()
    crew.wait(minutes=30)
    assert [it.stalls for it in items] == [{}] * 4
    assert runnable(crew) == [(1, "rejected"), (4, "checks"), (3, "ready")]
    crew.wait(minutes=31)
    assert items[3].record.owner == "backend"


def limit(item, by=CODEX, **length):
    until = item.repo.now + timedelta(**length)
    say(start(item, by), f"/runner limit until={until.isoformat()}", by)
    return until


@KINDS
def test_at_a_usage_limit_the_work_goes_to_the_lane_and_the_actor_rests(crew, make):
    item, other = make(crew), crew.task()
    until = limit(item, hours=5)
    assert (outcome(item), item.record.owner, item.record.runs.tally.failed) == (
        "limit",
        "backend",
        (),
    )
    assert {(it.ready, it.not_before) for it in offers(crew)} == {(False, until)}
    assert len(runnable(crew, "droid")) == 2
    assert run_on(start(item, DROID).record).actor == "droid"
    crew.wait(hours=5)
    assert (other.ref.number, "ready") in runnable(crew)


def test_a_resting_agent_is_not_late_until_its_time_has_run_again(repo):
    repo.set_policy('operators: [lead]\nactors:\n  codex: {accounts: ["codex[bot]"]}')
    task, pull = repo.issue("state:ready", "next:codex"), red_pull(repo)
    limit(task, days=3)
    repo.wait(days=3, minutes=30)
    assert (task.stalls, pull.stalls, stops_in(repo.name, repo.index, repo.policy)) == ({}, {}, [])
    assert runnable(repo) == [(2, "checks"), (1, "ready")]
    repo.wait(minutes=31)
    assert pull.record.owner == "operator"


def test_a_resting_agents_turn_goes_to_its_lane_and_only_the_others_are_blamed(crew):
    pull = red_pull(crew)
    limit(crew.task(), days=3)
    crew.wait(minutes=61)
    assert pull.record.owner == "backend"
    crew.wait(days=2)
    assert [it.silence.agent for it in stops_in(crew.name, crew.index, crew.policy)] == ["droid"]


def test_a_person_can_end_a_rest(crew):
    limit(task := crew.task(), days=3)
    assert runnable(task.comment("lead", "/next backend").repo) == []
    assert runnable(task.comment("lead", "/next codex").repo) == [(1, "ready")]


def test_a_runner_that_was_off_takes_back_what_the_operators_kept_for_it(repo):
    repo.set_policy('operators: [lead]\nactors:\n  codex: {accounts: ["codex[bot]"]}')
    pull = red_pull(repo)
    repo.wait(hours=12)
    assert (pull.record.owner, runnable(repo)) == ("operator", [(1, "checks")])
    fail(pull)
    assert (pull.record.owner, pull.record.silences) == ("codex", ())


def test_a_claim_that_waits_for_a_resting_agent_goes_to_the_lane_without_blame(crew):
    task, pull = handed_off(crew)
    limit(crew.task(), days=3)
    pull.review("qa", "changes_requested")
    crew.wait(hours=2, minutes=1)
    assert (task.turn, task.record.silences) == (("ready", "backend", "claim"), ())
