"""Whose turn a pull request is, and who is told. `dev` is the author, and `qa` the reviewer."""

import pytest

from contracts.review.model import Turn
from contracts.workflow.facts import CI, PULL, Ci
from handlers.core.wording import words
from tests.handlers.repo import AGENTS, Repo

POLICY = AGENTS + "review: {reviewers: [qa]}\n"
BUILD = ["build"]


def bare_push(pull):
    """The new head has no checks yet."""
    pull.facts[CI.name] = Ci(state="none")
    pull.push(pull.subject.author)


STEPS = {
    "push": lambda it: it.push(it.subject.author),
    "bare-push": bare_push,
    "reply": lambda it: it.comment(it.subject.author, "Because of the cache."),
    "thread-reply": lambda it: it.remark(it.subject.author, reply=True),
    "approve": lambda it, by="qa": it.review(by),
    "reject": lambda it, by="qa": it.review(by, "changes_requested"),
    "/reject": lambda it: it.comment("qa", f"/reject {it.head} It has no test."),
    "remark": lambda it, by="qa": it.remark(by),
    "thanks": lambda it, by="qa": it.remark(by, reply=True),
    "talk": lambda it, by="qa": it.comment(by, "Why is this needed?"),
    "park": lambda it: it.comment("qa", "/park 3d"),
    "back-to-qa": lambda it: it.comment("dev", "/next qa"),
    "ask": lambda it, whom: it.request(it.subject.author, whom),
    "invite": lambda it, whom: it.request("lead", whom),
    "triage": lambda it, whom: it.request("visitor", whom),
    "unask": lambda it, whom: it.unrequest("dev", whom),
    "assign": lambda it, whom: it.assign("lead", whom),
    "unassign": lambda it, whom: it.unassign("lead", whom),
    "draft": lambda it: it.to_draft(it.subject.author),
    "any": lambda it, *states: it.checks(**{f"job{n}": each for n, each in enumerate(states)}),
    "build": lambda it, state: it.checks(BUILD, build=state),
    "lint": lambda it, state: it.checks(BUILD, build="passed", lint=state),
    "unreported": lambda it: it.checks(BUILD, lint="passed"),
    "git": lambda it, state: it.change(mergeable=state),
    "auto": lambda it: it.change(auto_merge=True),
    "enqueue": lambda it: it.enqueue("lead"),
    "dequeue": lambda it, reason: it.dequeue(reason),
    "hours": lambda it, count: it.repo.wait(hours=float(count)),
}


def played(story, by="dev", policy=POLICY, **fields):
    repo = Repo(policy)
    repo.roles["bob"] = "write"
    return play(repo.pull(by, **fields), story)


def play(pull, story):
    for step in story.split():
        name, *values = step.split(":")
        STEPS[name](pull, *values)
    return pull


def standing(pull):
    return pull.record.review.turn.row, *pull.turn[1:]


