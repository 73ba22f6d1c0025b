"""The four dispositions, on the App's items and on trackers."""

import asyncio
import json
from contextlib import nullcontext

import pytest

from bot.demo.people import Item
from bot.openwork.arguments import split_items
from bot.openwork.state import Scope
from contracts.core.base import InputError
from contracts.openwork.model import Tracked
from handlers.openwork.trackers import tracker_of
from tests.bot.client.conftest import Desk
from tests.world import ROOT


async def turn(world, owner="dev"):
    return await world.lead.open_issue(labels=[f"next:{owner}", "wake:now"])


async def issues(world):
    await world.settle()
    found = await world.lead.get_all("/repos/acme/app/issues?state=all&direction=asc")
    return [issue for issue in found if "wakeline:tracker" in (issue["body"] or "")]


async def make_home(world, *, private):
    await world.lead.send("PATCH", "/repos/acme/app", private=private)


def outcomes(results):
    return [result["outcome"] for result in results]


async def test_a_batch_gives_all_four(team, tmp_path):
    a, b, c, d = [await turn(team) for _ in range(4)]
    lines = f"\ufeffown {a} 3 tests, and don't stop\r\n\nPark {b} 15 Jan\n"
    lines += f"close {c} done In #1\nnot-mine {d} UI"
    ran = await Desk(team, "dev").run("batch", "--json", cwd=tmp_path, stdin=lines)
    assert (ran.code, outcomes(json.loads(ran.out)["items"])) == (0, ["accepted"] * 4)
    assert (await team.record(a)).action == "3 tests, and don't stop"
    assert (await team.record(c)).state == "done"
    assert await Desk(team, "dev").statuses() == {str(a): "waiting", str(b): "waiting"}


async def test_what_the_app_would_refuse_is_never_posted(team):
    desk, a, b, closed = Desk(team, "dev"), await turn(team), await turn(team), await turn(team)
    await team.lead.edit(closed, state="closed")
    await team.settle()
    team.sandbox.requests.clear()
    for words, why in [
        (("park", a), "Say when"),
        (("park", a, "2020-01-01"), "has passed"),
        (("park", a, "until", closed), "already closed"),
        (("own", a), "Say what"),
        (("close", a), "Say why"),
        (("not-mine", a), "Say why"),
        (("own", "acme/app#99", "x"), "There is no"),
        (("own", "ENG-1", "x"), "home"),
    ]:
        [result] = await desk.give(*words)
        assert result["outcome"] == "refused"
        assert why in result["reason"]
    assert outcomes(await desk.give("park", a, closed, "2d")) == ["not-posted", "refused"]
    assert "no authority" in (await Desk(team, "visitor").give("park", a, "2d"))[0]["reason"]
    assert not any(request.is_write for request in team.sandbox.requests)
    assert outcomes(await desk.give("park", a, b, "2d")) == ["accepted"] * 2


async def test_a_tracker_holds_the_disposition_and_closes_with_its_source(home):
    desk, pull = Desk(home, "codex[bot]"), await home.codex.open_pull("Fix it", repo="far/away")
    assert outcomes(await desk.give("park", pull, "2h")) == ["accepted"]
    assert await desk.statuses() == {str(pull): "waiting"}
    await home.advance(minutes=150)
    assert await desk.statuses() == {str(pull): "due"}
    await desk.give("own", pull, "Rebase")
    [tracker] = await issues(home)
    assert tracker["title"] == f"{pull}: Fix it"
    assert (await desk.items())[str(pull)].action == "Rebase"
    assert await home.lead.get_all(f"{pull.path}/comments") == []
    await home.codex.edit(pull, state="closed")
    assert await asyncio.gather(desk.items(), desk.items()) == [{}, {}]
    tracker = Item("acme/app", tracker["number"])
    assert (await home.issue(tracker))["state"] == "closed"
    assert await home.said(tracker) == []
    assert await home.codes(tracker) == set()


