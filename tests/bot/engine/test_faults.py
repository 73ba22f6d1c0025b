"""GitHub misbehaves, and the end state is the same."""

import asyncio

import pytest

from bot.engine.controllers import item as item_controller

SETTLED = {"state:in-review", "next:lead", "wake:now"}


async def busy_issue(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:3d"])
    for command in ("/state in-review", "/park whenever", "/next lead"):
        await world.dev.comment(issue, command)
    return issue


async def assert_handled_once(world, issue):
    await world.let_messages_go()
    await world.recover()
    assert await world.labels(issue) == SETTLED
    assert len(await world.app_comments(issue, "card")) == 1
    assert len(await world.told(issue)) == 2
    ledger = (await world.stored(issue)).ledger
    assert [e.event.line.name for e in ledger if e.event.kind == "command"] == [
        "state",
        "park",
        "next",
    ]


@pytest.fixture
async def patient(github):
    """The App with its usual allowance for lists that lag."""
    github.env["WAKELINE_LIST_LAG"] = "5"
    await github.start()
    return github


@pytest.mark.parametrize("fault", ["webhooks_lost", "webhooks_doubled", "webhooks_reordered"])
async def test_webhooks_lost_doubled_or_reordered(world, fault):
    await world.faults(**{fault: 1})
    await assert_handled_once(world, await busy_issue(world))


@pytest.mark.parametrize("seed", range(4))
async def test_writes_that_take_effect_and_answer_502_while_lists_lag(patient, seed):
    await patient.faults(seed=seed, replies_lost=0.6, list_lag=4)
    issue = await busy_issue(patient)
    for _ in range(20):
        await patient.advance(seconds=2)
    await assert_handled_once(patient, issue)


async def test_a_comment_that_the_timeline_shows_late_needs_no_sweep(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:3d"])
    await world.faults(list_lag=3)
    await world.dev.comment(issue, "/next lead")
    assert "next:qa" in await world.labels(issue)
    await world.control("clock", advance=4)
    await world.dev.open_issue()
    await world.settle()
    assert "next:lead" in await world.labels(issue)


async def test_a_label_that_the_timeline_shows_late_is_not_taken_off(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:3d"])
    await world.faults(list_lag=4)
    await world.dev.label(issue, "next:lead")
    assert "next:lead" in await world.labels(issue)
    await world.advance(seconds=5)
    assert await world.labels(issue) == {"state:backlog", "next:lead", "wake:3d"}


@pytest.mark.parametrize("fault", ["primary_limit", "secondary_limit"])
@pytest.mark.parametrize("match", ["Item", "addComment", "addLabelsToLabelable"])
async def test_rate_limits_pause_and_lose_nothing(world, fault, match):
    await world.faults(next=[{"fault": fault, "match": match, "retry_after": 60}])
    issue = await busy_issue(world)
    await world.settle()
    async with world.counting() as while_limited:
        await world.sweep()
        await asyncio.sleep(0.15)
    assert while_limited == []
    await world.advance(hours=1)
    await assert_handled_once(world, issue)


async def test_a_failed_policy_read_is_never_no_policy(team):
    await team.stop()
    issue = await team.dev.open_issue()
    await team.codex.comment(issue, "/own the fix")
    await team.faults(next=[{"fault": "status", "status": 503, "match": "Repository", "count": 30}])
    await team.start()
    await team.recover()
    assert "next:codex" in await team.labels(issue)
    assert await team.said(issue) == []


async def test_a_token_that_expires_between_two_pages_is_renewed(github):
    await github.control("issues", repo="acme/app", count=120)
    last = await github.dev.open_issue(labels=["next:qa"])
    await github.faults(expire_tokens_after=6)
    assert await github.sweep_once() == []
    assert "state:backlog" in await github.labels(last)


async def test_a_page_that_times_out_is_halved(github):
    await github.control("issues", repo="acme/app", count=60)
    last = await github.dev.open_issue(labels=["next:qa"])
    await github.faults(next=[{"fault": "status", "status": 504, "match": "Page", "count": 2}])
    async with github.counting() as requests:
        assert await github.sweep_once("acme/app") == []
    assert "state:backlog" in await github.labels(last)
    assert [request.status for request in requests if request.operation == "Page"] == [
        504,
        504,
        200,
        200,
    ]


async def test_closing_items_while_paging_skips_none(github):
    github.env["WAKELINE_WRITES_PER_HOUR"] = "0"
    await github.faults(rate_limits=False)
    await github.control("issues", repo="acme/app", count=105, labels=["state:done"])
    await github.sweep_once()
    assert await github.lead.get_all("/repos/acme/app/issues") == []


async def test_one_bad_item_does_not_stop_a_sweep(github, monkeypatch):
    bad, good = [await github.dev.open_issue(labels=["next:qa"]) for _ in range(2)]
    evaluate = item_controller.evaluate

    async def failing(installation, repo, snapshot, locks):
        if snapshot.subject.ref.number == bad.number:
            raise ValueError("cannot be decided")
        return await evaluate(installation, repo, snapshot, locks)

    monkeypatch.setattr(item_controller, "evaluate", failing)
    monkeypatch.setattr("bot.engine.app.MOST_FAILURES", 1)
    [failure] = await github.sweep_once()
    assert str(failure) == "acme/app#1: cannot be decided"
    assert "state:backlog" in await github.labels(good)


async def test_a_second_writer_corrupts_nothing(world):
    async with world.outage():
        issue = await busy_issue(world)
        await asyncio.gather(world.sweep_once(), world.sweep_once())
    assert await world.labels(issue) == SETTLED
    assert len(await world.app_comments(issue, "card")) == 1
    assert await world.codes(issue) == set()


async def test_a_locked_issue_is_reported_and_catches_up_when_unlocked(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:1h"])
    await world.settle()
    await world.lead.send("PUT", f"{issue.path}/lock")
    await world.advance(hours=2)
    assert await world.codes(issue) == {"unwritable"}
    await world.lead.send("DELETE", f"{issue.path}/lock")
    assert await world.labels(issue) == {"state:backlog", "next:qa", "wake:now"}


async def test_a_jump_of_githubs_clock_brings_a_sweep_at_the_next_request(world):
    await world.faults(webhooks_lost=1)
    missed = await world.dev.open_issue(labels=["next:qa"])
    await world.faults(webhooks_lost=0)
    await world.control("clock", advance=900)
    await world.dev.open_issue("Anything at all")
    [installation] = world.engine.installations.values()
    await world.until(lambda: (missed.repo, missed.number) in installation.tracked)
    assert "`qa` is next" in await world.card(missed)
