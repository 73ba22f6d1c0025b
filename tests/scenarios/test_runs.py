"""Runs and sub-issues through the real App, with the ledger replayed."""

import asyncio

from tests.scenarios.claims.steps import HELD, READY, ready_task, refusal


async def test_of_two_runners_one_starts_and_three_failures_reach_an_operator(team):
    task = await ready_task(team)
    await asyncio.gather(*(team.codex.comment(task, f"/runner start session={s}") for s in "ab"))
    assert await team.labels(task) == HELD
    [reply] = await team.said(task)
    assert "has a run on it" in reply
    for attempt in range(3):
        if attempt:
            await team.advance(minutes=6)
            await team.codex.comment(task, f"/runner start session=s{attempt}")
        session = (await team.record(task)).runs.current.session
        await team.codex.comment(task, f"/runner end It exited with 1. session={session}")
    assert await team.labels(task) == {"state:ready", "next:operator", "wake:now"}
    assert "3 runs have failed" in await team.card(task)


async def test_the_pause_holds_until_its_label_comes_off(team):
    switch, task = await team.lead.open_issue(labels=["pause-runners"]), await ready_task(team)
    await team.lead.label(task, "wake:now")
    await team.settle()
    assert "paused" in await refusal(team, team.codex, task, "/runner start session=a")
    await team.advance(hours=2)
    assert (await team.record(task)).runs.excuse.item.number == switch.number
    assert await team.codes(task) == set()
    await team.lead.unlabel(switch, "pause-runners")
    assert (await team.record(task)).runs.excuse is None
    await team.codex.comment(task, "/runner start session=a")
    assert await team.labels(task) == HELD


async def test_a_parent_waits_for_its_sub_issues(team):
    task, child = await ready_task(team), await team.dev.open_issue()
    epic = await team.dev.open_issue(labels=["next:qa", "wake:now"])
    for parent, part in ((epic, task), (task, child)):
        part_id = (await team.issue(part))["id"]
        await team.dev.send("POST", f"{parent.path}/sub_issues", sub_issue_id=part_id)
    assert "wake:blockers" in await team.labels(epic)
    assert "blocked by `#2`" in await refusal(team, team.codex, task, "/claim")
    await team.dev.edit(child, state="closed")
    assert (await team.labels(task), (await team.record(task)).work.blocked) == (READY, False)
    await team.dev.edit(task, state="closed")
    assert "wake:now" in await team.labels(epic)
