"""`wakeline backtest` on repositories that the App never saw. The right values are worked out."""

import json
import re
from collections import Counter
from datetime import timedelta

import pytest

from bot.history import reader
from tests.scenarios.escalation.test_stopped_agents import announcements
from tests.scenarios.review.moves import dismiss, mutate_pull, open_fork_pull
from tests.timers import moments_until, time_on

DAY = 86_400


@pytest.fixture(autouse=True)
async def no_ruleset(github):
    for repo in ("acme/app", "acme/lib"):
        await github.control("ruleset", repo=repo, rules=[])


def number(row):
    return int(row["item"].partition("#")[2])


def stalls(found):
    return {
        (
            number(s),
            s["code"],
            s["owner"],
            round(s["sooner_seconds"] / DAY),
            bool(s["next_action_at"]),
        )
        for s in found["stalls"]
    }


def approvals(found):
    return {number(merge): merge["approval"] for merge in found["merges"]}


async def ask(world, pull, reviewer="qa"):
    await world.dev.send("POST", f"{pull.pull_path}/requested_reviewers", reviewers=[reviewer])


async def three_weeks(world, repo="acme/app"):
    """Four pull requests opened on day 0: slow, forgotten, a draft, and one pushed too late."""
    slow, forgotten, pushed = [
        await world.dev.open_pull(title, repo=repo)
        for title in ("Retry uploads", "Drop [bold]Python 3.9\x1b[2J", "Cache the index " * 4)
    ]
    draft = await world.dev.open_pull("New parser", repo=repo, draft=True)
    await world.advance(minutes=5)
    await ask(world, slow)
    await world.qa.review(pushed)
    await world.advance(minutes=5)
    await world.dev.push(pushed)
    await world.advance(minutes=5)
    await world.lead.merge(pushed)
    await world.advance(days=3)
    await world.qa.review(slow)
    await world.droid.comment(forgotten, "Coverage fell by 0.1%.")
    await mutate_pull(world, world.dev, draft, "markPullRequestReadyForReview")
    await world.advance(hours=2)
    await world.qa.review(draft)
    await world.advance(minutes=5)
    await world.lead.merge(draft)
    await world.advance(days=3)
    await world.lead.merge(slow)
    await world.advance(days=14)
    return slow, forgotten, pushed, draft


async def test_it_finds_stalls_merges_and_notices_and_writes_nothing(github, run, data):
    slow, forgotten, pushed, draft = (pull.number for pull in await three_weeks(github))
    github.sandbox.requests.clear()
    found = await data("backtest")
    assert stalls(found) == {
        (slow, "unreviewed", "operator", 1, True),
        (slow, "unmerged", "operator", 2, True),
        (forgotten, "unreviewed", "operator", 19, False),
    }
    assert approvals(found) == {slow: "approved", draft: "approved", pushed: "stale"}
    notices = found["notices"]
    assert (notices["by_owner"], notices["cards"]) == ({"operator": 2, "qa": 1}, 4)
    assert len(github.sandbox.requests) == 5
    assert not any(request.is_write for request in github.sandbox.requests)

    shown = (await run("backtest", "acme/app")).out
    assert "It would have caught 3 stalls, on 2 items" in shown
    assert "2 reported a median of 1.5d sooner than anyone acted." in shown
    assert "The check would have held 1 of 3 merges" in shown
    assert f"It would have sent {3 + notices['announcements']} notices" in shown
    assert "Drop [bold]Python 3.9 " in shown
    assert max(map(len, shown.splitlines())) <= 80


async def test_with_no_since_it_goes_through_the_whole_history(github, data):
    _, forgotten, pushed, _ = await three_weeks(github)
    await github.advance(days=400)
    found = await data("backtest")
    assert approvals(found)[pushed.number] == "stale"
    assert (forgotten.number, "unreviewed", "operator", 419, False) in stalls(found)
    first = await github.lead.send("GET", "/repos/acme/app/pulls/1")
    assert found["since"] == first["created_at"]
    assert (await data("backtest", "--since", "90d"))["merges"] == []


async def test_it_counts_the_notices_that_the_real_app_sends(github, data, monkeypatch):
    began = await time_on(github)
    await three_weeks(github)
    predicted = (await data("backtest"))["notices"]
    await github.control("installations", account="acme", remove=["acme/app"])
    await github.advance(
        seconds=(began + timedelta(weeks=3) - await time_on(github)).total_seconds()
    )
    await github.set_policy("gate: advisory", "acme/lib")
    await github.start()

    async def on_time(**length):
        async for _ in moments_until(github, await time_on(github) + timedelta(**length)):
            pass

    monkeypatch.setattr(github, "advance", on_time)
    pulls = await three_weeks(github, "acme/lib")
    turns = [text for pull in pulls for text in await github.said(pull)]
    lists = await announcements(github, "acme/lib")
    assert (len(turns), len(lists)) == (predicted["turns"], predicted["announcements"])
    assert Counter(re.findall(r"@(\w+)", " ".join(turns + lists))) == predicted["by_person"]
    assert turns and lists


async def test_issues_go_by_what_was_true_then_and_old_ones_are_only_counted(github, data):
    await github.visitor.open_issue("From before the period")
    await github.advance(days=40)
    late, answered = [await github.visitor.open_issue() for _ in range(2)]
    await github.dev.open_issue(assignees=["qa"])
    parked = await github.dev.open_issue(labels=["next:qa", "wake:2d"])
    await github.advance(hours=1)
    await github.qa.comment(answered, "/close is another bot's word")
    await github.advance(days=6)
    await github.lead.edit(late, assignees=["qa"])
    await github.lead.edit(parked, labels=[], state="closed")
    await github.advance(days=4)
    found = await data("backtest", "--since", "30d")
    assert stalls(found) == {
        (late.number, "no-owner", "operator", 5, True),
        (parked.number, "overdue", "qa", 3, True),
    }
    assert (found["issues"], found["unlabelled"], found["inherited"]) == (5, 2, 1)


