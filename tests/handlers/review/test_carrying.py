"""Which verdicts follow a change to a new head."""

import pytest

from contracts.review.model import CHANGES, Changes
from tests.handlers.review.branch import Branch

CARRY = "review: {carry: same-change}"


def moved(pull, moves, watched=True):
    for move in moves.split(", "):
        how, makes = move.split()
        getattr(pull, how)(None if makes == "?" else makes, decide=watched)
    return pull.decided()


@pytest.mark.parametrize("watched", [True, False])
@pytest.mark.parametrize(
    ("moves", "stands"),
    [
        ("update a", True),
        ("update b", True),
        ("update ?", True),
        ("rebase a", True),
        ("commit a", True),
        ("update b, update c, update d", True),
        ("rebase a, update b", True),
        ("update b, rebase b", True),
        ("update b, rebase b, update c, rebase c", True),
        ("update b, commit c, rebase a", True),
        ("commit b, commit a", True),
        ("commit b", False),
        ("rebase b", False),
        ("rebase ?", False),
        ("commit b, update b", False),
        ("update a, commit b", False),
    ],
)
def test_a_rejection_stands_until_the_change_is_another(moves, stands, watched):
    pull = Branch().review("qa", "changes_requested")
    moved(pull, moves, watched).review("lead")
    assert pull.passes is not stands
    assert (pull.record.owner == "dev") is stands


def test_updating_a_rejected_branch_calls_nobody():
    pull = Branch().review("qa", "changes_requested")
    told = pull.notified
    pull.update()
    assert (pull.record.review.status, pull.record.owner) == ("rejected", "dev")
    assert pull.notified == told
    assert f"`qa` rejected `{pull.first[:7]}`" in pull.text


def test_a_rejection_that_arrives_after_the_update_blocks_and_is_not_called_stale():
    pull = Branch().update().review("lead")
    pull.comment("qa", f"/reject {pull.first[:7]} It drops data.")
    assert (pull.passes, pull.replies) == (False, [])


def test_the_reviewer_lifts_a_rejection_by_approving_the_new_head():
    assert Branch().review("qa", "changes_requested").update().review("qa").passes


def test_a_rejection_that_was_withdrawn_on_a_head_that_the_app_never_saw_is_gone():
    pull = Branch().commit("b", decide=False)
    pull.comment("qa", f"/reject {pull.head} Wait.", decide=False)
    pull.comment("qa", f"/approve {pull.head}", decide=False)
    assert pull.update("b").record.review.status == "waiting"


def test_the_first_rejected_change_is_remembered_through_any_number_of_merges():
    pull = Branch().review("qa", "changes_requested")
    moved(pull, ", ".join(f"update {n}" for n in range(12)))
    assert len(pull.record.review.verdicts[0].carried) == 5
    assert pull.rebase("a").record.review.status == "rejected"


@pytest.mark.parametrize("watched", [True, False])
@pytest.mark.parametrize("policy", ["", CARRY])
@pytest.mark.parametrize("via", ["review", "command"])
@pytest.mark.parametrize(
    ("moves", "same"),
    [
        ("update a", True),
        ("rebase a", True),
        ("update a, rebase a, rebase a, update a", True),
        ("commit b, rebase a", True),
        ("update b", False),
        ("update ?", False),
        ("rebase b", False),
        ("update a, commit b", False),
    ],
)
def test_an_approval_passes_to_the_same_change_if_the_policy_says(
    moves, same, via, policy, watched
):
    pull = Branch(policy)
    pull.review("qa") if via == "review" else pull.comment("qa", f"/approve {pull.head}")
    assert moved(pull, moves, watched).passes == (same and policy == CARRY)


def test_the_ledger_binds_a_carried_approval_to_the_new_head_and_names_the_old():
    pull = Branch(CARRY).review("qa")
    told = pull.notified
    [verdict] = pull.update().record.review.verdicts
    assert (verdict.sha, verdict.carried) == (pull.head, (pull.first,))
    old, new = pull.first[:7], pull.head[:7]
    assert f"approval of `{old}` by `qa` passes to `{new}`" in pull.card.ledger[-1].reason
    assert f"approved `{old}`, and `{new}` makes the same change" in pull.text
    assert "qa" not in pull.notified[len(told) :]


def test_a_carried_approval_ends_with_the_policy_that_carried_it():
    pull = Branch(CARRY).review("qa").update()
    pull.repo.set_policy("operators: [lead]")
    assert not pull.passes
    assert f"/compare/{pull.first}..{pull.head})" in pull.text


def test_an_approval_is_not_carried_over_a_new_base():
    assert not Branch(CARRY).review("qa").retarget("release").retarget("main").update().passes


def test_a_short_sha_of_a_former_head_is_not_carried_and_a_full_one_is():
    pull = Branch(CARRY).update()
    assert not pull.comment("qa", f"/approve {pull.first[:7]}").passes
    assert pull.comment("qa", f"/approve {pull.first}").passes


def test_protected_paths_are_judged_anew():
    pull = Branch(CARRY).review("qa").update(decide=False)
    pull.set(CHANGES, Changes(protected="docs/adr/1.md"), pull.head)
    assert "**Counts:** `qa`" in pull.text
    assert not pull.passes
