"""The limits on queue and rate, through the running App."""

import asyncio

from bot.engine.process import host
from bot.workqueue.queue import WORKERS

ROOM = 3


async def test_a_full_queue_answers_503_and_a_sweep_finds_what_it_refused(world, monkeypatch):
    issues = [await world.lead.open_issue() for _ in range(WORKERS + ROOM + 2)]
    await world.settle()
    monkeypatch.setattr(host, "MOST_WAITING", ROOM)
    [installation], writes_go_on = world.engine.installations.values(), asyncio.Event()
    installation.gateway.before_write = writes_go_on.wait
    attempts = world.sandbox.world.webhooks.attempts
    attempts.clear()
    for issue in issues:
        await world.dev.comment(issue, "/own look into it")
        await world.sandbox.delivered()
    statuses, waiting = [attempt["status_code"] for _, attempt in attempts], len(installation.queue)
    writes_go_on.set()
    assert statuses == [202] * (WORKERS + ROOM) + [503] * 2
    assert waiting == ROOM

    async def taken():
        return ["next:dev" in await world.labels(issue) for issue in issues]

    assert await taken() == [True] * (WORKERS + ROOM) + [False] * 2
    await world.sweep()
    assert all(await taken())


async def test_work_past_the_hourly_quota_waits_for_the_next_hour(github):
    github.env["WAKELINE_WRITES_PER_HOUR"] = "20"
    await github.start()
    issues = [await github.lead.open_issue() for _ in range(20)]
    for issue in issues:
        await github.dev.comment(issue, "/own look into it")
        await github.settle()

    async def taken():
        return sum(["next:dev" in await github.labels(issue) for issue in issues])

    assert 0 < await taken() <= 18
    await github.advance(minutes=61)
    assert await taken() == 20