async def test_each_merge_is_judged_by_the_approval_that_it_had(github, data):
    names = ("none", "rejected", "dismissed", "forced", "repointed", "again", "left", "after")
    pulls = {name: await github.dev.open_pull(name) for name in names}
    await github.control("accounts", login="gone")
    await github.advance(minutes=5)
    await github.qa.review(pulls["rejected"], "REQUEST_CHANGES", "No.")
    await github.person("gone").review(pulls["left"])
    given = {name: await github.qa.review(pulls[name]) for name in names[2:6]}
    await github.advance(minutes=5)
    await dismiss(github.lead, pulls["dismissed"], given["dismissed"])
    await github.dev.push(pulls["forced"], force=True)
    moved_to = await github.dev.push(pulls["repointed"])
    await github.control("repoint-review", review_id=given["repointed"]["id"], sha=moved_to)
    await github.dev.push(pulls["again"])
    await github.advance(minutes=5)
    await github.qa.review(pulls["again"])
    await github.advance(minutes=5)
    for pull in pulls.values():
        await github.lead.merge(pull)
    await github.advance(minutes=5)
    await github.qa.review(pulls["after"])
    for token in ("lead", "visitor"):
        found = await data("backtest", token=token)
        assert {merge["title"]: merge["approval"] for merge in found["merges"]} == {
            **{"none": "none", "dismissed": "none", "after": "none", "rejected": "rejected"},
            **{"forced": "stale", "repointed": "stale", "again": "approved", "left": "unknown"},
        }


@pytest.mark.parametrize("fate", ["dismissed", "moved by a force-push"])
async def test_an_approval_held_until_its_end_whatever_it_says_today(github, data, fate):
    pull = await github.dev.open_pull()
    await github.advance(minutes=5)
    review = await github.qa.review(pull)
    await github.advance(days=4)
    if fate == "dismissed":
        await dismiss(github.lead, pull, review)
    else:
        await github.dev.push(pull, force=True)
    assert stalls(await data("backtest")) == {(pull.number, "unmerged", "operator", 3, True)}


@pytest.mark.parametrize(("approves_last", "approval"), [(True, "unconfirmed"), (False, "stale")])
async def test_pushes_to_a_fork_are_estimated_and_it_says_so(github, data, approves_last, approval):
    pull, branch = await open_fork_pull(github)
    steps = [lambda: github.visitor.push(branch), lambda: github.qa.review(pull)]
    for step in steps if approves_last else reversed(steps):
        await github.advance(hours=1)
        await step()
    await github.advance(hours=1)
    await github.lead.merge(pull)
    found = await data("backtest")
    assert approvals(found) == {pull.number: approval}
    assert "estimated from commit dates on 1 of 1" in found["limits"][-1]


async def test_another_policy_gives_another_answer(github, data, tmp_path):
    pull = await github.dev.open_pull()
    await github.advance(days=14)
    (tmp_path / "p.yml").write_text("review: {reviewers: [qa]}\ndurations: {respond: 4d}\n")
    found = await data("backtest", "--policy", "p.yml")
    assert stalls(found) == {(pull.number, "unreviewed", "operator", 4, False)}


async def test_it_reads_by_the_page_and_follows_a_long_timeline(github, data):
    await github.control("issues", repo="acme/app", count=119)
    busy = await github.visitor.open_issue()
    for _ in range(101):
        await github.droid.comment(busy, "Beep.")
    await github.advance(days=3)
    await github.qa.comment(busy, "Sorry for the wait.")
    github.sandbox.requests.clear()
    found = await data("backtest")
    assert (busy.number, "no-owner", "operator", 2, True) in stalls(found)
    assert (found["issues"], len(github.sandbox.requests)) == (120, 3 + 3 + 1)


async def test_it_leaves_a_reserve_and_reports_on_what_it_read(github, run, monkeypatch):
    await github.control("issues", repo="acme/app", count=60)
    limits = github.sandbox.world.limits
    monkeypatch.setattr(limits, "_applies", lambda _: True)
    limits.quota(None, "graphql").used = 5000 - reader.RESERVE - 2
    ran = await run("backtest", "acme/app", "--json")
    found = json.loads(ran.out)
    assert (ran.code, found["issues"]) == (3, 50)
    assert "left for your other work" in found["stopped_early"]
    ran = await run("backtest", "acme/app")
    assert (ran.code, ran.out, "Try again in an hour" in ran.err) == (3, "", True)


async def test_a_close_that_left_no_event_is_still_a_close(github, data):
    issue = await github.visitor.open_issue()
    await github.lead.edit(issue, state="closed")
    github.sandbox.world.repos[0].items[issue.number].timeline.clear()
    await github.advance(days=5)
    assert stalls(await data("backtest")) == set()


async def test_an_empty_repository_and_a_bad_start(run):
    ran = await run("backtest", "acme/app")
    assert (ran.code, "no stalls" in ran.out, "Nothing was merged" in ran.out) == (0, True, True)
    ran = await run("backtest", "acme/app", "--since", "tomorrow")
    assert (ran.code, "not in the past" in ran.err) == (2, True)
