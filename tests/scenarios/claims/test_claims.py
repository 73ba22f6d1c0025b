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


async def test_quoted_claims_and_outsiders_take_nothing(team):
    task = await ready_task(team)
    await team.codex.comment(task, "> /claim\n\n```\n/claim\n```\n`/claim`\n<!--\n/claim\n-->")
    await team.visitor.comment(task, "/claim")
    assert await team.labels(task) == READY
    assert await team.said(task) == []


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


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        (["next:backend"], "is in backlog"),
        (["state:ready"], "Nobody is next"),
        (["state:ready", "next:droid"], "`droid` is next"),
        (["state:research", "next:backend"], "under research"),
    ],
)
async def test_a_claim_needs_a_ready_task_in_ones_own_lane(team, labels, reason):
    task = await team.lead.open_issue(body=BRIEF, labels=labels)
    assert reason in await refusal(team, team.codex, task, "/claim")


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


async def test_heavy_work_goes_to_a_delegate(world):
    await world.set_policy(CREW)
    heavy, light = await ready_task(world, BRIEF + "### Weight\n\nHeavy"), await ready_task(world)
    assert "is a coordinator" in await refusal(world, world.dev, heavy, "/claim as=hermes")
    await world.dev.comment(heavy, "/claim as=scout")
    await world.dev.comment(light, "/claim as=hermes")
    assert "next:scout" in await world.labels(heavy)
    assert "next:hermes" in await world.labels(light)


async def test_a_person_claims_a_task_that_names_them(team):
    task = await ready_task(team, owner="dev")
    await team.dev.comment(task, "/claim")
    assert await team.labels(task) == {"state:in-progress", "next:dev", "wake:lease"}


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


async def test_a_new_session_takes_over_and_the_old_one_is_refused(team):
    task = await claimed_task(team, command="/claim session=old")
    assert "Take over" in await refusal(team, team.codex, task, "/renew session=new")
    await team.codex.comment(task, "/claim session=new")
    for command in ("/renew", "/claim", "/handoff done it", "/close done it", "/park 1d"):
        assert "`new` has taken over" in await refusal(
            team, team.codex, task, f"{command} session=old"
        )
    await team.codex.comment(task, "/handoff released No time. session=new")
    assert await outcomes(team, task) == ["released"]
    assert "taken over" in await refusal(team, team.codex, task, "/close done it session=old")


@pytest.mark.parametrize("sign", ["/renew", "/claim", "/own write the tests", "Halfway there."])
async def test_the_holder_extends_the_lease(team, sign):
    task = await claimed_task(team)
    await team.advance(minutes=100)
    await team.codex.comment(task, sign)
    await team.advance(minutes=100)
    assert await team.labels(task) == HELD
    await team.droid.comment(task, "Still at it?")
    await team.advance(minutes=21)
    assert await team.labels(task) == READY


async def test_unstamped_talk_and_pushes_from_a_shared_account_renew_nothing(world):
    await world.set_policy(CREW)
    task = await ready_task(world)
    await world.dev.comment(task, "/claim as=scout")
    await world.advance(minutes=100)
    await world.dev.comment(task, "Halfway there.")
    await world.dev.push(await world.dev.open_pull(body=f"Closes #{task.number}"))
    assert "is shared" in await refusal(world, world.dev, task, "/renew")
    await world.advance(minutes=21)
    assert await outcomes(world, task) == ["expired"]


async def test_parking_suspends_the_lease_and_waking_starts_a_fresh_one(team):
    task = await claimed_task(team)
    await team.codex.comment(task, "/park 1d")
    await team.codex.comment(task, "/renew")
    await team.advance(hours=23)
    assert await team.labels(task) == {"state:in-progress", "next:codex", "wake:time"}
    await team.advance(hours=1, minutes=30)
    assert await team.labels(task) == {"state:in-progress", "next:codex", "wake:now"}
    await team.advance(minutes=91)
    assert await team.labels(task) == READY


async def test_a_holder_who_only_parks_is_reported(team):
    task = await claimed_task(team)
    for _ in range(3):
        await team.codex.comment(task, "/renew\n/park 1d")
    await team.advance(minutes=16)
    assert await team.codes(task) == {"snoozed"}


async def test_an_outage_neither_ends_a_renewed_lease_nor_saves_a_late_handoff(team):
    kept, lost = await claimed_task(team), await claimed_task(team)
    async with team.outage():
        await team.advance(minutes=100)
        await team.codex.comment(kept, "/renew")
        await team.advance(minutes=100)
        await team.codex.comment(lost, "/handoff done Written up.")
    assert (await team.labels(kept), await team.labels(lost)) == (HELD, READY)
    assert "The claim ran out" in (await team.said(lost))[0]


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
    assert await team.codes(waiting) == {"overdue"}


async def test_a_routed_task_waits_for_a_claim_once_it_is_ready(world):
    await world.set_policy(AGENTS + "routes: [{labels: [api], next: backend}]")
    early = await world.lead.open_issue(body=BRIEF, labels=["api", "state:ready"])
    late = await world.lead.open_issue(body=BRIEF, labels=["api"])
    assert "wake:time" in await world.labels(late)
    await world.lead.label(late, "state:ready")
    assert await world.labels(early) == await world.labels(late) == READY | {"api"}


async def test_a_deadline_allows_a_claim_and_parking_does_not(team):
    task = await ready_task(team)
    await team.lead.comment(task, "/park 2d")
    assert "It is waiting" in await refusal(team, team.codex, task, "/claim")
    await team.lead.label(task, "wake:3d")
    await team.codex.comment(task, "/claim")
    assert await team.labels(task) == HELD


async def test_a_lease_label_with_no_claim_is_a_dead_wake(team):
    task = await team.lead.open_issue(labels=sorted(HELD))
    await team.advance(minutes=16)
    assert await team.codes(task) == {"dead-wake"}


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
