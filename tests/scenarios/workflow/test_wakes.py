"""Every wake fires once, or is reported because it cannot."""

import pytest


async def block(world, item, blocker):
    await world.dev.send(
        "POST", f"{item.path}/dependencies/blocked_by", issue_id=(await world.issue(blocker))["id"]
    )


async def other_check(world, pull, **result):
    sha = await world.head(pull)
    await world.droid.send("POST", "/repos/acme/app/check-runs", name="ci", head_sha=sha, **result)


async def test_a_duration_label_fires_that_long_after_it_was_put_on(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:4h"])
    await world.advance(hours=3, minutes=59)
    assert "wake:4h" in await world.labels(issue)
    await world.advance(minutes=2)
    assert await world.labels(issue) == {"state:backlog", "next:qa", "wake:now"}
    await world.advance(hours=1)
    assert len(await world.said(issue)) == 1


async def test_the_owner_has_a_day_from_the_notice_and_talk_does_not_count(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:now"])
    await world.advance(hours=23)
    await world.qa.comment(issue, "Will look soon.")
    assert await world.codes(issue) == set()
    await world.advance(hours=1, minutes=1)
    assert await world.codes(issue) == {"overdue"}
    assert "stalled" in await world.labels(issue)
    await world.qa.comment(issue, "/park 2d")
    assert await world.labels(issue) == {"state:backlog", "next:qa", "wake:time"}


async def test_the_apps_own_writes_do_not_refresh_a_stall(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:now"])
    await world.advance(days=2)
    [stall] = await world.findings(issue)
    await world.advance(days=8)
    await world.restart()
    assert await world.findings(issue) == [stall]


async def test_a_wake_missed_in_an_outage_fires_with_a_full_day_to_answer(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:1h"])
    async with world.outage():
        await world.advance(days=3)
    assert await world.labels(issue) == {"state:backlog", "next:qa", "wake:now"}
    assert len(await world.said(issue)) == 1


async def test_blockers_wake_when_the_last_closes_and_say_how_each_ended(world):
    issue, namesake = await world.dev.open_issue(), await world.dev.open_issue()
    first, second = [await world.dev.open_issue(repo="acme/lib") for _ in range(2)]
    await world.dev.comment(issue, f"/park {first} {second}")
    await world.settle()
    await world.dev.edit(namesake, state="closed")
    await world.dev.edit(first, state="closed")
    assert "wake:blockers" in await world.labels(issue)
    await world.dev.edit(second, state="closed", state_reason="not_planned")
    assert "wake:now" in await world.labels(issue)
    assert "`acme/lib#2` was closed as not planned" in (await world.told(issue))[0]


async def test_a_blocker_that_the_app_closes_wakes_its_waiter(world):
    issue, blocker = await world.dev.open_issue(), await world.dev.open_issue()
    await world.dev.comment(issue, "/park #2")
    await world.settle()
    await world.qa.comment(blocker, "/close done fixed")
    assert "wake:now" in await world.labels(issue)


async def test_a_blockers_label_is_dead_until_a_blocker_is_linked(world):
    issue = await world.dev.open_issue(labels=["next:dev", "wake:blockers"])
    blocker = await world.dev.open_issue()
    await world.advance(minutes=16)
    assert await world.codes(issue) == {"dead-wake"}
    await block(world, issue, blocker)
    assert await world.codes(issue) == set()
    await world.dev.edit(blocker, state="closed")
    assert "wake:now" in await world.labels(issue)


@pytest.mark.parametrize(
    "mutation",
    [
        "mutation($id: ID!) { deleteIssue(input: {issueId: $id}) { clientMutationId } }",
        "mutation($id: ID!, $to: ID!) "
        "{ transferIssue(input: {issueId: $id, repositoryId: $to}) { clientMutationId } }",
    ],
)
async def test_a_waiter_is_told_when_its_blocker_is_deleted_or_transferred(world, mutation):
    issue, blocker = await world.dev.open_issue(), await world.dev.open_issue()
    await world.dev.comment(issue, "/park #2")
    lib = await world.lead.send("GET", "/repos/acme/lib")
    await world.graphql(
        world.lead, mutation, id=(await world.issue(blocker))["node_id"], to=lib["node_id"]
    )
    assert "wake:now" in await world.labels(issue)
    assert "deleted, transferred" in (await world.told(issue))[0]


async def test_a_cycle_is_refused_as_a_command_and_reported_as_a_label(world):
    one, two, three = [await world.dev.open_issue(labels=["next:dev"]) for _ in range(3)]
    for item, target in ((one, "#2"), (two, "#3"), (three, "#1")):
        await world.dev.comment(item, f"/park {target}")
        await world.settle()
    assert "neither would ever wake" in (await world.said(three))[0]
    await block(world, three, one)
    await world.dev.label(three, "wake:blockers")
    await world.advance(minutes=16)
    assert [await world.codes(item) for item in (one, two, three)] == [{"dead-wake"}] * 3


async def test_pr_fires_when_the_linked_pull_request_closes(world):
    issue = await world.dev.open_issue()
    pull = await world.dev.open_pull(body="Fixes #1")
    await world.qa.comment(issue, "/park pr")
    assert "wake:pr" in await world.labels(issue)
    await world.dev.edit(pull, state="closed")
    assert "wake:now" in await world.labels(issue)
    assert "closed without merging" in (await world.told(issue))[0]


@pytest.mark.parametrize("lost", [0, 1])
async def test_ci_fires_when_the_other_checks_finish_even_with_no_webhook(world, lost):
    pull = await world.dev.open_pull()
    await other_check(world, pull, status="in_progress")
    await world.dev.comment(pull, "/park ci")
    await world.advance(minutes=4)
    await world.advance(minutes=4)
    assert "wake:ci" in await world.labels(pull)
    await world.faults(webhooks_lost=lost)
    await other_check(world, pull, status="completed", conclusion="success")
    if lost:
        await world.sweep()
    assert "wake:now" in await world.labels(pull)


async def test_a_wait_on_a_healthy_item_outlasts_the_week_until_that_item_stalls(world):
    issue = await world.dev.open_issue()
    await world.dev.open_issue(labels=["next:qa", "wake:2w"])
    await world.dev.comment(issue, "/park #2")
    await world.advance(days=10)
    await world.restart()
    await world.advance(days=4, minutes=1)
    assert "wake:blockers" in await world.labels(issue)
    await world.advance(days=1, minutes=1)
    assert "wake:now" in await world.labels(issue)
