"""Passing, taking, parking, declining and ending the turn."""

from datetime import timedelta

import pytest

from tests.handlers.repo import AGENTS, Repo
from tests.handlers.steps import labels, said


@pytest.mark.parametrize(
    "command", ["/next qa wake=2d", "/next @QA 2d", "/next qa wake=friday 14:00"]
)
def test_next_with_a_wake_waits_in_silence(repo, command):
    issue = repo.issue().comment("dev", command)
    assert (issue.turn, said(issue), issue.record.action) == (("backlog", "qa", "time"), [], "")
    assert "14:00" not in command or issue.record.wake.at.hour == 14


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("/next", "Name who acts next"),
        ("/next nobody-here", "not a GitHub login"),
        ("/own", "Say what you will do"),
        ("/park", "Say when"),
        ("/park now", "no wait"),
        ("/park 2020-01-01", "has passed"),
        ("/park 03/04", "April"),
        ("/park #999", "does not exist"),
        ("/park #1", "for itself"),
        ("/park blockers", "Nothing open blocks"),
        ("/park pr", "No open pull request"),
        ("/park ci", "Only a pull request"),
        ("/not-mine", "Say why"),
        ("/close done", "Say why"),
        ("/state sideways", "Name one of"),
        ("/close dup next=qa", "takes no `next=`"),
        ("/own it as=codex", "does not list the account"),
    ],
)
def test_a_refusal_is_one_reply_with_the_reason_and_the_form(repo, command, reason):
    issue = repo.issue().comment("dev", command, decide=False)
    issue.decide()
    assert [effect.kind for effect in issue.decision.card.owed] == ["reply"], "and no reaction"
    [reply] = said(issue.decided())
    assert reason in reply
    assert f"Use: `{command.split()[0]}" in reply
    assert labels(issue) == {"state:backlog"}


def test_own_takes_the_turn_and_wakes_in_a_day(repo):
    issue = repo.issue("next:qa", "wake:now").comment("dev", "/own write the migration")
    assert issue.turn == ("backlog", "dev", "time")
    repo.wait(hours=24, seconds=2)
    assert (issue.turn, issue.notified[-1]) == (("backlog", "dev", "now"), "dev")
    assert "t is your turn: write the migration." in said(issue)[-1]


def test_not_mine_goes_to_the_route_then_the_operator_and_never_back(repo):
    repo.set_policy(AGENTS + "routes: [{labels: [api], next: qa}]")
    issue = repo.issue("api", "next:dev")
    for by, owner in (("dev", "qa"), ("qa", "operator"), ("lead", "operator")):
        assert issue.comment(by, "/not-mine this is testing").record.owner == owner
    assert "Nobody is left" in said(issue)[-1]


@pytest.mark.parametrize(
    ("command", "state"),
    [
        ("/close a duplicate", "cancelled"),
        ("/close done it shipped", "done"),
        ("/close Done. It shipped on Friday.", "done"),
        ("/close Failed too slow", "failed"),
        ("/state done", "done"),
    ],
)
def test_a_terminal_item_is_closed_with_no_owner_or_wake(repo, command, state):
    issue = repo.issue("next:qa", "wake:3d", "bug").comment("dev", command)
    assert labels(issue) == {f"state:{state}", "bug"}
    assert issue.closed_at


def test_two_commands_in_one_comment_run_in_order(repo):
    issue = repo.issue().comment("dev", "/Next qa \r\n/park 2d\r\nback on Monday")
    assert (issue.turn, said(issue)) == (("backlog", "qa", "time"), [])


@pytest.mark.parametrize(
    "body", ["> /close x", "```\n/close x\n```", "`/close x`", "<!-- \n/close x\n-->", "/deploy"]
)
def test_what_is_not_a_command_does_nothing(repo, body):
    assert labels(repo.issue().comment("dev", body)) == set()


@pytest.mark.parametrize(
    ("account", "options", "review", "refused"),
    [
        ("lead", "as=lead", "{}", True),
        ("lead", "as=lead", "{self: attested}", False),
        ("dev", "", "{}", True),
        ("qa", "", "{}", False),
    ],
    ids=["shared", "attested", "author", "another"],
)
def test_help_says_if_an_approval_would_be_refused(account, options, review, refused):
    repo = Repo(f"operators: [lead]\nactors: {{codex: {{accounts: [lead]}}}}\nreview: {review}")
    pull = repo.pull(by="dev")
    [reply] = [it for it in said(pull.comment(account, f"/help {options}")) if "can post" in it]
    assert ("in the inbox or by code" in reply) is refused
    replies = said(pull.comment(account, f"/approve {pull.head} {options}"))
    assert any("was refused" in it for it in replies) is refused


def test_help_lists_what_fits_the_item_now(repo):
    [reply] = said(repo.issue("state:done").comment("dev", "/help"))
    assert "`/state STATE`" in reply and "/park" not in reply


@pytest.mark.parametrize(
    ("label", "offered"),
    [
        ("state:backlog", set()),
        ("state:ready", {"claim"}),
        ("state:research", {"finding"}),
        ("type:request", {"answer", "consume", "resolve"}),
    ],
)
def test_help_leaves_out_what_could_only_be_refused(repo, label, offered):
    [reply] = said(repo.issue(label).comment("dev", "/help"))
    particular = ("claim", "renew", "handoff", "finding", "answer", "consume", "resolve")
    assert {name for name in particular if f"`/{name}" in reply} == offered


@pytest.mark.parametrize(
    ("command", "action", "hours"),
    [
        ("/next qa the first try took 2h wake=3d", "the first try took 2h", 72),
        ("/next qa wake=3d 2h try again", "try again", 74),
        ("/park builds took 2h wake=3d", "builds took 2h", 72),
        ("/park #2 is no reason wake=3d 2h", "#2 is no reason", 74),
    ],
)
def test_only_words_after_wake_can_be_part_of_it(repo, command, action, hours):
    record = repo.issue().comment("dev", command).record
    assert (record.action, record.wake.at - record.wake.since) == (action, timedelta(hours=hours))
