"""Which policy holds."""

from contracts.policy.model import POLICY_PATH

ROUTE = "routes: [{labels: [api], next: %s}]\n"


async def routed_to(world):
    labels = await world.labels(await world.dev.open_issue(labels=["api"]))
    return next((name for name in labels if name.startswith("next:")), None)


async def test_only_the_default_branch_counts(world):
    await world.dev.open_pull(files={POLICY_PATH: ROUTE % "dev"})
    assert await routed_to(world) is None


async def test_the_owners_dot_github_repository_supplies_a_default(world):
    await world.control("repos", repo="acme/.github")
    await world.set_policy(ROUTE % "qa", repo="acme/.github")
    assert await routed_to(world) == "next:qa"
    await world.set_policy(ROUTE % "lead")
    assert await routed_to(world) == "next:lead"


async def test_a_broken_policy_leaves_the_newest_valid_one_in_force(world):
    await world.set_policy(ROUTE % "lead")
    await world.set_policy(ROUTE % "qa")
    await world.set_policy("routes: [")
    await world.restart()
    assert await routed_to(world) == "next:qa"


async def test_a_policy_whose_webhook_was_lost_applies_to_the_next_item(world):
    await world.faults(webhooks_lost=1)
    await world.set_policy(ROUTE % "qa")
    await world.faults(webhooks_lost=0)
    assert await routed_to(world) == "next:qa"


async def test_a_new_route_reaches_items_that_nobody_touches(world):
    issue = await world.dev.open_issue(labels=["api"])
    await world.advance(hours=1)
    await world.set_policy(ROUTE % "qa")
    assert "next:qa" in await world.labels(issue)
