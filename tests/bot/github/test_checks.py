"""Reruns, lists of any length, and pages that time out."""

import pytest

from tests.scenarios.workflow.test_wakes import block, other_check


async def ci_after(world, *runs):
    """How the App finds the checks after these workflow runs, each a name and a conclusion."""
    pull = await world.dev.open_pull()
    for name, conclusion in runs:
        where = {"repo": pull.repo, "branch": pull.branch}
        await world.control("workflow-run", name=name, jobs={"test": conclusion}, **where)
    await world.settle()
    [installation] = world.engine.installations.values()
    return (
        (await installation.read(installation.repo_named(pull.repo), pull.number)).facts["ci"].state
    )


@pytest.mark.parametrize(
    ("runs", "hidden", "state"),
    [
        ([("CI", "cancelled"), ("CI", "success")], [], "passed"),
        ([("CI", None), ("CI", "success")], [], "passed"),
        ([("CI", "success"), ("CI", "failure")], [], "failed"),
        ([("CI", "failure"), ("CI", None)], [], "running"),
        ([("CI", "failure"), ("Docs", "success")], [], "failed"),
        ([("CI", "failure"), ("Docs", "success")], ["WorkflowRun"], "unknown"),
        ([("CI", "success"), ("Docs", "failure")], ["WorkflowRun"], "failed"),
    ],
)
async def test_the_newest_run_of_a_workflows_job_counts(world, runs, hidden, state):
    await world.faults(hidden=hidden)
    assert await ci_after(world, *runs) == state


@pytest.mark.parametrize("hidden", [[], ["CheckSuite.app"]])
async def test_an_apps_rerun_counts_but_not_another_apps_namesake(world, hidden):
    await world.faults(superseded_runs=True, hidden=hidden)
    pull = await world.dev.open_pull()
    await other_check(world, pull, conclusion="failure")
    namesake = {"name": "ci", "head_sha": await world.head(pull), "conclusion": "success"}
    await world.codex.send("POST", "/repos/acme/app/check-runs", **namesake)
    assert "next:dev" in await world.labels(pull)
    await other_check(world, pull, conclusion="success")
    assert "next:dev" not in await world.labels(pull)


async def test_a_failure_after_two_hundred_checks_counts(world):
    async with world.outage():
        pull = await world.dev.open_pull()
        jobs = {f"shard {n}": "success" for n in range(200)} | {"last": "failure"}
        await world.control("workflow-run", repo=pull.repo, branch=pull.branch, jobs=jobs)
    assert "next:dev" in await world.labels(pull)


async def test_its_own_check_is_found_behind_a_hundred_others(world):
    await world.stop()
    pull = await world.dev.open_pull()
    repo = world.sandbox.world.repo(pull.repo)
    repo.suites[await world.head(pull)].clear()  # So that the App's suite comes last.
    jobs = {f"shard {n}": "success" for n in range(100)}
    await world.control("workflow-run", repo=pull.repo, branch=pull.branch, jobs=jobs)
    await world.start()
    assert await world.check(pull) == "pending"
    async with world.counting() as requests:
        await world.restart()
    assert [each for each in requests if each.is_write] == []


async def test_the_fifty_first_blocker_blocks(world):
    async with world.outage():
        issue = await world.dev.open_issue()
        blockers = [await world.dev.open_issue() for _ in range(51)]
        for blocker in blockers:
            await block(world, issue, blocker)
        for blocker in blockers[:50]:
            await world.dev.edit(blocker, state="closed")
    await world.dev.comment(issue, "/next qa wake=blockers")
    assert f"when `#{blockers[-1].number}` closes" in await world.card(issue)


async def test_the_rule_that_requires_the_check_may_be_the_hundred_and_first(github, patient):
    check = {"context": "wakeline/verdict", "integration_id": github.sandbox.world.app.id}
    rule = {"type": "required_status_checks", "parameters": {"required_status_checks": [check]}}
    await github.control("ruleset", repo="acme/app", rules=[*[{"type": "deletion"}] * 100, rule])
    assert await patient.problems() == {}


async def test_a_page_size_that_timed_out_is_tried_again_only_after_a_day(world):
    async def timeouts_in_a_full_sweep(**later):
        async with world.counting() as requests:
            [installation] = world.engine.installations.values()
            installation.repo_named("acme/app").fully_swept_at = None
            await world.advance(**later)
        assert any(each.operation == "Page" for each in requests)
        return sum(each.status == 502 for each in requests)

    await world.dev.open_pull()
    await world.faults(most_pulls_with_checks=20)
    assert await timeouts_in_a_full_sweep(minutes=1) >= 4
    assert await timeouts_in_a_full_sweep(minutes=1) == 0
    assert await timeouts_in_a_full_sweep(days=1) == 2
