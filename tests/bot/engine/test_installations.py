"""Installations and repositories come, go and change."""

from bot.demo.people import Item


async def is_served(world, repo):
    issue = await world.dev.open_issue(repo=repo, labels=["next:qa"])
    return "state:backlog" in await world.labels(issue)


async def test_a_new_installation_and_a_new_repository_are_served(world):
    await world.serve_also("other")
    await world.control("repos", repo="other/site")
    await world.control("repos", repo="acme/docs")
    assert await is_served(world, "other/site")
    assert await is_served(world, "acme/docs")


async def test_a_removed_repository_is_left_alone(world):
    await world.control("installations", account="acme", remove=["acme/lib"])
    async with world.counting() as requests:
        await world.advance(minutes=5)
    assert len(requests) == 1


async def test_a_suspended_installation_rests_and_catches_up(world):
    await world.control("installations", account="acme", suspended=True)
    async with world.counting() as requests:
        issue = await world.dev.open_issue(labels=["next:qa"])
        await world.advance(minutes=5)
    assert requests == []
    await world.control("installations", account="acme", suspended=False)
    assert "state:backlog" in await world.labels(issue)


async def test_a_deleted_installation_does_not_disturb_another(world):
    await world.serve_also("other")
    await world.control("repos", repo="other/site")
    await world.settle()
    await world.control("installations", account="acme", deleted=True)
    assert await is_served(world, "other/site")
    assert len(world.engine.installations) == 1


async def test_a_wait_follows_a_renamed_repository(world):
    issue = await world.dev.open_issue()
    await world.dev.open_issue(repo="acme/lib", labels=["next:qa", "wake:2w"])
    await world.dev.comment(issue, "/park acme/lib#1")
    await world.settle()
    await world.lead.send("PATCH", "/repos/acme/lib", name="core")
    assert "acme/core#1" in await world.card(issue)
    await world.dev.edit(Item("acme/core", 1), state="closed")
    assert "wake:now" in await world.labels(issue)


async def test_an_archived_repository_is_left_alone(world):
    issue = await world.dev.open_issue(repo="acme/lib", labels=["next:qa", "wake:1h"])
    await world.settle()
    await world.lead.send("PATCH", "/repos/acme/lib", archived=True)
    await world.advance(hours=2)
    assert "wake:1h" in await world.labels(issue)
    assert world.engine.setbacks() == []
    assert await is_served(world, "acme/app")


async def test_a_deleted_issue_is_noticed_with_no_webhook(world):
    issue = await world.dev.open_issue(labels=["next:qa"])
    await world.advance(minutes=16)
    await world.advance(minutes=5)
    await world.faults(webhooks_lost=1)
    mutation = "mutation($id: ID!) { deleteIssue(input: {issueId: $id}) { clientMutationId } }"
    await world.graphql(world.lead, mutation, id=(await world.issue(issue))["node_id"])
    await world.advance(minutes=5)
    await world.advance(minutes=5)
    assert await world.codes(issue) == set()


async def test_enterprise_server_addresses_work(github):
    github.env["GITHUB_API_URL"] += "/api/v3"
    await github.start()
    assert await is_served(github, "acme/app")


async def test_a_sweep_of_one_repository_writes_nowhere_else(github):
    here = await github.dev.open_issue(labels=["next:qa"])
    there = await github.dev.open_issue(repo="acme/lib", labels=["next:qa"])
    await github.sweep_once("acme/app")
    assert await github.labels(here) == {"state:backlog", "next:qa"}
    assert await github.labels(there) == {"next:qa"}


async def test_a_large_installation_does_not_slow_the_sweeps_of_a_small_one(github):
    for number in range(30):
        await github.control("repos", repo=f"large/repo-{number}")
    await github.serve_also("large")
    github.env["WAKELINE_SWEEP_INTERVAL"] = "0.5"
    await github.faults(webhooks_lost=1)
    await github.start()
    slow = await github.dev.open_issue(repo="large/repo-0", labels=["next:qa"])
    small, large = github.engine.installations.values()
    for _ in range(2):
        quick = await github.dev.open_issue(labels=["next:qa"])
        await github.until(lambda quick=quick: (quick.repo, quick.number) in small.tracked)
    assert (slow.repo, slow.number) not in large.tracked
