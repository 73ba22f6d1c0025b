"""A task has at most one holder, for as long as that holder shows signs of life."""

import asyncio
from itertools import pairwise

import pytest

from tests.scenarios.claims.steps import (
    BRIEF,
    CREW,
    HELD,
    READY,
    claimed_task,
    outcomes,
    ready_task,
    refusal,
)
from tests.world import AGENTS


async def test_a_ready_task_is_claimed_and_the_loser_is_told_by_whom(team):
    task = await ready_task(team)
    assert await team.labels(task) == READY
    await team.codex.comment(task, "/Claim session=a\r\nstarting now")
    assert await team.labels(task) == HELD
    assert "in session `a`" in await team.card(task)
    for command in ("/claim", "/renew", "/handoff done it", "/own finish it"):
        assert "`codex` holds the claim" in await refusal(team, team.droid, task, command)


async def test_fifty_claims_at_once_give_one_winner_and_tell_the_rest(world):
    names = [f"agent{number}" for number in range(50)]
    actors = "".join(f"  {name}: {{accounts: [dev], lanes: [backend]}}\n" for name in names)
    await world.set_policy(f"operators: [lead]\nactors:\n{actors}")
    task = await ready_task(world)
    posted = await asyncio.gather(*(world.dev.comment(task, f"/claim as={name}") for name in names))
    winner = min(posted, key=lambda comment: comment["id"])["body"].partition("=")[2]
    assert await world.labels(task) == {"state:in-progress", f"next:{winner}", "wake:lease"}
    replies = await world.said(task)
    assert len(replies) == 49
    assert all(f"`{winner}` holds the claim" in reply for reply in replies)


async def test_a_bad_brief_is_refused_and_reported_until_it_is_fixed(team):
    task = await ready_task(team, "### Goal\n\nSpeed.\n\n### Acceptance\n\n_No response_")
    assert "lacks `### Acceptance`" in await refusal(team, team.codex, task, "/claim")
    await team.advance(minutes=16)
    assert await team.codes(task) == {"bad-brief"}
    await team.lead.edit(task, body=BRIEF + "### Weight\n\nenormous")
    assert "`enormous`" in await refusal(team, team.codex, task, "/claim")
    await team.lead.edit(task, body=BRIEF)
    assert await team.codes(task) == set()
    await team.codex.comment(task, "/claim")
    assert await team.labels(task) == HELD


async def test_max_claims_holds_across_repositories_and_races(team):
    await team.set_policy(AGENTS, "acme/lib")
    tasks = [await ready_task(team, repo=repo) for repo in ("acme/app", "acme/lib") * 3]
    await asyncio.gather(*(team.codex.comment(task, "/claim") for task in tasks))
    lost = [task for task in tasks if await team.labels(task) == READY]
    assert len(lost) == 4
    await team.restart()
    assert "`max_claims` is 2" in await refusal(team, team.codex, lost[0], "/claim")


@pytest.mark.parametrize("order", [1, -1])
async def test_work_done_in_turn_during_an_outage_is_within_the_limit(team, order):
    tasks = [await ready_task(team) for _ in range(3)][::order]
    await team.droid.comment(tasks[0], "/claim")
    async with team.outage():
        for finished, task in pairwise(tasks):
            await team.droid.comment(finished, "/handoff done Written up.")
            await team.droid.comment(task, "/claim")
            await team.advance(minutes=10)
    assert [await outcomes(team, task) for task in tasks] == [["done"], ["done"], []]
    assert "next:droid" in await team.labels(tasks[2])


async def test_a_rival_over_its_limit_does_not_lift_the_limit_of_the_next_claimant(team):
    await claimed_task(team), await claimed_task(team)
    contested, later = await ready_task(team), await ready_task(team)
    await team.faults(webhooks_lost=1)
    await team.codex.comment(contested, "/claim")
    await team.droid.comment(contested, "/claim")
    await team.faults(webhooks_lost=0)
    await team.droid.comment(later, "/claim")
    await team.settle()
    await team.sweep()
    assert "next:droid" in await team.labels(later)
    assert await team.labels(contested) == READY


async def test_unstamped_talk_from_a_shared_account_renews_nothing(world):
    await world.set_policy(CREW)
    task = await ready_task(world)
    await world.dev.comment(task, "/claim as=scout")
    await world.advance(minutes=100)
    await world.dev.comment(task, "Halfway there.")
    assert "is shared" in await refusal(world, world.dev, task, "/renew")
    await world.advance(minutes=21)
    assert await outcomes(world, task) == ["expired"]


async def test_a_push_from_a_shared_account_renews_the_lease_of_its_maker(world):
    await world.set_policy(CREW)
    task = await ready_task(world)
    await world.dev.comment(task, "/claim as=scout")
    await world.advance(minutes=100)
    await world.dev.push(await world.dev.open_pull(body=f"Closes #{task.number}"))
    await world.advance(minutes=21)
    assert await outcomes(world, task) == []


async def test_ready_work_wakes_once_its_lane_has_been_idle_for_a_day(team):
    waiting = await ready_task(team)
    await team.advance(hours=20)
    other = await claimed_task(team)
    await team.codex.comment(other, "/handoff failed It cannot be done.")
    await team.advance(hours=23)
    assert await team.labels(waiting) == READY
    await team.advance(hours=1, minutes=1)
    assert await team.labels(waiting) == {"state:ready", "next:backend", "wake:now"}
    await team.advance(hours=1)
    assert await team.labels(waiting) == {"state:ready", "next:operator", "wake:now"}


async def test_a_claim_survives_the_loss_of_its_card(team):
    task = await claimed_task(team)
    [card] = await team.app_comments(task, "card")
    await team.lead.send("DELETE", f"/repos/acme/app/issues/comments/{card['id']}")
    assert "`codex` holds the claim" in await refusal(team, team.droid, task, "/claim")


async def test_a_claim_costs_three_requests(team):
    await claimed_task(team)
    task = await ready_task(team)
    async with team.counting() as requests:
        await team.codex.comment(task, "/claim")
    assert len(requests) <= 3
