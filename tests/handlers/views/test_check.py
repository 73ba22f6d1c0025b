"""What the check run concludes and says."""

import pytest

from contracts.review.model import Check
from handlers.views.check import MOST_CHARACTERS, check_for, combined


def check_of(pull, policy_usable=True):
    return check_for(pull.record.review, pull.snapshot(), pull.repo.policy, policy_usable)


@pytest.mark.parametrize(
    ("policy", "reviews", "conclusion", "title"),
    [
        ("", {}, None, "Waiting for a person's approval"),
        ("", {"qa": "approved"}, "success", "Approved by qa"),
        ("", {"visitor": "approved"}, None, "Waiting for a person's approval"),
        ("", {"qa": "approved", "lead": "changes_requested"}, "failure", "Rejected by lead"),
        ("review: {approvals: 0, humans: 0}", {}, "success", "No approval is needed"),
        ("review: {approvals: 2}", {"qa": "approved"}, None, "Waiting for 1 approval by anyone"),
    ],
)
def test_its_conclusion_and_title(repo, policy, reviews, conclusion, title):
    repo.set_policy(policy)
    pull = repo.pull()
    for by, state in reviews.items():
        pull.review(by, state)
    check = check_of(pull)
    assert (check.conclusion, check.title) == (conclusion, title)
    assert (f"/approve {pull.head}" in check.summary) == (conclusion != "success")


def test_an_approval_of_a_former_head_links_to_what_changed(repo):
    pull = repo.pull().review("qa")
    read = pull.head
    check = check_of(pull.push("dev"))
    assert check.conclusion is None and f"/compare/{read}..{pull.head}" in check.summary


def test_no_approval_passes_without_a_valid_policy(repo):
    check = check_of(repo.pull().review("qa"), policy_usable=False)
    assert (check.conclusion, check.title) == (None, "Waiting for a valid policy")


@pytest.mark.parametrize(
    ("conclusions", "worst"),
    [(["success", "success"], 0), (["success", None], 1), ([None, "failure", "success"], 1)],
)
def test_a_shared_head_is_as_good_as_its_worst_pull_request(conclusions, worst):
    long = "x" * MOST_CHARACTERS
    check = combined([Check((n,), it, "Title", long, "") for n, it in enumerate(conclusions)])
    assert (check.conclusion, check.title) == (conclusions[worst], f"#{worst}: Title")
    assert (len(check.pulls), len(check.summary)) == (len(conclusions), MOST_CHARACTERS)