async def test_looking_only_at_an_outside_repository_still_finds_home(home):
    desk, pull = Desk(home, "dev"), await home.dev.open_pull(repo="far/away")
    await turn(home)
    desk.scope = Scope(None, ("far/away",))
    assert outcomes(await desk.give("park", pull, "2d")) == ["accepted"]
    assert await desk.statuses() == {str(pull): "waiting"}


async def test_an_outside_item_that_was_given_up_stays_off_the_list(home):
    a, b = [await home.dev.open_pull(repo="far/away") for _ in range(2)]
    dev, lead = Desk(home, "dev", WAKELINE_REPOS="acme/app,far/away"), Desk(home, "lead")
    await dev.give("close", a, "Abandoned")
    await dev.give("not-mine", b, "For the lead")
    assert await dev.items() == await Desk(home, "dev").items() == {}
    assert await lead.statuses() == {str(b): "due"}
    assert outcomes(await lead.give("not-mine", b, "Nor mine")) == ["accepted"]
    assert await lead.items() == {}


@pytest.mark.parametrize("repos", ["acme/app", "acme/app,far/away"])
async def test_a_reviewers_disposition_does_not_hide_a_pull_request_from_its_author(home, repos):
    pull = await home.dev.open_pull(repo="far/away")
    await home.dev.send("POST", f"{pull.pull_path}/requested_reviewers", reviewers=["qa"])
    dev, qa = (Desk(home, name, WAKELINE_REPOS=repos) for name in ("dev", "qa"))
    await qa.give("park", pull, "2d")
    assert (await dev.items())[str(pull)].next == "qa"
    await qa.give("close", pull, "I will not review it")
    assert (await dev.statuses(), await qa.items()) == ({str(pull): "no-disposition"}, {})
    assert outcomes(await dev.give("park", pull, "3d")) == ["accepted"]
    assert ((await dev.items())[str(pull)].next, await qa.items()) == ("dev", {})
    assert [issue["state"] for issue in await issues(home)] == ["open"]


async def test_a_refused_disposition_opens_no_tracker(home):
    pull = await home.dev.open_pull(repo="far/away")
    for words in ([], ["yesterday"], ["2020-01-01"], ["blockers"]):
        assert outcomes(await Desk(home, "dev").give("park", pull, *words)) == ["refused"]
    assert await issues(home) == []


async def test_a_race_a_lagging_list_and_a_lost_reply_make_one_tracker(home):
    pull = await home.dev.open_pull(repo="far/away")
    lost = {"fault": "lost_reply", "who": "dev", "match": "POST /issues"}
    await home.faults(list_lag=0.3, next=[lost])
    desks = [Desk(home, "dev", WAKELINE_LIST_LAG="0.5") for _ in range(3)]
    await asyncio.gather(*(d.give("park", pull, f"{n + 1}d") for n, d in enumerate(desks)))
    await home.faults(list_lag=0)
    assert len(await issues(home)) == 1


async def test_of_two_machines_trackers_the_older_stays(home, monkeypatch):
    monkeypatch.setattr("filelock.AsyncFileLock", lambda _: nullcontext())
    pull = await home.dev.open_pull(repo="far/away")
    await home.faults(list_lag=1)
    results = await asyncio.gather(*(Desk(home, "dev").give("park", pull, d) for d in ("1d", "2d")))
    await home.faults(list_lag=0)
    assert [result["tracker"] for [result] in results] == ["acme/app#1"] * 2
    assert [issue["number"] for issue in await issues(home) if issue["state"] == "open"] == [1]


async def test_a_card_outranks_the_tracker_from_before_the_app(home):
    pull, desk = await home.dev.open_pull(repo="far/away"), Desk(home, "dev")
    await desk.give("park", pull, "2d")
    await home.serve_also("far")
    await home.control("installations", account="far", add=["far/away"])
    await home.dev.comment(pull, "/next dev")
    await home.sweep()
    assert await desk.statuses() == {str(pull): "due", "acme/app#1": "waiting"}


