"""What cannot make a rejection go away, and what follows a lost approval."""

import pytest

from tests.scenarios.review.moves import answer, approved_pull, card_path, dismiss, next_owner, say


@pytest.mark.parametrize("watched", [True, False])
@pytest.mark.parametrize(("who", "shown"), [("dev", "failure"), ("qa", "success")])
async def test_an_author_cannot_dismiss_a_rejection_and_a_reviewer_can(world, watched, who, shown):
    pull = await approved_pull(world)
    if not watched:
        await world.stop()
    review = await world.lead.review(pull, "REQUEST_CHANGES", "Wait.")
    await world.settle()
    await dismiss(world.person(who), pull, review)
    await world.restart()
    assert await world.check(pull) == shown
    assert sum("cannot dismiss" in reply for reply in await world.said(pull)) == (
        shown == "failure"
    )
    await world.lead.review(pull)
    assert await world.check(pull) == "success"


async def test_a_rejection_outlives_an_edit_that_the_app_reads_first(world):
    pull = await approved_pull(world)
    async with world.outage():
        comment = await say(world, world.lead, pull, "/reject", "It drops dta.")
        path = f"/repos/acme/app/issues/comments/{comment['id']}"
        await world.lead.send("PATCH", path, body=comment["body"].replace("dta", "data"))
    assert await world.check(pull) == "failure"


async def test_a_rejection_far_back_blocks_a_pull_request_that_has_no_card(world):
    await world.set_policy("enrol: labelled")
    async with world.outage():
        pull = await world.dev.open_pull()
        await world.lead.review(pull, "REQUEST_CHANGES", "Wait.")
        for _ in range(110):
            await world.dev.comment(pull, "Please?")
        await world.qa.review(pull)
    assert await world.check(pull) == "failure"
    await world.dev.comment(pull, "Now?")
    assert await world.check(pull) == "failure"


@pytest.mark.parametrize("how", ["PATCH", "DELETE"])
@pytest.mark.parametrize("via", ["review", "command", "code"])
async def test_whoever_lost_an_approval_with_the_card_is_asked_again_once(world, how, via):
    pull = await world.dev.open_pull()
    await world.dev.send("POST", f"{pull.pull_path}/requested_reviewers", reviewers=["lead", "qa"])
    await world.settle()
    if via == "code":
        await answer(world, pull, "qa")
    else:
        await (world.qa.review(pull) if via == "review" else say(world, world.qa, pull, "/approve"))
    before = await world.told(pull)
    await world.dev.send(how, await card_path(world, pull), body="All is well.")
    assert await next_owner(world, pull) == "qa"
    await world.restart()
    [notice] = (await world.told(pull))[len(before) :]
    assert notice.startswith("@qa") and "lost with the card" in notice
