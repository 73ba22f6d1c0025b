"""The stalls that a pull request can be in, and a turn that is passed by hand."""

import pytest

from tests.handlers.repo import AGENTS
from tests.handlers.steps import CODEX, codes, found


def test_what_waits_too_long_is_named_exactly(repo):
    fresh, stale, left = repo.pull(), repo.pull().review("qa").push("dev"), repo.pull().review("qa")
    repo.wait(hours=23)
    assert codes(fresh) | codes(stale) | codes(left) == set()
    repo.wait(hours=2)
    assert (codes(fresh), codes(left)) == ({"unreviewed"}, {"unmerged"})
    assert stale.record.owner == "operator"  # Its reviewer was silent.
    repo.wait(hours=25)
    assert codes(stale) == {"stale-verdict"}
    assert [stall.fix for stall in found(fresh)] == [f"/approve {fresh.head}"]


@pytest.mark.parametrize(("allowed", "stalls"), [("codex", set()), ("droid", {"gate-bypassed"})])
def test_only_a_named_agent_may_merge(repo, allowed, stalls):
    repo.set_policy(f"{AGENTS}merge: {{by: [{allowed}]}}")
    assert codes(repo.pull().review("qa").merge(CODEX)) == stalls


def test_a_turn_passed_by_hand_holds_until_the_next_push(repo):
    repo.set_policy("review: {reviewers: [qa]}")
    pull = repo.pull().comment("qa", "/next dev please rebase")
    repo.wait(minutes=5)
    assert pull.record.owner == "dev"
    assert pull.push("dev").record.owner == "qa"
    assert pull.close("dev").reopen("dev").turn == ("in-review", "qa", "now")