@pytest.mark.parametrize(
    ("story", "row", "owner", "wake"),
    [
        ("", "review", "qa", "now"),
        ("reject reply", "rejected", "dev", "now"),
        ("reject reply ask:qa", "review", "qa", "now"),
        ("reject ask:bob", "rejected", "dev", "now"),
        ("reject ask:qa unask:qa", "rejected", "dev", "now"),
        ("reject ask:qa reject", "rejected", "dev", "now"),
        ("reject reject:bob ask:qa", "rejected", "dev", "now"),
        ("reject approve:bob ask:qa", "review", "qa", "now"),
        ("approve:bob reject ask:qa", "review", "qa", "now"),
        ("triage:codex[bot]", "review", "qa", "now"),
        ("triage:codex[bot] invite:codex[bot]", "review", "codex", "now"),
        ("ask:codex[bot] triage:codex[bot]", "review", "codex", "now"),
        ("ask:qa /reject", "rejected", "dev", "now"),
        ("ask:qa /reject ask:qa", "review", "qa", "now"),
        ("ask:lead ask:qa reject push", "review", "qa", "now"),
        ("ask:lead ask:qa reject push ask:lead ask:qa", "review", "qa", "now"),
        ("reject push ask:bob", "review", "bob", "now"),
        ("ask:visitor", "review", "qa", "now"),
        ("ask:visitor ask:bob", "review", "bob", "now"),
        ("ask:acme/unknown", "review", "qa", "now"),
        # Comments with no verdict.
        ("remark", "remark", "dev", "now"),
        ("remark push", "review", "qa", "now"),
        ("remark reply", "review", "qa", "now"),
        ("remark thread-reply", "review", "qa", "now"),
        ("remark ask:qa", "review", "qa", "now"),
        ("remark ask:bob", "review", "bob", "now"),
        ("remark talk:bob", "remark", "dev", "now"),
        ("remark approve", "approved", "operator", "now"),
        ("remark back-to-qa remark", "remark", "dev", "now"),
        ("ask:lead ask:qa remark reply", "review", "qa", "now"),
        ("approve remark:bob", "remark", "dev", "now"),
        ("approve thanks", "approved", "operator", "now"),
        ("remark:visitor", "remark", "dev", "now"),
        ("remark:visitor reply", "review", "qa", "now"),
        ("approve remark:visitor", "approved", "operator", "now"),
        ("remark:linter[bot]", "review", "qa", "now"),
        ("talk", "remark", "dev", "now"),
        ("talk:bob talk:visitor", "review", "qa", "now"),
        ("ask:qa talk", "review", "qa", "now"),
        ("park talk", "review", "qa", "time"),
        # Checks.
        ("any:running", "running", "dev", "ci"),
        ("any:running any:passed", "review", "qa", "now"),
        ("any:failed:running", "failed", "dev", "now"),
        ("any:failed any:running", "running", "dev", "ci"),
        ("any:failed bare-push", "expected", "dev", "ci"),
        ("any:running bare-push any:running", "running", "dev", "ci"),
        ("any:failed bare-push approve", "approved", "operator", "now"),
        ("any:failed bare-push hours:0.04", "review", "qa", "now"),
        ("lint:failed", "review", "qa", "now"),
        ("lint:running", "review", "qa", "now"),
        ("unreported hours:5.9", "running", "dev", "ci"),
        ("unreported hours:6", "late", "dev", "now"),
        ("build:running hours:6.1", "late", "dev", "now"),
        ("build:running hours:5 push build:running hours:5", "running", "dev", "ci"),
        ("build:running hours:7 build:running", "running", "dev", "ci"),
        ("any:cancelled hours:7", "review", "qa", "now"),
        ("any:cancelled:running", "running", "dev", "ci"),
        ("build:cancelled", "cancelled", "dev", "ci"),
        ("build:cancelled hours:1", "not-rerun", "dev", "now"),
        ("build:cancelled build:running hours:1", "running", "dev", "ci"),
        ("build:running approve", "running", "dev", "ci"),
        ("build:running approve build:passed", "approved", "operator", "now"),
        ("draft any:failed git:conflicting", "draft", "dev", "time"),
        ("draft ask:qa", "draft", "dev", "time"),
        # Merging.
        ("approve git:conflicting", "conflict", "dev", "now"),
        ("approve git:conflicting git:unknown", "conflict", "dev", "now"),
        ("approve git:conflicting git:mergeable", "approved", "operator", "now"),
        ("approve git:mergeable git:unknown", "approved", "operator", "now"),
        ("auto", "review", "qa", "now"),
        ("auto approve hours:100", "auto-merge", "operator", "time"),
        ("auto approve hours:170", "auto-merge", "operator", "now"),
        ("auto approve any:failed", "failed", "dev", "now"),
        ("approve enqueue hours:100", "queued", "operator", "time"),
        ("approve enqueue dequeue:failed_checks", "ejected", "dev", "now"),
        ("approve enqueue dequeue:failed_checks enqueue", "queued", "operator", "time"),
        ("approve enqueue dequeue:failed_checks push", "review", "qa", "now"),
        ("approve enqueue dequeue:manual", "approved", "operator", "now"),
    ],
)
def test_whose_turn(story, row, owner, wake):
    assert standing(played(story)) == (row, owner, wake)


@pytest.mark.parametrize(
    ("story", "told"),
    [
        ("push push", "qa"),
        ("any:running any:passed push any:running any:passed", "qa"),
        ("remark reply remark push talk reply", "qa"),
        ("remark:visitor reply", "qa"),
        ("remark push", "qa"),
        ("remark any:running push any:passed", "qa qa"),
        ("any:failed any:running", "qa dev"),
        ("any:failed any:running any:failed", "qa dev"),
        ("any:failed any:running push any:failed", "qa dev dev"),
        ("any:failed any:running any:passed", "qa dev"),
        ("any:failed bare-push any:running any:failed", "qa dev dev"),
        ("any:failed bare-push hours:1", "qa dev"),
        ("reject git:conflicting any:failed", "qa"),
        ("build:running approve hours:5", "qa"),
        ("build:running hours:7", "qa dev"),
        ("approve build:running build:passed", "qa operator"),
        ("auto approve enqueue hours:100", "qa"),
    ],
)
def test_who_is_told(story, told):
    assert played(story).notified == told.split()


