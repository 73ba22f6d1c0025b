"""Whose approval counts, and which changes need an operator."""

import pytest

from bot.demo.people import Item
from tests.scenarios.review.moves import (
    POLICY,
    answer,
    approved_pull,
    card_path,
    next_owner,
    told,
)

SHARED = "operators: [lead]\nactors: {hermes: {accounts: [lead]}}\n"


async def test_a_relayed_answer_is_a_persons_once_and_not_from_a_rebuilt_card(world):
    await world.set_policy(SHARED + "review: {approvals: 2, humans: 2}")
    pull = await world.lead.open_pull()
    for account in ("lead", "lead", "visitor"):
        await answer(world, pull, account)
    assert "Waiting for a person's approval" in await told(world, pull)
    await world.qa.review(pull)
    assert await world.check(pull) == "success"
    await world.dev.send("DELETE", await card_path(world, pull))
    await world.qa.review(pull)
    assert await world.check(pull) == "pending"


async def test_an_approval_ends_with_its_authors_access(world):
    pull = await approved_pull(world)
    for _ in range(2):  # Until no sweep takes it for recently changed.
        await world.advance(minutes=30)
    await world.control("permission", repo="acme/app", login="qa", permission="read")
    await world.advance(minutes=11)
    assert await world.check(pull) == "pending"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({POLICY: "review: {approvals: 0, humans: 0}"}, POLICY),
        ({"docs/adr/1.md": None, "elsewhere.md": "We decided."}, "docs/adr/1.md"),
        ({f"many/{n}.txt": str(n) for n in range(300)}, "too long to read"),
    ],
    ids=["policy", "rename", "too long"],
)
async def test_a_protected_change_needs_an_operator(world, files, why):
    policy = "paths: {decisions: [docs/adr]}\nreview: {reviewers: [qa]}"
    await world.lead.push(Item("acme/app", 0, "main"), {"docs/adr/1.md": "We decided."})
    await world.set_policy(policy)
    pull = await world.dev.open_pull(files=files)
    await world.qa.review(pull)
    assert await world.check(pull) == "pending"
    assert why in await told(world, pull)
    assert await next_owner(world, pull) == "operator"
    await world.lead.review(pull)
    assert await world.check(pull) == "success"


async def test_a_path_is_protected_from_when_the_policy_says_so(world):
    pull = await approved_pull(world, files={"docs/memory.md": "x"})
    await world.set_policy("paths: {memory: [docs/memory]}")
    assert await world.check(pull) == "success"
    await world.set_policy("paths: {memory: [docs]}")
    assert await world.check(pull) == "pending"


async def test_a_change_that_breaks_the_policy_is_told_the_line_and_the_fix(world):
    pull = await world.dev.open_pull(files={POLICY: "version: 1\noperatrs: [lead]\n"})
    await world.lead.review(pull)
    assert await world.check(pull) == "failure"
    for text in (await told(world, pull), await world.card(pull)):
        assert "line 2" in text and "Did you mean `operators`?" in text
    assert await next_owner(world, pull) == "dev"
    await world.dev.push(pull, {POLICY: "operators: [lead]\n"})
    await world.lead.review(pull)
    assert await world.check(pull) == "success"


async def test_nothing_passes_under_a_policy_that_was_never_valid(world):
    pull = await approved_pull(world)
    await world.set_policy("operators: [")
    assert "Waiting for a valid policy" in await told(world, pull)
    assert await world.check(pull) == "pending"
    assert (await world.record(pull)).review.status == "waiting"
    assert "no approval counts" in await world.card(pull)
    await world.set_policy("operators: [lead]")
    await world.set_policy("operators: [")
    assert await world.check(pull) == "success"
    assert (await world.record(pull)).review.status == "approved"
