"""Everyone who pushed changes is an author."""

from types import SimpleNamespace

import pytest

from bot.demo.people import Item
from bot.github.comparisons import diff_of
from bot.github.pushes import pushes_to
from tests.scenarios.review.moves import (
    answer,
    next_owner,
    open_fork_pull,
    say,
    told,
    update_branch,
)

MAIN, TOPIC = Item("acme/app", 0, "main"), Item("acme/app", 0, "topic")


async def open_topic(world):
    wanted = {"title": "A topic", "head": "topic", "base": "main"}
    pull = await world.dev.send("POST", "/repos/acme/app/pulls", **wanted)
    return Item("acme/app", pull["number"], "topic")


async def after_approval(world, pull):
    await world.qa.review(pull)
    return await world.check(pull)


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("afterwards", [None, "a push", "a force-push"])
async def test_a_pusher_cannot_approve_and_another_person_can(world, force, afterwards):
    pull = await world.dev.open_pull()
    await world.qa.push(pull, force=force)
    if afterwards:
        await world.settle()
        await world.dev.push(pull, force=afterwards == "a force-push")
    await say(world, world.qa, pull, "/approve")
    assert await after_approval(world, pull) == "pending"
    assert "since they pushed changes:** `qa`" in await told(world, pull)
    assert any("their own change" in reply for reply in await world.said(pull))
    await world.lead.review(pull)
    assert await world.check(pull) == "success"


@pytest.mark.parametrize("policy", ["enrol: labelled", "version: 1"])
async def test_a_push_is_found_behind_a_page_of_others_that_the_app_never_saw(world, policy):
    await world.set_policy(policy)
    async with world.outage():
        await world.qa.push(TOPIC)
        pull = await open_topic(world)
        for _ in range(101):
            await world.dev.push(pull)
        await world.qa.review(pull)
    assert await world.check(pull) == "pending"
    assert "(an author)" in await told(world, pull)


async def test_updating_the_branch_makes_no_author(world):
    pull = await world.dev.open_pull()
    await update_branch(world, world.qa, pull)
    assert await after_approval(world, pull) == "success"


@pytest.mark.parametrize(("extra", "shown"), [({}, "success"), ({"b.txt": "mine"}, "pending")])
@pytest.mark.parametrize("how", ["merge", "rebase"])
async def test_bringing_in_the_base_counts_only_if_more_comes_along(world, how, extra, shown):
    pull = await world.dev.open_pull(files={"a.txt": "a"})
    await world.lead.push(MAIN)
    way = {"merge": "main"} if how == "merge" else {"from": "main", "force": True}
    await world.qa.push(pull, {"a.txt": "a"} | extra, **way)
    assert await after_approval(world, pull) == shown


@pytest.mark.parametrize(("earlier", "file"), [("merged", "a.txt"), ("closed", "b.txt")])
async def test_an_earlier_use_of_the_branchs_name_makes_no_author(world, earlier, file):
    await world.qa.push(TOPIC, {"a.txt": "first"})
    first = await open_topic(world)
    await world.lead.review(first)
    await world.settle()
    if earlier == "merged":
        await world.dev.send("PUT", f"{first.pull_path}/merge", merge_method="squash")
    else:
        await world.dev.edit(first, state="closed")
    await world.dev.push(TOPIC, {file: "second"}, force=True, **{"from": "main"})
    assert await after_approval(world, await open_topic(world)) == "success"


@pytest.mark.parametrize(("committer", "shown"), [("qa", "pending"), ("visitor", "success")])
async def test_an_unreadable_fork_goes_by_its_commits(world, committer, shown):
    pull, branch = await open_fork_pull(world, private=True)
    await world.person(committer).push(branch)
    await world.visitor.push(branch)
    await update_branch(world, world.qa, pull)
    await say(world, world.qa, pull, "/approve")
    assert await world.check(pull) == shown


