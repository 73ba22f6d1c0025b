"""Whose verdict counts, which commit it names, and what takes it back."""

import pytest

from contracts.workflow import events
from tests.handlers.repo import AGENTS, Repo

SHARED = "operators: [lead]\nactors: {hermes: {accounts: [lead]}}\n"
ATTESTED = "review: {self: attested}"
TWO = AGENTS + "review: {approvals: 2}"


def approves(pull, word):
    """`qa` is a review, `qa /` a command, and `lead /as=hermes` a command with an option."""
    who, command, option = word.partition(" /")
    return pull.comment(who, f"/approve {pull.head} {option}") if command else pull.review(who)


@pytest.mark.parametrize(
    ("policy", "author", "words", "passes"),
    [
        (AGENTS, "dev", ["qa"], True),
        (AGENTS, "dev", ["qa /"], True),
        (AGENTS, "dev", ["dev /"], False),
        (AGENTS, "dev", ["visitor", "visitor /"], False),
        (AGENTS, "dev", ["stranger[bot]", "stranger[bot] /"], False),
        (AGENTS, "dev", ["codex[bot]", "codex[bot] /"], False),
        (TWO, "codex[bot]", ["qa", "qa /"], False),
        (TWO, "codex[bot]", ["qa", "codex[bot] /"], False),
        (TWO, "codex[bot]", ["qa", "droid[bot]"], True),
        (SHARED, "dev", ["lead", "lead /as=lead"], False),
        (SHARED + ATTESTED, "dev", ["lead"], False),
        (SHARED + ATTESTED, "dev", ["lead /as=hermes"], False),
        (SHARED + ATTESTED, "dev", ["lead /as=lead"], True),
        (ATTESTED, "dev", ["dev /"], True),
    ],
)
def test_whose_approval_counts(policy, author, words, passes):
    pull = Repo(policy).pull(by=author)
    for word in words:
        approves(pull, word)
    assert pull.passes is passes


def test_those_whose_approval_is_not_a_persons_are_told():
    pull = approves(Repo().pull().review("codex[bot]"), "dev /")
    assert "evidence, not a person's word" in pull.text
    assert "their own change" in pull.replies[-1]


def test_an_attestation_is_shown_and_lasts_while_the_policy_allows_it():
    pull = approves(Repo(ATTESTED).pull(), "dev /")
    assert "(self-attested)" in pull.text
    pull.repo.set_policy("review: {self: never}")
    assert not pull.passes


def test_an_agent_that_pushed_makes_up_no_number():
    pull = Repo(AGENTS + "review: {approvals: 2, reviewers: [codex, droid]}").pull()
    pull.push("codex[bot]")
    assert not pull.review("codex[bot]").review("qa").passes
    assert pull.record.owner == "droid"
    assert pull.review("droid[bot]").passes


@pytest.mark.parametrize("typed", ["", "{short}", "0123456", "looks good"])
def test_a_command_must_name_its_commit(typed):
    pull = Repo().pull()
    pull.comment("qa", f"/approve {typed.format(short=pull.head[:6])}")
    assert not pull.passes
    assert f"The head is `{pull.head}`" in pull.replies[-1]


def test_an_abbreviated_commit_is_stored_in_full():
    pull = Repo().pull()
    pull.comment("qa", f"/Approve `{pull.head[:7].upper()}`\r\nThanks!")
    assert pull.passes
    assert [verdict.sha for verdict in pull.record.review.verdicts] == [pull.head]


@pytest.mark.parametrize(
    ("who", "reason", "blocks"),
    [
        ("lead", "It drops @everyone's data.", True),
        ("dev", "I found a bug.", True),
        ("codex[bot]", "It is slow.", True),
        ("lead", "", False),
        ("visitor", "I object.", False),
    ],
)
def test_a_rejection_blocks_until_its_author_changes_their_mind(who, reason, blocks):
    pull = Repo().pull().review("qa")
    assert pull.comment(who, f"/reject {pull.head} {reason}").passes is not blocks
    assert "@everyone" not in pull.text
    assert approves(pull, f"{who} /").passes


@pytest.mark.parametrize(
    ("who", "policy", "lifts"),
    [
        ("dev", "", False),
        ("codex[bot]", "", False),
        ("dev", ATTESTED, True),
        ("qa", "", True),
        ("lead", "", True),
    ],
)
def test_authors_and_agents_cannot_dismiss_a_rejection(who, policy, lifts):
    pull = Repo(AGENTS + policy).pull().review("qa").review("lead", "changes_requested")
    pull.happen(events.Dismissed, "dismissed", who, review=pull.events[-1].id)
    assert pull.passes is lifts
    assert any("cannot dismiss" in reply for reply in pull.replies) is not lifts


@pytest.mark.parametrize(("state", "passes"), [("approved", True), ("changes_requested", False)])
def test_approving_a_former_head_takes_back_nothing_said_of_this_one(state, passes):
    pull = Repo().pull()
    former = pull.head
    pull.push("dev").review("qa", state)
    pull.happen(events.Reviewed, "review", "qa", state="approved", commit=former)
    assert pull.comment("qa", f"/approve {former}").passes is passes
    assert "Nothing changes" in pull.replies[-1]
    assert [verdict.sha for verdict in pull.record.review.verdicts] == [pull.head]
