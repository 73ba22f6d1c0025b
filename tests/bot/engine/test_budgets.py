"""GitHub's quota is the scarce thing, so request counts are promises."""


def writes(requests):
    return [request for request in requests if request.is_write]


async def warm_issue(world):
    issue = await world.dev.open_issue()
    for command in ("/next qa", "/next dev 2d"):
        await world.dev.comment(issue, command)
        await world.settle()
    return issue


async def test_a_warm_command_takes_three_requests_and_its_echoes_none(world):
    issue = await warm_issue(world)
    async with world.counting() as requests:
        await world.dev.comment(issue, "/next qa")
    assert [request.is_write for request in requests] == [False, True, True]


async def test_talk_takes_one_read(world):
    issue = await warm_issue(world)
    async with world.counting() as requests:
        await world.visitor.comment(issue, "Thanks!")
    assert [request.is_write for request in requests] == [False]


async def test_a_second_sweep_writes_nothing(github):
    await github.dev.comment(await github.dev.open_issue(), "/next qa")
    await github.dev.comment(await github.dev.open_issue(), "/park nonsense")
    await github.dev.comment(await github.dev.open_issue(), "/close no longer needed")
    await github.qa.review(await github.dev.open_pull())
    await github.dev.open_issue()
    await github.sweep_once()
    await github.advance(days=2)
    for expect_writes in (True, False):
        async with github.counting() as requests:
            assert await github.sweep_once() == []
        assert bool(writes(requests)) == expect_writes


async def test_an_idle_sweep_takes_one_request_a_repository(world):
    await warm_issue(world)
    await world.advance(minutes=5)
    async with world.counting() as requests:
        await world.advance(minutes=5)
    assert len(requests) == 2


async def test_a_cold_sweep_reads_enrolled_items_by_the_page(github):
    github.env["WAKELINE_WRITES_PER_HOUR"] = "0"
    await github.faults(rate_limits=False)
    await github.control("issues", repo="acme/app", count=110, labels=["next:qa", "wake:now"])
    await github.sweep_once()
    await github.advance(days=2)
    await github.sweep_once()
    async with github.counting() as requests:
        await github.sweep_once()
    assert [request.operation for request in requests].count("Page") == 2
    assert len(requests) <= 7


async def test_a_cold_sweep_of_1000_items_that_are_not_enrolled_takes_15_requests(github):
    await github.control("issues", repo="acme/app", count=1000)
    async with github.counting() as requests:
        await github.sweep_once()
    assert len(requests) <= 15
    assert writes(requests) == []
