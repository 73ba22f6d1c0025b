"""On an account that a person shares with agents, a pull request is its maker's."""

import pytest

from tests.handlers.repo import Repo
from tests.handlers.review.test_table import play

SHARED = """\
operators: [lead]
actors:
  ada: {accounts: [lead], lanes: [backend]}
  bee: {accounts: [lead], lanes: [backend]}
"""


def claimed(policy=SHARED):
    return Repo(policy).task().comment("lead", "/claim as=ada")


def owners(pull):
    return {entry.change["owner"] for entry in pull.card.ledger if "owner" in entry.change}


@pytest.mark.parametrize(
    "fault", ["any:failed", "reject", "remark", "remark:lead", "git:conflicting"]
)
def test_what_is_wrong_goes_to_the_holder(fault):
    task = claimed()
    pull = play(task.repo.pull("lead", closes=[task.ref]), fault)
    assert pull.turn[1:] == ("ada", "now")
    assert "**The work of:** `ada`" in pull.text


def test_the_person_hears_nothing_until_the_checks_pass():
    task = claimed()
    pull = task.repo.pull("lead", closes=[task.ref], draft=True).checks(build="running")
    pull.ready("lead").checks(build="failed")
    task.comment("lead", f"/handoff done as=ada See {pull}")
    play(pull, "any:running push")
    assert (owners(pull), pull.notified) == ({"ada"}, [])
    assert pull.checks(build="passed").notified == ["operator"]


def test_a_handoff_links_it_too():
    task = claimed()
    pull = task.repo.pull("lead")
    task.comment("lead", f"/handoff done as=ada See {pull}")
    assert pull.checks(build="failed").record.owner == "ada"


@pytest.mark.parametrize("account", ["dev", "visitor"])
def test_a_link_from_another_account_is_not_the_holders(account):
    task = claimed()
    pull = task.repo.pull(account, closes=[task.ref])
    assert pull.checks(build="failed").record.owner == account


def test_a_claim_that_ended_before_it_did_not_make_it():
    task = claimed().comment("lead", "/handoff released as=ada No time.")
    task.repo.wait(minutes=1)
    assert task.repo.pull("lead", closes=[task.ref]).checks(build="failed").record.owner == "lead"


def test_it_follows_the_task_to_its_next_holder():
    task = claimed()
    pull = task.repo.pull("lead", closes=[task.ref]).checks(build="failed")
    task.comment("lead", "/handoff released as=ada No time.").comment("lead", "/claim as=bee")
    assert (pull.record.owner, pull.record.review.holders) == ("bee", ("ada", "bee"))


def test_earlier_holders_are_known():
    task = claimed().comment("lead", "/handoff released as=ada No time.")
    review = (
        task.comment("lead", "/claim as=bee").repo.pull("lead", closes=[task.ref]).record.review
    )
    assert (review.maker, review.holders) == ("bee", ("ada", "bee"))


@pytest.mark.parametrize(
    ("linked", "story", "who", "maker"),
    [
        (False, "", "bee", "bee"),
        (False, "", "lead", None),
        (True, "", "bee", "ada"),
        (True, "any:failed", "bee", "bee"),
        (True, "any:failed", "lead", "lead"),
    ],
)
def test_own_says_whose_it_is_unless_it_takes_the_review(linked, story, who, maker):
    task = claimed()
    pull = play(task.repo.pull("lead", closes=[task.ref] * linked), story)
    pull.comment("lead", f"/own as={who} look into it")
    assert (pull.record.review.maker, *pull.turn[1:]) == (maker, who, "time")


def test_a_reply_on_the_shared_account_hands_it_back():
    task = claimed()
    pull = play(task.repo.pull("lead", closes=[task.ref]), "remark:lead thread-reply thread-reply")
    assert pull.record.owner == "operator"


def test_its_maker_merges_it_and_never_reviews_it():
    task = claimed(SHARED + "merge: {by: [bee, ada]}\nreview: {reviewers: [ada, qa]}")
    pull = task.repo.pull("lead", closes=[task.ref])
    assert [pull.record.owner, pull.review("qa").record.owner] == ["qa", "ada"]


def test_its_pushes_renew_its_makers_lease():
    task = claimed()
    pull = task.repo.pull("lead", closes=[task.ref], draft=True)
    play(pull, "hours:1.5 push hours:1.5")
    assert task.turn == ("in-progress", "ada", "lease")
    play(pull, "hours:1")
    assert task.turn[0] == "ready"
