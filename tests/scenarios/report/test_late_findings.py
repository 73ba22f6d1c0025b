"""What happens while the App is off is reported when it returns, however long that takes."""

from datetime import timedelta

import pytest

from bot.demo.people import REPO
from tests.scenarios.report.test_report import announcements, listed, text
from tests.world import AGENTS


async def skip(world, days):
    await world.control("clock", advance=timedelta(days=days).total_seconds())


async def merge_over_a_rejection(world, pull):
    await world.qa.review(pull, "REQUEST_CHANGES", "No")
    await world.lead.merge(pull)


async def test_each_finding_is_listed_for_three_days_from_when_it_was_found(world):
    await world.set_policy(AGENTS)
    pull = await world.dev.open_pull()
    closed, wiped = [await world.dev.open_issue(labels=["next:dev", "wake:90d"]) for _ in "ab"]
    [card] = await world.app_comments(wiped, "card")
    async with world.outage():
        await merge_over_a_rejection(world, pull)
        await world.codex.edit(closed, state="closed")
        await world.lead.send("DELETE", f"/repos/{REPO}/issues/comments/{card['id']}")
        await skip(world, 4)
    codes = [await world.codes(item) for item in (pull, closed, wiped)]
    assert codes == [{"gate-bypassed"}, {"unverified-close"}, {"tampered"}]
    async with world.outage():
        await skip(world, 2.9)
    assert await listed(world) == [pull.number, wiped.number, closed.number]
    assert len(await announcements(world)) == 1
    await world.advance(hours=3)
    await world.restart()
    assert await world.reports() == []


async def test_so_is_one_on_an_item_with_no_card(world):
    await world.set_policy(AGENTS)
    in_time, late = await world.dev.open_issue(), await world.dev.open_issue()
    await world.advance(minutes=1)
    await world.codex.edit(in_time, state="closed")
    await world.let_messages_go()
    assert await listed(world) == [in_time.number]
    async with world.outage():
        await skip(world, 0.1)
        await world.codex.edit(late, state="closed")
        await skip(world, 3.5)
    async with world.outage():
        await skip(world, 2.9)
    assert await listed(world) == [late.number]
    await world.advance(hours=3)
    await world.restart()
    assert await world.reports() == []
    assert len(await announcements(world)) == 2
    assert await world.app_comments(late, "card") == []


@pytest.mark.parametrize("has_run_here", [True, False])
async def test_a_pull_request_that_came_and_went_in_a_long_outage(world, has_run_here):
    if has_run_here:
        await world.dev.open_issue(labels=["next:dev", "wake:90d"])
    async with world.outage():
        await skip(world, 1)
        rejected, unreviewed = await world.dev.open_pull(), await world.dev.open_pull()
        await merge_over_a_rejection(world, rejected)
        await world.lead.merge(unreviewed)
        await skip(world, 20)
    expected = [rejected.number, unreviewed.number] if has_run_here else [rejected.number]
    assert await listed(world) == expected
    await world.restart()
    assert await listed(world) == expected


@pytest.mark.parametrize("running", [True, False])
async def test_merges_from_before_a_repository_joined_are_left_alone(world, running):
    repo, old = "acme/lib", []
    await world.control("installations", account="acme", remove=[repo])
    for days in (20, 4, 1):
        old.append(await world.dev.open_pull(repo=repo))
        await merge_over_a_rejection(world, old[-1])
        await world.advance(days=days)
    if not running:
        await world.stop()
    await world.control("installations", account="acme", add=[repo])
    new = await world.dev.open_pull(repo=repo)
    await merge_over_a_rejection(world, new)
    await world.dev.comment(old[-1], "Thanks.")
    await world.advance(minutes=1)
    await world.restart()
    assert [await world.app_comments(pull, "card") for pull in old] == [[], [], []]
    body = await text(world, repo)
    assert body.count("`gate-bypassed`") == 1 and f"[#{new.number}]" in body


async def test_a_long_outage_is_read_past_its_first_page(world):
    await world.dev.open_issue(labels=["next:dev", "wake:90d"])
    async with world.outage():
        await skip(world, 1)
        await merge_over_a_rejection(world, await world.dev.open_pull("The first"))
        await skip(world, 1)
        await world.set_policy("ignore: {labels: [bump]}\n")
        for _ in range(100):
            pull = await world.dev.open_pull()
            await world.dev.label(pull, "bump")
            await world.dev.edit(pull, state="closed")
        await skip(world, 20)
    assert "The first" in await text(world)


async def test_an_app_that_runs_but_cannot_sweep_catches_up_too(world):
    await world.faults(webhooks_lost=1)
    pull = await world.dev.open_pull()
    await world.lead.merge(pull)
    await world.advance(days=20)
    assert await listed(world) == [pull.number]


@pytest.mark.parametrize("days", [4, 20])
async def test_what_was_reported_in_time_does_not_come_back(world, days):
    pull = await world.dev.open_pull()
    await world.settle()
    await merge_over_a_rejection(world, pull)
    await world.let_messages_go()
    assert await listed(world) == [pull.number]
    async with world.outage():
        await skip(world, days)
    assert await world.reports() == []
    assert len(await announcements(world)) == 1


async def test_a_start_after_no_outage_reads_one_page_of_closed_items(world):
    for days in (1, 30, 1):
        await world.advance(days=days)
        await world.dev.edit(await world.dev.open_pull(), state="closed")
    async with world.counting() as warm:
        await world.advance(days=1)
    async with world.counting() as cold:
        await world.restart()
    pages = [[it.operation for it in requests].count("Page") for requests in (warm, cold)]
    assert pages == [1, 1]
    assert "PolicyHistory" not in [it.operation for it in cold]