async def test_a_code_approves_for_a_pusher_as_for_any_author(world):
    pull = await world.dev.open_pull()
    await world.qa.push(pull)
    await answer(world, pull, "qa")
    assert await world.check(pull) == "success"


async def test_the_turn_goes_to_someone_who_can_approve_until_nobody_is_left(world):
    pull = await world.dev.open_pull()
    await world.dev.send("POST", f"{pull.pull_path}/requested_reviewers", reviewers=["lead"])
    await world.lead.push(pull)
    assert await next_owner(world, pull) == "qa"
    assert "Nobody is left" not in await world.card(pull)
    await world.qa.push(pull)
    assert await next_owner(world, pull) == "operator"
    for text in (await world.card(pull), await told(world, pull)):
        assert "Nobody is left" in text and "self: attested" in text
    await world.set_policy("review: {self: attested}")
    assert "Nobody is left" not in await world.card(pull)
    await say(world, world.qa, pull, "/approve")
    assert "Approved by qa (self-attested)" in await told(world, pull)


async def test_pushes_are_read_once_for_a_head_and_not_for_a_draft(world):
    async with world.counting() as made:
        await world.dev.open_pull(draft=True)
        pull = await world.dev.open_pull()
        await world.advance(seconds=2)
        await world.qa.comment(pull, "Looking.")
        await after_approval(world, pull)
        await world.restart()
    assert sum(request.route.endswith("/activity") for request in made) == 1


@pytest.mark.parametrize(("pusher", "shown"), [("qa", "pending"), ("dev", "success")])
async def test_an_upgrade_takes_back_only_a_pushers_approval(github, monkeypatch, pusher, shown):
    world = github  # With no replay at the end, since the first entries follow other rules.
    await world.start()
    with monkeypatch.context() as older:
        for module in ("status", "verdicts"):
            older.setattr(f"handlers.review.{module}.with_pushers", lambda review, _: review)
        pull = await world.dev.open_pull()
        await world.person(pusher).push(pull)
        assert await after_approval(world, pull) == "success"
        before = await world.told(pull), await world.labels(pull)
        await world.stop()
    await world.start()
    assert await world.check(pull) == shown
    assert ((await world.told(pull), await world.labels(pull)) == before) == (shown == "success")


@pytest.mark.parametrize(("deleted_at", "accounts"), [("b", ["qa", "dev"]), ("x", ["lead"])])
async def test_a_restored_branch_keeps_its_pushes_and_a_new_one_does_not(deleted_at, accounts):
    async def pages(*_, **__):
        for kind, login, before, after in [
            ("branch_creation", "lead", "0", "b"),
            ("branch_deletion", "lead", deleted_at, "0"),
            ("push", "qa", "a", deleted_at),
            ("branch_creation", "dev", "0", "a"),
        ]:
            actor = {"login": login, "id": 1, "type": "User"}
            row = {"id": 1, "timestamp": "2026-01-01T00:00:00Z", "actor": actor}
            yield row | {"activity_type": kind, "before": before, "after": after}

    pushes = pushes_to(SimpleNamespace(pages=pages), "acme/app", "topic")
    assert [push.account async for push in pushes] == accounts


@pytest.mark.parametrize(
    ("patch", "same"),
    [
        ("@@ -41,2 +41,3 @@ def other():\n a\n+b\n c", True),
        ("@@ -1,2 +1,3 @@\n a\n+B\n c", False),
        ("@@ -1,2 +1,3 @@\n a\n c\n+b", False),
    ],
    ids=["the base moved it down", "another line", "another place"],
)
def test_a_change_is_known_by_its_lines_and_not_by_their_numbers(patch, same):
    file = {"filename": "a.py", "status": "modified", "additions": 1, "deletions": 0}
    before = diff_of([file | {"sha": "1", "patch": "@@ -1,2 +1,3 @@\n a\n+b\n c"}])
    assert (diff_of([file | {"sha": "2", "patch": patch}]).patch_id == before.patch_id) == same
