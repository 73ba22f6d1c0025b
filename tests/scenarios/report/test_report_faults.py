"""There is one report, and each stall is announced once, whatever goes wrong."""

import pytest

from bot.demo.people import REPO, Item
from bot.demo.stage import visible
from contracts.ledger.card import FORMAT
from tests.scenarios.report.test_report import (
    announcements,
    listed,
    stall,
    text,
    the_report,
    writes,
)


@pytest.mark.parametrize("lost", ["POST /issues", "POST /comments"])
@pytest.mark.parametrize("killed", [False, True])
async def test_a_502_after_a_create_with_lagging_lists_doubles_nothing(github, lost, killed):
    github.env["WAKELINE_LIST_LAG"] = "30"
    await github.start()
    await github.dev.open_issue()
    await github.advance(minutes=5)
    lose_reply = {"fault": "lost_reply", "match": lost}
    refuse_edits = {"fault": "status", "status": 503, "match": "PATCH", "count": 50}
    await github.faults(list_lag=25, next=[lose_reply, refuse_edits])
    await github.advance(days=1)
    if killed:
        await github.restart()
    await github.advance(seconds=5)
    await github.advance(seconds=40)
    await github.recover()
    await github.advance(hours=2)
    assert len(await announcements(github)) == 1


async def as_the_app(world, method, path, **body):
    [installation] = world.engine.installations.values()
    return await installation.gateway.write(method, path, body)


async def test_of_twins_the_oldest_stays(world):
    issue = await stall(world)
    [oldest] = await world.reports()
    await as_the_app(world, "POST", f"/repos/{REPO}/issues", title="Twin", body=oldest["body"])
    await world.sweep()
    assert (await the_report(world)).number == oldest["number"]
    await world.dev.comment(issue, "/next me 3d")
    await world.restart()
    await stall(world)
    assert (await the_report(world)).number == oldest["number"]


@pytest.mark.parametrize("webhooks_lost", [0, 1])
async def test_an_edited_report_is_written_again(world, webhooks_lost):
    await stall(world)
    report, before = await the_report(world), await text(world)
    await world.faults(webhooks_lost=webhooks_lost)
    await world.dev.edit(report, title="Mine now", body="All is well.")
    await world.advance(hours=2)
    assert await text(world) == before
    await world.restart()
    assert len(await announcements(world)) == 1
    assert await world.app_comments(report, "card") == []


@pytest.mark.parametrize("webhooks_lost", [0, 1])
async def test_a_deleted_report_is_replaced(world, webhooks_lost):
    issue = await stall(world)
    [report] = await world.reports()
    await world.advance(minutes=5)
    await world.faults(webhooks_lost=webhooks_lost)
    delete = "mutation($id: ID!) { deleteIssue(input: {issueId: $id}) { clientMutationId } }"
    await world.graphql(world.lead, delete, id=report["node_id"])
    await (world.advance(hours=2) if webhooks_lost else world.settle())
    assert await listed(world) == [issue.number]
    assert await announcements(world) == []


async def test_a_locked_report_is_still_kept_up_to_date(world):
    first = await stall(world)
    await world.lead.send("PUT", f"{(await the_report(world)).path}/lock")
    await world.advance(hours=2)
    second = await stall(world)
    assert await listed(world) == [first.number, second.number]
    assert world.engine.setbacks() == []


async def test_a_report_with_too_many_comments_gives_way_to_a_new_one(world, monkeypatch):
    monkeypatch.setattr("handlers.report.state.MOST_COMMENTS", 2)
    issue = await stall(world)
    full = await the_report(world)
    await world.dev.comment(full, "One too many.")
    assert await listed(world) == [issue.number]
    assert await the_report(world) != full


async def test_a_report_of_a_newer_format_is_left_alone(world):
    await stall(world)
    report = await the_report(world)
    body = f'From the future.\n\n<!-- wakeline:report {{"version":{FORMAT + 1}}} -->'
    await as_the_app(world, "PATCH", report.path, body=body)
    await stall(world)
    assert await text(world) == "From the future."


async def test_a_forged_report_is_an_ordinary_issue(world):
    forged = '<!-- wakeline:report {"version":1} -->'
    fake = await world.visitor.open_issue("Stall report", body=forged)
    await world.advance(days=2)
    assert await listed(world) == [fake.number]
    assert visible((await world.issue(Item(REPO, fake.number)))["body"]) == ""


async def test_with_issues_off_nothing_is_tried_until_they_are_on(world):
    await world.lead.send("PATCH", f"/repos/{REPO}", has_issues=False)
    await world.set_policy("nonsense: 1\n")
    async with world.counting() as requests:
        await world.advance(hours=1)
    assert writes(requests) == [] and world.engine.setbacks() == []
    await world.lead.send("PATCH", f"/repos/{REPO}", has_issues=True)
    await world.sweep()
    assert "`bad-policy`" in await text(world)


async def test_a_gap_of_the_repository_stays_listed_through_a_restart(github):
    await github.control("ruleset", repo=REPO, rules=[])
    await github.advance(hours=1)
    async with github.counting() as requests:
        await github.sweep_once()
    assert writes(requests) == []
    await github.advance(days=1)
    await github.sweep_once()
    assert "`ungated`" in await text(github)
    await github.advance(hours=2)
    async with github.counting() as requests:
        await github.sweep_once()
    assert writes(requests) == []