@pytest.mark.parametrize(
    ("by", "story", "row", "owner"),
    [
        ("visitor", "any:held", "held", "qa"),
        ("visitor", "remark", "remark", "visitor"),
        ("dependabot[bot]", "any:failed", "failed", "operator"),
        ("dependabot[bot]", "assign:dev any:failed", "failed", "dev"),
        ("dependabot[bot]", "assign:dev any:failed assign:bob unassign:dev", "failed", "bob"),
        ("dependabot[bot]", "talk", "review", "qa"),
        ("copilot[bot]", "draft assign:dev", "draft", "dev"),
        ("copilot[bot]", "draft assign:dev ask:dev", "review", "dev"),
        ("copilot[bot]", "draft ask:dev draft", "draft", "operator"),
        ("copilot[bot]", "draft assign:dev ask:qa approve", "approved-draft", "dev"),
        ("copilot[bot]", "draft assign:dev ask:qa approve push", "draft", "dev"),
        ("codex[bot]", "remark", "remark", "codex"),
        ("codex[bot]", "remark:visitor talk:visitor reject:visitor", "review", "qa"),
    ],
)
def test_other_authors(by, story, row, owner):
    assert standing(played(story, by))[:2] == (row, owner)


@pytest.mark.parametrize(
    ("by", "story", "owner"),
    [
        ("dev", "", "codex"),
        ("visitor", "", "qa"),
        ("visitor", "ask:codex[bot]", "qa"),
        ("visitor", "invite:codex[bot]", "codex"),
        ("visitor", "invite:codex[bot] push", "qa"),
        ("visitor", "invite:codex[bot] remark:codex[bot] reply", "qa"),
        ("visitor", "invite:codex[bot] reject:codex[bot] ask:codex[bot]", "qa"),
        ("visitor", "invite:codex[bot] reject:codex[bot] invite:codex[bot]", "codex"),
        ("visitor", "reject:codex[bot] push", "qa"),
        ("visitor", "remark:codex[bot] reply", "qa"),
    ],
)
def test_only_a_writer_gives_an_agent_a_review(by, story, owner):
    assert played(story, by, AGENTS + "review: {reviewers: [codex, qa]}").record.owner == owner


@pytest.mark.parametrize(
    ("allowed", "owner"),
    [("[]", "operator"), ("[droid, codex]", "codex"), ("[backend]", "codex"), ("[droid]", "droid")],
)
def test_who_merges(allowed, owner):
    pull = played("approve", "codex[bot]", f"{POLICY}merge: {{by: {allowed}}}")
    assert standing(pull) == ("approved", owner, "now")


def test_nobody_is_told_of_their_own_rejection():
    pull = played("assign:qa reject", "dependabot[bot]")
    assert (pull.record.owner, pull.notified) == ("qa", ["qa"])


def test_the_reasons_are_named():
    assert "**Failed, but not required:** `lint`" in played("lint:failed").text
    assert "Checks failed: `build`." in played("build:failed").said[-1].text
    thrown_out = played("approve enqueue dequeue:failed_checks")
    assert words(thrown_out.record.wake.why) == "The merge queue threw it out: failed checks."


def test_a_rejection_blocks_while_its_reviewer_is_asked_again():
    assert not played("reject approve:bob ask:qa").passes


def test_a_reviewer_is_shown_what_changed_since():
    pull = played("")
    read = pull.head
    pull.review("qa", "changes_requested", url="https://github.com/acme/app/pull/1#review-1")
    pull.push("dev")
    assert f"https://github.com/acme/app/compare/{read}..{pull.head}" in pull.said[-1].text


def test_a_stacked_pull_request_waits_for_the_one_below():
    below = played("")
    above = below.repo.pull(base="work", stacked_on=below.ref).review("qa")
    assert (standing(above), above.notified) == (("stacked", "operator", "pr"), ["qa"])
    below.repo.wait(days=30)
    assert above.turn[2] == "now"  # The one below has stalled.


def test_its_merger_is_warned_of_a_base_that_is_left_behind():
    below = played("")
    above = below.repo.pull(base="work", stacked_on=below.ref).review("qa")
    above.facts[PULL.name] = above.fact.evolve(stacked_on=None)
    below.close("dev")
    assert above.notified == ["qa", "operator"]
    assert "`work` is still the right base" in above.said[-1].text


@pytest.mark.parametrize("since", ["", "unreported hours:7", "git:conflicting", "talk"])
def test_a_review_from_the_first_release_goes_on(since):
    pull = played("")
    record, old = pull.record, Turn(to="review", owner="qa", head=pull.head)
    pull.card = pull.card.evolve(record=record.evolve(review=record.review.evolve(turn=old)))
    play(pull.decided(), since)
    assert (pull.turn, pull.record.review.turn, pull.notified) == (
        ("in-review", "qa", "now"),
        old,
        ["qa"],
    )
