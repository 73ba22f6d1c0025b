"""Each need is told once, by one way, whatever happens to the App, a channel or the report.

`lead` has a channel, and `qa` is mentioned. Each story starts on a Monday at 10:00 UTC.
"""

import re

import pytest

from bot.demo.people import REPO
from tests.bot.notify.conftest import post, restart_with
from tests.scenarios.claims.steps import claimed_task, ready_task
from tests.scenarios.report.test_report import stall, the_report
from tests.scenarios.requests.test_requests import Crash
from tests.scenarios.signals.conftest import TOKEN, Monitor
from tests.world import AGENTS


async def turn_of(world, owner, repo=REPO):
    issue = await world.dev.open_issue(repo=repo)
    await world.dev.comment(issue, f"/next {owner}")
    return issue


async def mentions(world):
    """The App's comments that mention anyone, wherever they are."""
    await world.settle()
    comments = await world.lead.get_all(f"/repos/{REPO}/issues/comments")
    return [it["body"] for it in comments if it["body"].startswith("@")]


async def test_a_restart_neither_loses_a_waiting_message_nor_repeats_a_sent_one(team, services):
    passed, _, theirs = [await turn_of(team, owner) for owner in ("lead", "lead", "qa")]
    elsewhere = await turn_of(team, "lead", "acme/lib")
    await team.advance(minutes=2)
    await team.lead.comment(passed, "/park 9d")
    assert (services.got["lead"], await mentions(team)) == ([], [])
    for _ in range(2):
        await team.restart()
        await team.let_messages_go()
    [message], [mention] = services.got["lead"], await mentions(team)
    assert sorted(re.findall(r"acme/\w+#\d", message)) == ["acme/app#2", str(elsewhere)]
    assert mention.startswith("@qa, it is your turn") and await team.said(theirs)


@pytest.mark.parametrize(("place", "writes"), [("card", 1), ("card", 2), ("report", 1)])
async def test_a_crash_while_a_mention_is_written_leaves_one(team, monkeypatch, place, writes):
    if place == "card":
        await turn_of(team, "qa")
    else:
        await team.dev.open_issue(labels=["next:qa"])
        await team.advance(minutes=16)
    await team.settle()
    crash = Crash(monkeypatch)
    crash.left = writes
    await team.control("clock", advance=240)
    team.engine.sweep_soon()
    await team.until(lambda: crash.happened)
    await team.stop()
    crash.left = None
    await team.start()
    await team.let_messages_go()
    assert len(await mentions(team)) == 1


async def test_a_list_that_github_refused_outlasts_the_turn_of_the_item_that_carries_it(team):
    issues = [await turn_of(team, "qa") for _ in range(2)]
    await team.faults(next=[{"fault": "status", "status": 503, "match": "addComment", "count": 99}])
    await team.let_messages_go()
    [carrier] = [it for it in issues if (await team.stored(it)).told]
    await team.qa.comment(carrier, "/park 2d")
    await team.recover()
    [mention] = await mentions(team)
    assert all(f"[#{it.number}]" in mention for it in issues)


async def test_a_review_is_one_need_through_pushes_and_a_request_made_again(team, services):
    pull, asked = await team.codex.open_pull(), await team.dev.open_pull()
    reviewers = f"{asked.pull_path}/requested_reviewers"
    await team.dev.send("POST", reviewers, reviewers=["qa"])
    for method in ("DELETE", "POST"):
        await team.advance(minutes=20)
        await team.codex.push(pull)
        await team.dev.send(method, reviewers, reviewers=["qa"])
        await team.settle()
        await team.restart()
    await team.let_messages_go()
    assert sum(f"{pull} " in message for message in services.got["lead"]) == 1
    assert await mentions(team) == []  # GitHub told `qa`.

    services.got.clear()
    await team.lead.review(pull)
    await team.advance(minutes=55)
    assert services.got["lead"] == []
    await team.advance(minutes=6)
    [message] = services.got["lead"]
    assert "merge" in message.lower() and f"{pull} " in message


async def test_wakes_that_the_quota_lets_through_in_batches_are_one_message(github, services):
    github.env["WAKELINE_WRITES_PER_HOUR"] = "40"
    await github.faults(rate_limits=False)
    for owner in ("lead", "qa"):
        await github.control("issues", repo=REPO, count=18, labels=[f"next:{owner}", "wake:1h"])
    await github.advance(minutes=61)
    await github.start()
    await github.let_messages_go()
    assert github.engine.setbacks() and not services.got["lead"]
    await github.advance(minutes=61)
    await github.restart()
    await github.advance(minutes=61)
    [message], [mention] = services.got["lead"], await mentions(github)
    assert "18 things" in message and mention.startswith("@qa, **18 things need you")


