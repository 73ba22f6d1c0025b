"""The limits on queue and rate, through the running App."""

from bot.engine import app


async def test_a_full_queue_answers_503_and_a_sweep_finds_what_it_refused(world, monkeypatch):
    monkeypatch.setattr(app, "MOST_WAITING", 0)
    issue = await world.lead.open_issue()
    await world.dev.comment(issue, "/own look into it")
    assert await world.labels(issue) == set()
    assert {attempt["status_code"] for _, attempt in world.sandbox.world.courier.attempts} == {503}

    await world.sweep()
    assert "next:dev" in await world.labels(issue)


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
