async def finish(world, conclusion, **more):
    run = await world.control("workflow-run", repo="acme/app", conclusion=conclusion, **more)
    await world.settle()
    return run


async def test_failures_share_an_issue_until_the_workflow_passes(world, monitor):
    await world.set_policy("signals: {failed_runs: true}")
    run = await finish(world, "failure")
    await finish(world, "timed_out")
    await finish(world, "cancelled")
    await finish(world, "success", name="Docs")
    [issue] = await monitor.issues()
    assert issue["title"] == f"CI failed on main at {run['head_sha'][:7]}"
    assert (issue["state"], run["html_url"] in issue["body"]) == ("open", True)
    await finish(world, "success")
    await finish(world, "failure")
    assert await monitor.states() == ["closed", "open"]


async def test_only_the_named_workflows_on_the_default_branch_count(world, monitor):
    await world.set_policy("signals: {failed_runs: [deploy]}")
    pull = await world.dev.open_pull()
    await finish(world, "failure", name="CI")
    await finish(world, "failure", name="Deploy", branch=pull.branch)
    await world.sweep()
    assert await monitor.issues() == []
    await finish(world, "failure", name="Deploy")
    assert await monitor.states() == ["open"]


async def test_a_sweep_finds_runs_whose_webhooks_were_lost(world, monitor):
    await world.set_policy("signals: {failed_runs: true}")
    for conclusion, state in (("failure", "open"), ("failure", "open"), ("success", "closed")):
        async with world.outage():
            await finish(world, conclusion)
        assert await monitor.states() == [state]


async def test_a_repository_that_does_not_ask_pays_nothing(world, monitor):
    async with world.counting() as made:
        await finish(world, "failure")
        await world.sweep()
    assert [request for request in made if "/actions/" in request.route] == []
    assert await monitor.issues() == []
