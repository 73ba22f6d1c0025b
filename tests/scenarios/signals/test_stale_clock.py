"""A write may leave while the App's idea of GitHub's time is old, as after the machine slept."""

import asyncio

import pytest


@pytest.mark.parametrize("match", ["POST /issues", "POST /comments"])
async def test_a_reply_lost_just_after_a_sleep_makes_nothing_twice(world, monitor, match):
    world.env["WAKELINE_LIST_LAG"] = "60"
    await world.restart()
    await world.advance(seconds=70)
    await monitor.send("a", group="web")
    await world.faults(list_lag=50, next=[{"fault": "lost_reply", "match": match}])
    [installation] = world.engine.installations.values()

    async def sleep_once():
        installation.gateway.before_write = None
        await world.control("clock", advance=600)

    installation.gateway.before_write = sleep_once
    group = "web" if match == "POST /comments" else "db"
    sending = asyncio.ensure_future(monitor.send("b", group=group))
    await world.until(lambda: any(each.status == 502 for each in world.sandbox.requests))
    await world.until(lambda: not installation.gateway.unanswered_writes)
    await installation.gateway.get("/rate_limit")  # Any reply shows the App that time has passed.
    await asyncio.wait([sending], timeout=0.6)  # Its chance to write too soon.
    await world.advance(seconds=70)
    item = (await sending).item
    await world.recover()
    issues, comments = await monitor.issues(), await world.app_comments(item, "relay")
    assert (len(issues), len(comments)) == ((1, 1) if group == "web" else (2, 0))
