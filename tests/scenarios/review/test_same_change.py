"""The same change, as GitHub's comparisons and trees show it."""

from types import SimpleNamespace

import pytest

from bot.github.comparisons import COMPARE, Comparisons, comparison_of
from bot.github.http.errors import Forbidden, NotFound
from bot.github.same_change import SameChange
from tests.scenarios.review.moves import (
    approved_pull,
    card_path,
    make_branch,
    next_owner,
    say,
    told,
    update_branch,
)

CARRY = "review: {carry: same-change}"


async def rebase(world, pull, text):
    await make_branch(world, "main")
    return await world.dev.push(pull, {"src/a.py": text}, force=True, **{"from": "main"})


async def test_a_rejection_outlives_an_update_a_rebase_and_its_card(world):
    pull = await world.dev.open_pull(files={"src/a.py": "x"})
    await world.qa.comment(pull, f"/reject {(await world.head(pull))[:7]} It drops data.")
    await world.settle()
    said = await world.said(pull)
    await update_branch(world, world.lead, pull)
    assert (await world.check(pull), await next_owner(world, pull)) == ("failure", "dev")
    assert await world.said(pull) == said
    async with world.outage():
        await rebase(world, pull, "x")
        await world.dev.send("DELETE", await card_path(world, pull))
        await world.lead.review(pull)
    assert await world.check(pull) == "failure"
    await rebase(world, pull, " x")
    assert await world.check(pull) == "pending"


@pytest.mark.parametrize("via", ["review", "command"])
async def test_an_approval_is_carried_until_the_card_is_lost(world, via):
    await world.set_policy(CARRY)
    pull = await world.dev.open_pull(files={"src/a.py": "x"})
    await (world.qa.review(pull) if via == "review" else say(world, world.qa, pull, "/approve"))
    await world.settle()
    await update_branch(world, world.qa, pull)
    assert await world.check(pull) == "success"
    head = await rebase(world, pull, "x")
    assert await world.check(pull) == "success"
    assert f"`{head[:7]}` makes the same change" in await told(world, pull)
    before = await world.told(pull)
    await world.dev.send("DELETE", await card_path(world, pull))
    assert (await world.check(pull), await next_owner(world, pull)) == ("pending", "qa")
    [notice] = (await world.told(pull))[len(before) :]
    assert notice.startswith("@qa")


async def test_trees_are_read_only_when_nothing_cheaper_settles_a_verdict(world):
    async with world.counting() as made:
        approved, rejected = await approved_pull(world), await world.dev.open_pull()
        await world.qa.review(rejected, "REQUEST_CHANGES", "No.")
        await world.settle()
        for pull in (approved, rejected):
            await update_branch(world, world.lead, pull)
            await world.settle()
        await world.dev.push(rejected)
        await world.settle()
    assert [request for request in made if "/git/trees/" in request.route] == []
    async with world.counting() as made:
        await world.restart()
        await world.settle()
    assert [request for request in made if "/compare/" in request.route] == []


def entry(path="a", mode="100644", sha="old", type="blob"):
    return {"path": path, "mode": mode, "sha": sha, "type": type}


ONE_LINE = {"status": "modified", "additions": 1, "deletions": 0}


def reply(commits=(), files=1, unlisted=0):
    return {
        "merge_base_commit": {"sha": "base"},
        "commits": [{"sha": sha, "parents": [{"sha": p} for p in ps]} for sha, *ps in commits],
        "total_commits": len(commits) + unlisted,
        "files": [{"filename": "a", "sha": "new"} | ONE_LINE] * files,
    }


OLD, NEW = entry(), entry(sha="new")


@pytest.mark.parametrize(
    ("base", "head", "same"),
    [
        ([OLD], [NEW], True),
        ([OLD, entry("b")], [NEW, entry("b")], True),
        ([OLD, entry("d", type="tree")], [NEW, entry("d", sha="2", type="tree")], True),
        ([entry(sha="older")], [NEW], False),
        ([entry(mode="100755")], [NEW], False),
        ([OLD], [entry(sha="new", mode="120000")], False),
        ([OLD, entry("m", type="commit")], [NEW, entry("m", sha="2", type="commit")], False),
        ([OLD], "truncated", None),
        (NotFound("Gone"), [NEW], None),
        (Forbidden("Hidden"), [NEW], None),
    ],
)
async def test_trees_decide_between_heads_whose_comparisons_agree(base, head, same):
    trees = {"base-1": [OLD], "1": [NEW], "base-2": base, "2": head}

    async def get(route, basehead="", tree_sha="", **_):
        if route == COMPARE:
            return reply() | {"merge_base_commit": {"sha": f"base-{basehead[-1]}"}}
        if isinstance(tree := trees[tree_sha], Exception):
            raise tree
        truncated = tree == "truncated"
        return {"tree": [NEW] if truncated else tree, "truncated": truncated}

    gateway = SimpleNamespace(get=get)
    pull = SimpleNamespace(
        base_sha="main", subject=SimpleNamespace(ref=SimpleNamespace(repo="a/b"))
    )
    assert await SameChange(gateway, Comparisons(gateway)).between(pull, "1", "2") is same


@pytest.mark.parametrize(
    ("commits", "unlisted", "beneath"),
    [
        (["a0", "ba"], 0, ()),
        (["a0", "ba1", "cb2"], 0, ("b", "a")),
        (["a0", "b1a"], 0, ("a",)),
        (["a0", "ba1", "cb"], 0, ()),
        (["a0", "x0", "bax"], 0, ()),
        (["a0", "ba1"], 1, None),
        ([], 0, ()),
    ],
    ids=["plain", "merges", "base first", "work on top", "another branch", "cut short", "empty"],
)
def test_only_merges_of_the_base_are_looked_through(commits, unlisted, beneath):
    """Each commit is a letter, followed by its parents. Digits are in the base."""
    assert comparison_of(reply(commits, unlisted=unlisted)).before_merges == beneath
