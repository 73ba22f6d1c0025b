"""The stall report, as people meet it on GitHub."""

import re

from bot.demo.people import REPO, Item
from bot.demo.stage import visible
from contracts.policy.model import POLICY_PATH


async def stall(world, title="Some work", repo=REPO):
    """An enrolled issue that has had no owner for too long, and could have been announced."""
    issue = await world.dev.open_issue(title, repo=repo, labels=["state:backlog"])
    await world.advance(minutes=19)
    return issue


async def the_report(world, repo=REPO, state="open"):
    [report] = await world.reports(repo, state)
    return Item(repo, report["number"])


async def text(world, repo=REPO):
    [report] = await world.reports(repo)
    return visible(report["body"])


async def listed(world, repo=REPO):
    return [int(n) for n in re.findall(r"- <b>\[#(\d+)\]", await text(world, repo))]


async def announcements(world):
    comments = await world.app_comments(await the_report(world, state="all"), "report")
    return [visible(comment["body"]) for comment in comments]


def writes(requests):
    return [request for request in requests if request.is_write]


async def test_a_stall_is_reported_then_fixed_then_reported_in_the_same_issue(world):
    issue = await world.dev.open_issue("Fix login", labels=["state:backlog"])
    await world.advance(minutes=14)
    assert await world.reports(state="all") == []
    await world.advance(minutes=2)
    report, body = await the_report(world), await text(world)
    assert body.startswith("**`operator` must fix 1 stall now.**")
    assert re.search(r"Fix login.*Nobody is named.*`/next me`.*`no-owner` since \w+ \d+ \w+", body)
    assert await world.labels(report) == {"type:report", "next:operator"}

    await world.dev.comment(issue, "/next me 3d")
    assert await world.reports() == []
    assert await world.labels(report) == {"type:report"}

    second = await stall(world)
    assert await the_report(world, state="all") == report
    assert await listed(world) == [second.number]
    assert await world.labels(report) == {"type:report", "next:operator"}


async def test_the_report_never_reports_itself_and_costs_nothing_while_it_stands(world):
    issue = await stall(world)
    await world.dev.comment(await the_report(world), "/park 1d")
    await world.advance(days=9)
    await world.advance(minutes=5)
    async with world.counting() as requests:
        await world.advance(minutes=5)
    assert [request.operation for request in requests] == ["Repository", "Repository"]
    async with world.counting() as requests:
        await world.restart()
    assert [request.operation for request in requests].count("Reports") == 1
    assert writes(requests) == []
    assert await listed(world) == [issue.number]
    assert await world.app_comments(await the_report(world), "card") == []


async def test_new_stalls_are_announced_at_most_hourly_and_once_each(team):
    first = await stall(team)
    [told] = await announcements(team)
    assert told.startswith(f"@lead, **fix 1 new stall now:**\n\n- [#{first.number}]")
    second, third = await stall(team), await stall(team)
    assert len(await announcements(team)) == 1
    await team.restart()
    await team.advance(minutes=30)
    _, told = await announcements(team)
    assert re.findall(r"#(\d+)", told) == [str(second.number), str(third.number)]
    await team.restart()
    await team.advance(hours=12)
    assert len(await announcements(team)) == 2


async def test_people_are_mentioned_and_agents_and_lanes_never(team):
    for owner in ("qa", "codex", "backend"):
        await team.dev.open_issue(labels=[f"next:{owner}"])
    await team.advance(minutes=19)
    [told] = await announcements(team)
    assert re.findall(r"@\w+", told) == ["@qa"]
    body = await text(team)
    assert "`codex`" in body and "`backend`" in body and "@" not in body


async def test_closing_by_hand_silences_findings_until_they_change(world):
    quiet, changing = await stall(world), await stall(world)
    report = await the_report(world)
    await world.lead.edit(report, state="closed")
    await world.advance(days=10)
    await world.restart()
    assert await world.reports() == []

    await world.dev.label(changing, "next:qa")
    await world.advance(minutes=16)
    assert await listed(world) == [changing.number]
    assert "1 finding silenced" in await text(world)

    await world.dev.comment(changing, "/park 3d")
    assert await world.reports() == []
    await world.lead.edit(report, state="open")
    assert await listed(world) == [quiet.number]


async def test_a_stall_that_the_closed_report_never_listed_is_not_silenced(world):
    await stall(world)
    report = await the_report(world)
    async with world.outage():
        unlisted = await stall(world)
        await world.lead.edit(report, state="closed")
    assert await listed(world) == [unlisted.number]


async def test_a_private_repository_is_never_named_in_a_public_report(world):
    await world.control("repos", repo="acme/open", private=False)
    await world.control("repos", repo="acme/secret", private=True)
    root = await stall(world, repo="acme/open")
    waiter = await world.lead.open_issue("Buy Initech", repo="acme/secret")
    await world.lead.comment(waiter, f"/next me {root}")
    await world.advance(minutes=1)
    [report] = await world.reports("acme/open")
    assert "holds up 1 item elsewhere" in report["body"]
    assert "secret" not in report["body"] and "Initech" not in report["body"]


async def test_a_broken_policy_is_reported_with_file_line_and_fix(team):
    await team.set_policy("version: 1\noperaters: [lead]\n")
    body = await text(team)
    assert f"`{POLICY_PATH}:2`" in body and "`bad-policy`" in body
    assert "`operators`" in body and "The last valid version holds." in body
    await team.restart()
    await team.advance(hours=2)
    assert len(await announcements(team)) == 1
    await team.set_policy("operators: [lead]\n")
    assert await team.reports() == []


async def test_a_private_default_policy_is_not_quoted_in_a_public_report(world):
    await world.control("repos", repo="acme/open", private=False)
    await world.control("repos", repo="acme/.github", private=True)
    await world.set_policy("initech: 1\n", repo="acme/.github")
    await world.sweep()
    body = await text(world, "acme/open")
    assert f"{POLICY_PATH}:1" in body and "initech" not in body


async def test_a_broken_policy_is_reported_where_it_now_is(world):
    await world.control("repos", repo="acme/.github")
    await world.set_policy("initech: 1\n", repo="acme/.github")
    await world.sweep()
    assert "acme/.github" in await text(world)
    await world.set_policy("initech: 1\n")
    assert "acme/.github" not in await text(world)


async def test_installing_on_old_issues_creates_one_issue_and_pings_nobody(github):
    await github.control("issues", repo=REPO, count=450)
    await github.advance(days=30)
    now = (await github.dev.send("POST", "/repos/acme/lib/issues", title="x"))["created_at"]
    await github.control("installations", account="acme", created_at=now)
    async with github.counting() as requests:
        await github.start()
    assert [w.route.rpartition("/")[2] for w in writes(requests)] == ["labels", "labels", "issues"]
    body = await text(github)
    assert "<summary>450 items from before Wakeline was installed</summary>" in body
    assert len(await listed(github)) == 50 and "400 more" in body

    await github.lead.edit(await the_report(github), state="closed")
    fresh = await stall(github)
    assert await listed(github) == [fresh.number]
