"""What a task waits for: its "blocked by", duplicates, and side branches."""

import pytest

from contracts.workflow.evidence import EVIDENCE, Link
from contracts.workflow.facts import BLOCKERS, HIDDEN, ITEM
from handlers.claims.state import why_unclaimable
from tests.handlers.answers import evidence, other_item


def seen(item, **fields):
    return other_item(item, str(item.ref)).evolve(**fields)


def is_offered(task):
    return why_unclaimable(task.record, task.ref, "codex", True, task.repo.policy) is None


@pytest.mark.parametrize("labels", [(), ("wake:3d",), ("wake:now",)])
def test_a_blocked_task_cannot_be_claimed_until_its_blocker_closes(crew, labels):
    blocker, task = crew.issue(), crew.task(*labels)
    task.set(BLOCKERS, (seen(blocker),)).comment("codex[bot]", "/claim")
    assert (task.record.state, is_offered(task)) == ("ready", False)
    assert "blocked by `#1`" in task.replies[0] and "blocked by `#1`" in task.text
    assert crew.index.waiters(blocker.ref) == [task.ref]

    task.set(BLOCKERS, (seen(blocker.close("dev")),))
    assert is_offered(task)
    assert task.comment("codex[bot]", "/claim").record.owner == "codex"


@pytest.mark.parametrize("labels", [(), ("wake:3d",), ("wake:now",)])
def test_a_lane_is_not_idle_while_its_task_is_blocked(crew, labels):
    blocker, task = crew.issue(), crew.task(*labels)
    task.set(BLOCKERS, (seen(blocker),))
    crew.wait(days=10)
    assert (task.turn, task.stalls) == (("ready", "backend", "claim"), {})
    assert task.set(BLOCKERS, ()).turn == ("ready", "backend", "claim")


def test_a_hidden_blocker_stops_a_claim_until_it_is_unlinked(crew):
    task = crew.task().set(HIDDEN, ("blockers",)).comment("codex[bot]", "/claim")
    assert (task.record.state, is_offered(task)) == ("ready", False)
    assert "blocked by a private item" in task.replies[0]
    assert task.set(HIDDEN, ()).comment("codex[bot]", "/claim").record.owner == "codex"


def test_the_operators_hear_once_of_a_blocker_that_stays_hidden(crew):
    task = crew.task().set(HIDDEN, ("blockers",))
    crew.wait(days=6)
    assert (task.turn, task.notified) == (("ready", "backend", "claim"), [])
    crew.wait(days=30)
    assert (task.turn, task.notified) == (("ready", "operator", "now"), ["operator"])
    assert "Unlink that blocker" in task.said[0].text


def test_a_blocker_takes_no_claim_away(crew):
    blocker, task = crew.issue(), crew.task().comment("codex[bot]", "/claim")
    assert task.set(BLOCKERS, (seen(blocker),)).turn == ("in-progress", "codex", "lease")


def close_as_duplicate(blocker, original, waiter, linked):
    blocker.close("dev", planned=False, decide=False)
    duplicate = seen(blocker, original=original.ref)
    waiter.facts[BLOCKERS.name] = (duplicate,) if linked else ()
    waiter.set(ITEM, duplicate, about=blocker.ref)


def test_a_duplicates_original_blocks_a_claim(crew):
    blocker, original, task = crew.issue(), crew.issue(), crew.task()
    close_as_duplicate(blocker, original, task, linked=True)
    assert not is_offered(task)
    original.close("dev")
    assert is_offered(task)


@pytest.mark.parametrize("wake", ["blockers", "#1"])
def test_a_waiter_follows_a_duplicate_to_its_original(crew, wake):
    blocker, original, waiter = crew.issue(), crew.issue(), crew.issue("next:qa")
    waiter.set(BLOCKERS, (seen(blocker),)).comment("qa", f"/park {wake}")
    close_as_duplicate(blocker, original, waiter, linked=wake == "blockers")
    assert (waiter.record.waits_on, waiter.notified) == ((original.ref,), [])
    original.close("dev")
    assert (waiter.turn[2], waiter.notified) == ("now", ["qa"])


@pytest.mark.parametrize("original_is", ["closed", "the waiter", "waiting for the waiter"])
def test_an_original_that_cannot_be_waited_for_wakes_the_waiter(crew, original_is):
    blocker, original, waiter = crew.issue(), crew.issue("next:dev"), crew.issue("next:qa")
    waiter.comment("qa", f"/park {blocker}")
    if original_is == "closed":
        original.close("dev")
    elif original_is == "the waiter":
        original = waiter
    else:
        original.comment("dev", f"/park {waiter}")
    close_as_duplicate(blocker, original, waiter, linked=False)
    assert waiter.turn[2] == "now"


def merged_into_a_side_branch(crew, has_a_pull=True):
    task = crew.task().comment("codex[bot]", "/claim")
    side, pull = crew.pull(branch="side"), crew.pull(by="codex[bot]", base="side", branch="fix")
    task.comment("codex[bot]", f"/handoff done {pull}")
    merged = {"status": "merged", "closed_at": crew.now, "side_branch": True}
    task.set(ITEM, seen(pull, **merged, onward=side.ref if has_a_pull else None), about=pull.ref)
    return task, side


def test_a_task_is_done_when_its_side_branch_merges(crew):
    task, side = merged_into_a_side_branch(crew)
    assert (task.record.state, task.record.waits_on) == ("in-review", (side.ref,))
    side.review("qa", "changes_requested")
    assert task.record.state == "in-review"  # That is for the side branch's author to rework.
    side.merge("lead")
    assert task.record.state == "done"


def test_a_side_branch_that_is_given_up_wakes_the_tasks_owner(crew):
    task, side = merged_into_a_side_branch(crew)
    side.close("dev")
    assert task.turn == ("in-review", "operator", "now")


def test_a_branch_with_no_pull_request_is_the_end_of_the_road(crew):
    task, _ = merged_into_a_side_branch(crew, has_a_pull=False)
    assert task.record.state == "done"


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_pull_request_that_a_handoff_only_mentions_is_not_waited_for(crew, is_linked):
    task = crew.task().comment("codex[bot]", "/claim")
    own, other = crew.pull(by="codex[bot]"), crew.pull(closes=[task.ref] * is_linked)
    for pull in (own, other):
        link = Link("item", crew.name, str(pull.ref.number))
        task.set(EVIDENCE, evidence(task, str(link)).evolve(author=pull.subject.author), about=link)
    task.comment("codex[bot]", f"/handoff done {own}, in the manner of {other}")
    assert task.record.waits_on == ((own.ref, other.ref) if is_linked else (own.ref,))
