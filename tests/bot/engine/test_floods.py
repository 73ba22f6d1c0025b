"""No flood of one kind of work, by anyone, holds up another."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.demo.people import Item
from bot.engine.state.tracked import next_poll
from bot.github import Priority
from bot.github.http import budget
from tests.scenarios.review.moves import approved_pull, make_branch, open_fork_pull

PER_HOUR = 100
"""A fifth of GitHub's limit, so that a fifth of a flood spends it."""


@pytest.fixture
async def github(github, monkeypatch):
    monkeypatch.setattr(budget, "CREATES_PER_MINUTE", 500)
    await github.faults(rate_limits=False)
    github.env |= {"WAKELINE_WRITES_PER_HOUR": str(PER_HOUR), "WAKELINE_SIGNAL_TOKEN": "secret"}
    return github


async def open_draft(world, name):
    await world.visitor.push(Item("visitor/app", 0, name))
    wanted = {"title": name, "head": f"visitor:{name}", "base": "main", "draft": True}
    pull = await world.visitor.send("POST", "/repos/acme/app/pulls", **wanted)
    return Item("acme/app", pull["number"], name)


async def push_often(world, branch, times=20):
    for _ in range(times):
        await world.visitor.push(branch)
        await world.settle()


async def signal(world):
    body = {"repo": "acme/app", "source": "uptime", "id": "web", "title": "Web is down"}
    headers = {"Authorization": "Bearer secret"}
    async with world.session.post(f"{world.app_url}/signals", json=body, headers=headers) as reply:
        return reply.status


def created(requests):
    return sum(
        "addComment" in request.fields or (request.method == "POST" and not request.operation)
        for request in requests
        if request.is_write
    )


async def assert_maintainers_are_served(world, approved):
    await world.qa.review(approved, "REQUEST_CHANGES", "No.")
    assert await world.check(approved) == "failure"
    issue = await world.dev.open_issue()
    await world.dev.comment(issue, "/next qa")
    assert "next:qa" in await world.labels(issue)


@pytest.mark.parametrize("reviewed", [False, True])
async def test_a_visitors_pushes_share_a_small_budget_and_merge_into_one_check(world, reviewed):
    approved, (pull, branch) = await approved_pull(world), await open_fork_pull(world)
    if reviewed:
        await world.qa.review(pull, "REQUEST_CHANGES", "No.")
    async with world.counting() as requests:
        await push_often(world, branch, 30)
        await world.sweep()
    assert 0 < created(requests) <= PER_HOUR // 5
    await assert_maintainers_are_served(world, approved)
    async with world.counting() as requests:
        await world.advance(minutes=61)
    assert await world.check(pull) not in (None, "success")
    assert sum(request.route.endswith("/check-runs") for request in requests) == 1


async def test_a_visitors_commands_delay_no_maintainer_and_no_signal(world):
    approved, _ = await approved_pull(world), await open_fork_pull(world)
    drafts = [await open_draft(world, name) for name in "ab"]
    for draft in drafts * 25:
        await world.visitor.comment(draft, "/help")
        await world.settle()
    assert 0 < len(await world.said(drafts[0])) < 10
    await assert_maintainers_are_served(world, approved)
    assert await signal(world) == 201


async def test_a_visitors_talk_cannot_spend_the_reads(world, monkeypatch):
    monkeypatch.setitem(budget.OUTSIDERS_REQUESTS, budget.HOUR, 10)
    issue = await world.dev.open_issue()
    async with world.counting() as requests:
        for _ in range(40):
            await world.visitor.comment(issue, "Any news?")
            await world.settle()
    assert len(requests) <= 15
    await world.dev.comment(issue, "/next qa")
    assert "next:qa" in await world.labels(issue)


async def test_sweeps_spend_nothing_on_a_visitors_pushes_that_wait_for_budget(world):
    pull, branch = await open_fork_pull(world)
    await push_often(world, branch, 22)
    await world.sweep()
    async with world.counting() as requests:
        for _ in range(3):
            await world.visitor.push(branch)
            await world.sweep()
    assert [request.route for request in requests if "/compare/" in request.route] == []
    await world.faults(webhooks_lost=1)
    await world.qa.review(pull)
    await world.sweep()
    assert await world.check(pull) == "success"


@pytest.mark.parametrize("webhooks_lost", [0, 1])
async def test_a_command_on_the_flooded_item_itself_goes_through(world, webhooks_lost):
    _, branch = await open_fork_pull(world)
    draft = await open_draft(world, "a")
    await world.dev.comment(draft, "/next visitor")
    await push_often(world, branch)
    for _ in range(150):
        await world.visitor.comment(draft, "/help")
    await world.faults(webhooks_lost=webhooks_lost)
    async with world.counting() as requests:
        await world.qa.review(draft, "REQUEST_CHANGES", "No.")
        await world.qa.comment(draft, "/next lead")
        await world.sweep()
    assert await world.check(draft) == "failure"
    assert "next:lead" in await world.labels(draft)
    assert sum(request.is_write for request in requests) <= 12


