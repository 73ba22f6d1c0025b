"""An item that the App cannot get through is a stall."""

import pytest

from bot.engine.controllers.item_writer import ItemWriter
from bot.reading.cache import Cache
from tests.scenarios.report.test_report import announcements, listed, stall, text

SECRET = "ghs_in_an_error"


def break_reading(monkeypatch):
    snapshot = Cache.snapshot

    def broken(self, repo, reading):
        if reading.item["title"] == "Cursed":
            raise KeyError(SECRET)
        return snapshot(self, repo, reading)

    monkeypatch.setattr(Cache, "snapshot", broken)


def break_writing(monkeypatch):
    async def broken(self):
        raise KeyError(SECRET)

    monkeypatch.setattr(ItemWriter, "commit", broken)


@pytest.mark.parametrize("fault", [break_reading, break_writing])
async def test_it_is_listed_until_a_pass_succeeds(world, monkeypatch, fault):
    with monkeypatch.context() as patch:
        fault(patch)
        issue = await world.dev.open_issue("Cursed", labels=["next:dev", "wake:9d"])
        await world.advance(minutes=1)
        for _ in range(2):
            body = await text(world)
            assert f"#{issue.number}" in body and "keeps failing" in body and "`unwritable`" in body
            assert SECRET not in body
            await world.restart()
            await world.advance(hours=2)
        assert len(await announcements(world)) == 1
    await world.advance(minutes=16)
    assert await world.reports() == []


async def test_githubs_errors_on_one_item_count_after_the_grace(world):
    issue = await world.dev.open_issue(labels=["next:dev", "wake:9d"])
    [card] = await world.app_comments(issue, "card")
    rule = {"fault": "status", "status": 422, "count": 1000, "match": f"comments/{card['id']}"}
    await world.faults(next=[rule, rule | {"match": "updateIssueComment"}])
    await world.dev.comment(issue, "/park 3d")
    await world.advance(minutes=10)
    assert await world.reports() == []
    await world.advance(minutes=10)
    assert await listed(world) == [issue.number]


async def test_a_request_that_github_refuses_is_a_stall_and_not_the_askers_turn(world):
    await stall(world)  # The report is open before opening issues fails.
    issue = await world.dev.open_issue()
    rule = {"fault": "status", "status": 422, "count": 1000, "match": "POST /issues"}
    await world.faults(next=[rule])
    await world.dev.comment(issue, "/ask lead Ship?")
    for _ in range(3):
        await world.advance(minutes=10)
    await world.dev.comment(issue, "Any news?")
    assert await world.told(issue) == [] and "wake:time" in await world.labels(issue)
    assert issue.number in await listed(world) and "keeps failing" in await text(world)
    await world.recover()
    await world.advance(minutes=16)
    assert "wake:blockers" in await world.labels(issue)
    assert issue.number not in await listed(world)


async def test_an_outage_of_all_writes_blames_no_item(world):
    await world.faults(next=[{"fault": "status", "status": 503, "count": 999, "writes_only": True}])
    await world.dev.open_issue(labels=["next:dev", "wake:9d"])
    for _ in range(2):
        await world.advance(minutes=20)
    await world.recover()
    assert await world.reports(state="all") == []


async def test_a_single_sweep_lists_it_too(world, monkeypatch):
    async with world.outage():
        issue = await world.dev.open_issue("Cursed")
        with monkeypatch.context() as patch:
            break_reading(patch)
            assert len(await world.sweep_once()) == 1
        assert f"#{issue.number}" in await text(world)