async def test_only_an_urgent_signal_gets_through_the_night(team, services):
    await restart_with(team, signal_token=TOKEN)
    await team.set_policy(AGENTS + "timezone: UTC\nsignals: {urgent: [pager]}")
    await team.advance(hours=13)
    turn, _ = await turn_of(team, "lead"), await turn_of(team, "qa")
    calm, urgent = [await Monitor(team).send(it, source=it) for it in ("uptime", "pager")]
    await team.settle()
    [message] = services.got["lead"]
    assert f"{urgent.item} " in message
    await team.restart()
    await team.advance(hours=7, minutes=50)
    assert (services.got["lead"], await mentions(team)) == ([message], [])
    await team.advance(minutes=11)
    _, morning = services.got["lead"]
    assert sorted(re.findall(r"acme/app#\d", morning)) == [str(turn), str(calm.item)]
    [mention] = await mentions(team)
    assert re.search(r"Move it by \*\*Wed .* 07:00 UTC", mention)


async def test_a_day_has_one_digest_through_restarts_and_none_that_is_empty(team, services):
    issues = [await turn_of(team, owner) for owner in ("lead", "qa")]
    await team.let_messages_go()
    counts = []
    for hours in (24, 24, 4):
        await team.advance(hours=hours)
        await team.restart()
        counts.append((len(services.got["lead"]), len(await mentions(team))))
    assert counts == [(1, 1), (2, 2), (2, 2)]
    for issue in issues:
        await team.dev.comment(issue, "/close done It works.")
        assert "state:done" in await team.labels(issue)
    await team.advance(days=12)
    assert (len(services.got["lead"]), len(await mentions(team))) == (2, 2)


async def test_a_channel_that_keeps_failing_gives_way_to_a_mention(team, services):
    services.dead.add("lead")
    issue = await turn_of(team, "lead")
    assert await team.told(issue) == []
    await team.advance(minutes=11)
    [notice] = await team.said(issue)
    assert notice.startswith("@lead, it is your turn")
    services.dead.clear()
    later = await turn_of(team, "lead")
    await team.let_messages_go()
    [message] = services.got["lead"]
    assert re.findall(r"acme/app#\d", message) == [str(later)]
    assert (len(await mentions(team)), team.engine.setbacks()) == (1, [])


@pytest.mark.parametrize("how", ["locked", "closed", "locked and closed", "issues off"])
async def test_a_report_that_takes_no_comment_stops_no_other_way(team, services, how):
    await stall(team)
    report = await the_report(team)
    pulls = [await team.dev.open_pull(draft=True) for _ in range(3)]
    if "locked" in how:
        await team.lead.send("PUT", f"{report.path}/lock")
    if "closed" in how:
        await team.lead.edit(report, state="closed")
    if how == "issues off":
        await team.lead.send("PATCH", f"/repos/{REPO}", has_issues=False)
    await team.advance(hours=1)
    services.got.clear()
    for pull, owner in zip(pulls, ("qa", "qa", "lead"), strict=True):
        await team.dev.comment(pull, f"/next {owner}")
    await team.set_policy(AGENTS + "nonsense: 1")
    for _ in range(2):
        await team.let_messages_go()
        await team.restart()
    [message], [mention] = services.got["lead"], await mentions(team)
    assert f"{pulls[2]} " in message and "nonsense" in message
    assert mention.startswith("@qa, **2 things need you")


async def test_an_urgent_signal_waits_neither_for_a_failing_channel_nor_its_retries(team, services):
    await restart_with(team, signal_token=TOKEN)
    await team.set_policy(AGENTS + "signals: {urgent: true}")
    services.dead.add("lead")
    await turn_of(team, "lead")
    await team.advance(minutes=4)
    urgent = await Monitor(team).send("Down")
    await team.advance(minutes=2, seconds=5)
    [mention] = await team.said(urgent.item)
    assert mention.startswith("@lead, it is your turn")


ALONE = AGENTS.rpartition("  droid")[0]


async def test_with_a_locked_report_a_stopped_agent_is_mentioned_on_its_work(world):
    await world.set_policy(ALONE.replace("[lead]", "[qa]"))
    await stall(world)
    await world.lead.send("PUT", f"{(await the_report(world)).path}/lock")
    task = await claimed_task(world)
    await world.advance(hours=3)
    await world.restart()
    [mention] = await world.told(task)
    assert mention.startswith("@qa") and "Restart `codex`" in mention


async def test_closing_the_report_hides_no_work_that_a_stopped_agent_left(world, services):
    await world.set_policy(ALONE)
    await claimed_task(world)
    await world.advance(hours=3)
    await world.lead.edit(await the_report(world), state="closed")
    await turn_of(world, "codex")
    await world.advance(hours=2)
    assert "It left 2 items" in (await post(world, "?"))[1]["text"]
    await world.advance(days=1)
    await world.restart()
    await world.let_messages_go()
    _, digest = services.got["lead"]
    assert "It left 2 items" in digest


async def test_a_lane_hears_at_once_and_at_night_of_ready_and_returned_work(team, services):
    await team.set_policy(AGENTS + "timezone: UTC")
    await team.advance(hours=13)
    task = await ready_task(team)
    await team.settle()
    assert len(services.got["codex"]) == 1
    for command in ("/claim", "/handoff released It needs a GPU."):
        await team.droid.comment(task, command)
        await team.settle()
    assert len(services.got["codex"]) == 2
    assert all(
        it.startswith(f"backend, it is your turn on {task} ") for it in services.got["codex"]
    )