async def test_an_outsider_with_no_budget_left_still_loses_a_pass_at_once(world):
    pull, _ = await open_fork_pull(world)
    await make_branch(world, "release")
    await world.qa.review(pull)
    assert await world.check(pull) == "success"
    await open_draft(world, "a")
    await push_often(world, Item("visitor/app", 0, "a"))
    await world.visitor.edit(pull, base="release")
    assert await world.check(pull) == "pending"


async def test_a_visitors_comment_does_not_hold_back_a_wake(world):
    parked = await world.dev.open_issue(labels=["next:qa", "wake:10m"])
    await push_often(world, (await open_fork_pull(world))[1])
    await world.visitor.comment(parked, "Any news?")
    await world.advance(minutes=11)
    assert "wake:now" in await world.labels(parked)


async def test_an_ordinary_day_of_contributors_waits_for_nothing(github, monkeypatch):
    monkeypatch.setattr(budget, "CREATES_PER_MINUTE", 80)
    github.env["WAKELINE_WRITES_PER_HOUR"] = "500"
    await github.start()
    await open_fork_pull(github)
    for name in "abcdef":  # Six in a quarter of an hour is a busy day's pace.
        await github.advance(seconds=150)
        pull = await open_draft(github, name)
        await push_often(github, Item("visitor/app", 0, name), 3)
        await github.visitor.comment(pull, "/help")
        assert (await github.check(pull), len(await github.said(pull)) > 0) == ("pending", True)
        assert github.engine.setbacks() == []


@pytest.fixture
async def overdue(github, monkeypatch):
    """Twenty wakes are due, and an issue has no owner. The hour has room for eight cards."""
    monkeypatch.setattr(budget, "RESERVED", {Priority.SIGNAL: 25, Priority.REPORT: 25})
    await github.dev.open_issue("Nobody has this")
    for name in ("wake:now", "state:backlog"):
        await github.lead.send("POST", "/repos/acme/app/labels", name=name)
    await github.control("issues", repo="acme/app", count=20, labels=["next:qa", "wake:2d"])
    await github.advance(days=2, minutes=1)
    github.env["WAKELINE_WRITES_PER_HOUR"] = "20"
    return github


def items_read(requests):
    return sum(request.operation == "Item" for request in requests)


async def test_wakes_leave_signals_and_the_report_their_share(overdue):
    await overdue.start()
    await overdue.advance(minutes=2)
    assert len(overdue.engine.setbacks()) >= 12
    [report] = await overdue.reports()
    assert "Nobody has this" in report["body"]
    assert await signal(overdue) == 201


async def test_wakes_that_were_put_off_are_reread_only_with_a_slot(overdue):
    await overdue.start()
    await overdue.advance(minutes=2)
    async with overdue.counting() as requests:
        await overdue.advance(minutes=2)
    assert items_read(requests) == 0
    async with overdue.counting() as requests:
        await overdue.advance(minutes=61)
    assert items_read(requests) == created(requests) == 8
    await overdue.advance(minutes=61)
    assert overdue.engine.setbacks() == []


async def test_a_restart_does_not_forget_what_the_hour_has_spent(overdue):
    await overdue.start()
    await overdue.advance(minutes=2)
    async with overdue.counting() as requests:
        await overdue.restart()
    assert created(requests) == 0


NOW = datetime(2027, 1, 4, tzinfo=UTC)


@pytest.mark.parametrize(("age", "wait"), [(0, 0), (10, 0), (70, 3), (1210, 60), (1441, None)])
def test_the_older_a_pending_check_the_later_the_next_look(age, wait):
    at = next_poll(NOW - timedelta(minutes=age), NOW)
    assert (at and (at - NOW) / timedelta(minutes=1)) == wait


async def test_a_check_pending_for_days_costs_what_an_idle_item_does(world):
    pull = await world.dev.open_pull()
    status = f"/repos/acme/app/statuses/{await world.head(pull)}"
    await world.lead.send("POST", status, state="pending", context="cla")
    await world.advance(minutes=5)
    async with world.counting() as recent:
        await world.advance(seconds=10)
    assert items_read(recent) == 1
    for _ in range(2):
        await world.advance(days=2)
    await world.visitor.comment(pull, "Any news?")
    await world.advance(minutes=5)
    async with world.counting() as old:
        await world.advance(hours=2)
    assert items_read(old) == 0
