"""The turn follows a reporter's answer, a reopening and a reassignment."""

import pytest

from tests.handlers.repo import AGENTS, Repo


def reported(*labels, policy=AGENTS):
    repo = Repo(policy)
    repo.roles["stranger"] = "read"
    issue = repo.issue(by="visitor")
    for label in labels:
        issue.label("qa", label)
    return issue


ASKING = {
    "command": lambda issue: issue.comment("qa", "/next visitor Which version?"),
    "command with a wake": lambda issue: issue.comment("qa", "/next visitor wake=3d"),
    "label": lambda issue: issue.label("qa", "next:visitor"),
}


@pytest.mark.parametrize("way", ASKING)
def test_an_outsiders_answer_returns_the_turn_to_whoever_asked(way):
    issue = ASKING[way](reported("next:dev", "wake:now"))
    assert issue.comment("stranger", "+1").record.owner == "visitor"
    assert issue.comment("visitor", "It is 2.1").turn == ("backlog", "qa", "now")
    assert issue.comment("visitor", "On Linux").notified.count("qa") == 1


def test_an_outsider_is_told_that_a_comment_is_enough():
    issue = reported().comment("qa", "/next visitor").comment("visitor", "It is 2.1")
    assert ["Any comment" in say.text for say in issue.said] == [True, False]


def test_an_outsider_who_took_the_work_on_keeps_it():
    issue = reported().comment("qa", "/next visitor").comment("visitor", "/own write the fix")
    assert issue.comment("visitor", "Half way there").record.owner == "visitor"


def test_a_writers_comment_passes_nothing():
    assert reported().comment("qa", "/next dev").comment("dev", "Hm").record.owner == "dev"


@pytest.mark.parametrize(
    ("note", "by", "wake"),
    [
        ("", "stranger", "reply"),
        ("", "visitor", "now"),
        ("", "dev", "now"),
        ("can @stranger try it?", "stranger", "now"),
    ],
)
def test_a_wait_for_a_reply_is_for_those_who_were_asked(note, by, wake):
    issue = reported("next:qa").comment("qa", f"/park reply {note}")
    assert issue.comment(by, "+1").turn[2] == wake


def waited_in_vain(issue):
    issue.comment("qa", "/park reply").repo.wait(days=7, hours=1)
    return issue.close("dev", planned=False)


SILENCES = {
    "their turn": lambda issue: issue.comment("qa", "/next visitor").close("dev", planned=False),
    "their turn, by the default button": lambda it: it.comment("qa", "/next visitor").close("dev"),
    "parked": lambda issue: issue.comment("qa", "/park reply").comment("dev", "/close too old"),
    "the wait ran out": waited_in_vain,
    "the reason": lambda issue: issue.comment("dev", "/close No response in a month"),
}


@pytest.mark.parametrize("way", SILENCES)
def test_whoever_closed_for_silence_is_told_once_of_an_answer(way):
    issue = SILENCES[way](reported("next:qa"))
    state = "done" if "default button" in way else "cancelled"
    issue.said.clear()
    assert issue.comment("stranger", "+1").notified == []
    issue.comment("visitor", "Sorry, it is 2.1").comment("visitor", "Anyone?")
    assert (issue.notified, issue.record.state) == (["dev"], state)


def test_a_bot_cannot_be_told_so_the_last_owner_is():
    issue = reported("next:qa").close("stale[bot]", planned=False)
    assert issue.comment("visitor", "It still happens").notified == ["qa"]


ENDINGS = {
    "a fix": lambda issue: issue.comment("qa", "/close Fixed in v2"),
    "a fix of something stale": lambda issue: issue.comment("qa", "/close done The stale cache"),
    "a fix while they were asked": lambda issue: issue.comment("qa", "/next visitor\n/close Fixed"),
    "a release bot": lambda issue: issue.close("release[bot]"),
    "another reason": lambda issue: issue.comment("qa", "/close It fails silently by design"),
}


@pytest.mark.parametrize("way", ENDINGS)
def test_thanks_after_any_other_close_calls_nobody(way):
    issue = ENDINGS[way](reported("next:qa"))
    issue.said.clear()
    assert issue.comment("visitor", "Thanks!").notified == []


@pytest.mark.parametrize(
    ("last", "by", "owner"),
    [("dev", "visitor", "dev"), ("visitor", "visitor", "qa"), ("dev", "lead", "lead")],
)
def test_a_reporter_reopens_to_the_last_owner(last, by, owner):
    issue = reported().comment("qa", f"/next {last}").close("lead")
    issue.said.clear()
    assert issue.reopen(by).turn == ("backlog", owner, "now")
    assert issue.notified == ([] if by == owner else [owner])


def test_a_reporter_with_write_access_reopens_to_the_last_owner_too():
    assert Repo().issue("next:qa", by="dev").close("qa").reopen("dev").record.owner == "qa"


def assigned():
    return Repo().issue("state:in-progress", "wake:3d").assign("lead", "dev")


@pytest.mark.parametrize(
    ("steps", "owner"),
    [
        ("-dev +qa", "qa"),
        ("+qa -dev", "qa"),
        ("+qa", "dev"),
        ("-dev", "dev"),
        ("-dev +dev +qa -qa", "dev"),
        ("+qa +lead -dev -lead", "qa"),
        ("-dev +codex[bot]", "codex"),
    ],
)
@pytest.mark.parametrize("at_once", [False, True])
def test_the_turn_follows_the_sole_assignee(steps, owner, at_once):
    issue = assigned()
    for step in steps.split():
        (issue.assign if step[0] == "+" else issue.unassign)("lead", step[1:], decide=not at_once)
    assert issue.decided().record.owner == owner
    assert issue.notified == []  # GitHub tells of an assignment.


def test_a_reassignment_leaves_a_turn_that_is_someone_elses():
    issue = assigned().comment("dev", "/next lead")
    assert issue.unassign("lead", "dev").assign("lead", "qa").record.owner == "lead"


def test_a_reassignment_ends_the_claim_of_the_one_who_is_taken_off():
    task = Repo().issue("state:ready").assign("lead", "dev").comment("dev", "/claim")
    assert task.unassign("lead", "dev").assign("lead", "qa").turn == ("ready", "qa", "now")


def test_an_assignee_relieves_the_operators_of_what_was_routed_to_them():
    issue = reported(policy=AGENTS + "routes: [{next: operator}]")
    assert issue.record.owner == "operator"
    assert issue.assign("lead", "qa").record.owner == "qa"
