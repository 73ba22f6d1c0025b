"""Agents that share an account, reviewing each other."""

import pytest

from tests.handlers.repo import Repo

SHARED = """\
operators: [lead]
actors:
  ada: {accounts: [lead], lanes: [backend]}
  bo: {accounts: [lead], lanes: [backend]}
  cy: {accounts: [lead, dev], lanes: [backend]}
"""
ATTESTED = SHARED + "review: {self: attested, humans: 0}"


def made_by_ada(policy):
    """`bo` held its task first."""
    repo = Repo(policy)
    task = repo.task().comment("lead", "/claim as=bo").comment("lead", "/next backend as=bo")
    task.comment("lead", "/claim as=ada")
    return repo.pull(by="lead", closes=[task.ref])


def approved(pull, agent):
    return pull.comment("lead", f"/approve {pull.head} as={agent}")


@pytest.mark.parametrize(
    ("policy", "agent", "voice", "passes"),
    [
        (ATTESTED, "cy", "agent", True),
        (ATTESTED, "ada", "author", False),
        (ATTESTED, "bo", "author", False),
        (SHARED + "review: {humans: 0}", "cy", "author", False),
        (SHARED + "review: {self: attested}", "cy", "agent", False),
    ],
    ids=["another", "the maker", "a former holder", "not attested", "never a person"],
)
def test_whose_approval_counts(policy, agent, voice, passes):
    pull = approved(made_by_ada(policy), agent)
    assert ([it.voice for it in pull.record.review.verdicts], pull.passes) == ([voice], passes)


def test_any_of_them_may_have_made_a_pull_request_that_is_nobodys():
    assert not approved(Repo(ATTESTED).pull(by="lead"), "cy").passes


def test_a_push_from_its_other_account_makes_an_author():
    assert not approved(made_by_ada(ATTESTED).push("dev"), "cy").passes


def test_an_approval_ends_when_its_agent_takes_the_task_over():
    pull = approved(made_by_ada(ATTESTED), "cy")
    task = pull.repo.items[pull.fact.closes[0]]
    task.comment("lead", "/next backend as=ada").comment("lead", "/claim as=cy")
    assert not pull.passes


def test_a_maker_cannot_approve_under_a_name_that_could_not_be_traced():
    pull = made_by_ada(ATTESTED)
    pull.repo.set_policy(ATTESTED.replace("ada:", "di:").replace("bo:", "ed:"))
    assert not approved(pull, "di").passes