async def test_linear_issues_are_listed_tracked_and_closed(home, linear):
    await make_home(home, private=True)
    first, _ = linear.add("First"), linear.add("Second")
    linear.add("Done", state="completed")
    linear.add("Another's", mine=False)
    desk = Desk(home, "dev", **linear.env)
    assert await desk.statuses() == {"ENG-1": "no-disposition", "ENG-2": "no-disposition"}
    assert outcomes(await desk.give("own", "eng-1", "ENG-2", "Write it")) == ["accepted"] * 2
    assert "not found" in (await desk.give("own", "ENG-9", "x"))[0]["reason"]
    assert await desk.statuses() == {"ENG-1": "waiting", "ENG-2": "waiting"}
    first["state"]["type"] = "canceled"
    blind = await Desk(home, "dev", **linear.env | {"LINEAR_API_KEY": "wrong"}).work()
    assert len(blind.items) == 2
    assert [issue["state"] for issue in await issues(home)] == ["open", "open"]
    assert list(await desk.items()) == ["ENG-2"]
    assert [issue["state"] for issue in await issues(home)] == ["closed", "open"]


async def test_nothing_private_reaches_a_public_home(home, linear):
    await make_home(home, private=False)
    await home.control("repos", repo="secret/plans", installed=False, private=True)
    pull = await home.dev.open_pull("Secret merger", repo="secret/plans")
    linear.add("Secret layoffs")
    desk = Desk(home, "dev", **linear.env)
    for words in (("own", "Secret step"), ("park", "2d: secret note"), ("close", "done Secret")):
        assert (await desk.items())["ENG-1"].title == "Secret layoffs"
        results = await desk.give(words[0], pull, "ENG-1", words[1])
        assert outcomes(results) == ["accepted"] * 2
        assert "not posted" in results[0]["reason"]
    trackers = await issues(home)
    comments = [await home.lead.get_all(f"/repos/acme/app/issues/{n}/comments") for n in (1, 2)]
    public = json.dumps([trackers, comments]).lower()
    assert len(trackers) == 2
    assert "secret" not in public
    assert "eng-1" not in public


def test_a_tracker_of_the_first_format_is_read_if_it_has_the_label():
    body = (ROOT / "tests/formats/tracker-1.md").read_text()
    assert tracker_of(body, ["wakeline-tracker"]) == Tracked(version=1, system="linear", id="a1")
    assert tracker_of(body, []) is None


def test_items_end_where_the_text_begins():
    words = ["a/b#1", "https://github.com/a/b/pull/2", "ENG-3", "utf-8", "a/b#4"]
    assert split_items("own", words) == ([("a/b", 1), ("a/b", 2), "ENG-3"], words[3:])
    with pytest.raises(InputError, match="3 may be an item"):
        split_items("own", ["1", "3", "retries"], ["a/b"])
    with pytest.raises(InputError, match="until a/b#2"):
        split_items("park", ["a/b#1", "a/b#2"])


@pytest.mark.parametrize(
    ("verb", "words", "numbers"),
    [
        ("park", ["a/b#1", "15", "Jan"], [1]),
        ("park", ["1", "2", "3", "days"], [1, 2]),
        ("park", ["1", "2", "3d"], [1, 2]),
        ("park", ["1", "2", "friday", "14:00"], [1, 2]),
        ("park", ["1", "2", "2027-01-15"], [1, 2]),
        ("park", ["1", "2", "reply"], [1, 2]),
        ("close", ["1", "2", "Not needed"], [1, 2]),
    ],
)
def test_a_bare_number_is_read_the_only_way_that_it_can_be(verb, words, numbers):
    assert split_items(verb, words, ["A/b"]) == (
        [("a/b", n) for n in numbers],
        words[len(numbers) :],
    )
