"""A verdict belongs to one pull request, one head and one base."""

import pytest

from tests.scenarios.review.moves import (
    approved_pull,
    card_path,
    dismiss,
    make_branch,
    move_branch,
    open_fork_pull,
    open_twin,
    say,
    told,
)


async def test_the_check_waits_passes_and_waits_again_after_a_push(world):
    pull = await world.dev.open_pull()
    first = await world.head(pull)
    assert await world.check(pull) == "pending"
    assert f"\n/approve {first}\n" in await told(world, pull)
    await world.qa.review(pull)
    assert await world.check(pull) == "success"
    second = await world.dev.push(pull)
    assert await world.check(pull) == "pending"
    assert f"/acme/app/compare/{first}..{second})" in await told(world, pull)
    with pytest.raises(RuntimeError, match="405"):
        await world.dev.merge(pull)
    await world.qa.review(pull)
    await world.qa.review(pull, "COMMENT", "One more thought.")
    assert await world.check(pull) == "success"
    await world.dev.merge(pull)
    assert await world.labels(pull) == {"state:done"}
    assert await world.codes(pull) == set()


async def test_neither_an_old_sha_nor_an_edit_approves_the_new_head(world):
    pull = await world.dev.open_pull()
    old = await world.head(pull)
    comment = await say(world, world.qa, pull, "/approve")
    await world.settle()
    new = await world.dev.push(pull)
    path = f"/repos/acme/app/issues/comments/{comment['id']}"
    await world.qa.send("PATCH", path, body=f"/approve {new}")
    await world.lead.comment(pull, f"/approve {old}")
    assert await world.check(pull) == "pending"
    assert any(f"the head is now `{new}`" in reply for reply in await world.said(pull))


async def test_a_short_sha_cannot_approve_a_commit_pushed_after_it(world):
    pull = await world.dev.open_pull()
    spare = await world.dev.open_pull(files={"other.txt": "x"})
    sha = await world.head(spare)
    await world.dev.edit(spare, state="closed")
    async with world.outage():
        await world.qa.comment(pull, f"/approve {sha[:7]}")
        await move_branch(world, pull, sha)
    assert await world.check(pull) == "pending"
    assert any("Give the full SHA" in reply for reply in await world.said(pull))


@pytest.mark.parametrize("watched", [True, False])
async def test_a_dismissal_leaves_no_verdict(world, watched):
    pull = await approved_pull(world)
    if not watched:
        await world.stop()
    review = await world.qa.review(pull, "REQUEST_CHANGES", "Wait.")
    await world.settle()
    await dismiss(world.lead, pull, review)
    await world.restart()
    assert await world.check(pull) == "pending"


@pytest.mark.parametrize("force", [True, False])
@pytest.mark.parametrize("watched", [True, False])
async def test_a_repointed_review_does_not_approve_the_new_head(world, force, watched):
    pull = await world.dev.open_pull()
    await world.settle()
    if not watched:
        await world.stop()
    review = await world.qa.review(pull)
    await world.settle()
    sha = await world.dev.push(pull, force=force)
    await world.control("repoint-review", review_id=review["id"], sha=sha)
    await world.restart()
    assert await world.check(pull) == "pending"
    await world.qa.review(pull)
    assert await world.check(pull) == "success"


async def test_going_back_to_a_head_revives_a_command_and_not_a_review(world):
    reviewed, commanded = await approved_pull(world), await world.dev.open_pull()
    await say(world, world.qa, commanded, "/approve")
    for pull in (reviewed, commanded):
        sha = await world.head(pull)
        await world.settle()
        await world.dev.push(pull)
        await world.settle()
        await move_branch(world, pull, sha)
    assert await world.check(reviewed) == "pending"
    assert await world.check(commanded) == "success"


async def test_an_approval_straight_after_a_push_passes_though_the_app_saw_neither(world):
    pull = await world.dev.open_pull()
    async with world.outage():
        await world.dev.push(pull)
        await world.qa.review(pull)
    assert await world.check(pull) == "success"


