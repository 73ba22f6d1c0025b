"""What many items cost, and what a flood does to others."""

from bot.engine.state.hints import ItemHint
from tests.backlog import enrol
from tests.bot.engine.test_budgets import writes

FLOOD = 2000


async def test_a_cold_sweep_of_1000_enrolled_items_takes_30_requests_with_half_stalled(github):
    await github.faults(rate_limits=False)
    await enrol(github, ["acme/app"], 1000, stalled_share=0.5)
    async with github.counting() as requests:
        await github.start()
    assert len(requests) <= 30
    [installation] = github.engine.installations.values()
    assert sum(item.record.enrolled for item in installation.index) == 1000
    assert sum(bool(tracked.found) for tracked in installation.tracked.values()) == 500


async def test_stalls_that_are_reported_cost_a_cold_sweep_the_report_and_who_the_operators_are(
    github,
):
    async def cold_sweep():
        async with github.counting() as requests:
            await github.sweep_once("acme/app")
        return requests

    await github.control("issues", repo="acme/app", count=150)
    healthy = await cold_sweep()
    await github.advance(days=2)
    assert len(writes(await cold_sweep())) == 5
    assert len(await cold_sweep()) == len(healthy) + 2


async def test_a_flood_from_one_installation_does_not_delay_the_wakes_of_another(world):
    await world.serve_also("other")
    await world.control("repos", repo="other/site")
    parked = await world.dev.open_issue(repo="other/site", labels=["next:qa", "wake:1h"])
    await world.control("issues", repo="acme/app", count=FLOOD)
    await world.faults(rate_limits=False)
    flooded = world.engine.installations[world.engine.installation_for("acme/app")]
    repo = flooded.repo_named("acme/app")
    for number in range(1, FLOOD + 1):
        assert world.engine.accept(ItemHint(flooded.id, repo.id, number))
    await world.control("clock", advance=7200)
    labels = world.sandbox.world.repo(parked.repo).items[parked.number].labels
    await world.until(lambda: "wake:now" in (label.name for label in labels))
    assert len(flooded.queue) > FLOOD / 2