async def test_a_new_base_voids_approvals_even_if_it_is_changed_back(world):
    await make_branch(world, "release")
    pull = await approved_pull(world)
    async with world.outage():
        await world.dev.edit(pull, base="release")
        await world.dev.edit(pull, base="main")
    assert await world.check(pull) == "pending"
    assert "the base changed" in await told(world, pull)
    await world.dev.edit(pull, base="release")
    await world.qa.review(pull)
    assert await world.check(pull) == "success"


@pytest.mark.parametrize("deed", ["force-push", "dismissal", "new base"])
async def test_a_lagging_timeline_does_not_keep_an_approval_alive(world, deed):
    await make_branch(world, "release")
    pull = await world.dev.open_pull()
    await world.advance(minutes=1)
    async with world.outage():
        review = await world.qa.review(pull)
        await world.advance(seconds=20)
        await world.faults(list_lag=10)
        if deed == "force-push":
            await world.dev.push(pull, force=True)
        elif deed == "dismissal":
            await dismiss(world.lead, pull, review)
        else:
            await world.dev.edit(pull, base="release")
    assert await world.check(pull) == "pending"
    await world.advance(seconds=15)
    assert await world.check(pull) == "pending"
    assert "**Counts:**" not in await world.card(pull)


async def test_pull_requests_on_one_head_pass_only_together(world):
    pull = await approved_pull(world)
    twin = await open_twin(world, pull)
    assert await world.check(pull) == "pending"
    assert f"#{twin.number}: Waiting" in await told(world, pull)
    await world.dev.edit(twin, state="closed")
    assert await world.check(pull) == "success"
    await world.dev.edit(twin, state="open")
    await world.qa.review(twin)
    assert await world.check(pull) == "success"


async def test_a_twin_whose_webhook_was_lost_is_found_before_the_check_passes(world):
    pull = await world.dev.open_pull()
    await world.faults(webhooks_lost=1)
    await open_twin(world, pull)
    await world.faults(webhooks_lost=0)
    await world.qa.review(pull)
    assert await world.check(pull) == "pending"


async def test_a_fork_is_approved_like_any_branch(world):
    async with world.outage():
        pull, branch = await open_fork_pull(world)
        await world.qa.review(pull)
    assert await world.check(pull) == "success"
    await world.visitor.push(branch)
    assert await world.check(pull) == "pending"


async def test_with_no_proof_a_review_does_not_count_and_its_author_is_told(world):
    async with world.outage():
        pull, _ = await open_fork_pull(world, private=True)
        await world.qa.review(pull)
    assert await world.check(pull) == "pending"
    assert any("Nothing proves" in reply for reply in await world.said(pull))
    await say(world, world.qa, pull, "/approve")
    assert await world.check(pull) == "success"


async def test_the_first_check_is_proof_where_there_is_no_card_and_no_list_of_pushes(world):
    await world.set_policy("enrol: labelled")
    pull, _ = await open_fork_pull(world, private=True)
    await world.advance(seconds=2)
    await world.qa.review(pull)
    assert await world.check(pull) == "success"
    await world.restart()
    assert await world.check(pull) == "success"
    assert await world.app_comments(pull, "card") == []


@pytest.mark.parametrize("how", ["PATCH", "DELETE"])
async def test_a_rebuilt_card_keeps_rejections_and_no_approval(world, how):
    approved, rejected = await approved_pull(world), await approved_pull(world)
    await say(world, world.lead, rejected, "/reject", "Not yet.")
    for pull in (approved, rejected):
        await world.dev.send(how, await card_path(world, pull), body="All is well.")
        assert await world.codes(pull) == {"tampered"}
    assert await world.check(approved) == "pending"
    assert await world.check(rejected) == "failure"
    await world.qa.review(approved)
    assert await world.check(approved) == "success"


async def test_a_rebuilt_card_does_not_close_what_was_reopened(world):
    pull = await world.dev.open_pull()
    await world.dev.edit(pull, state="closed")
    async with world.outage():
        await world.dev.edit(pull, state="open")
        await world.dev.send("DELETE", await card_path(world, pull))
    await world.qa.review(pull)
    assert (await world.issue(pull))["state"] == "open"
    assert await world.check(pull) == "success"
