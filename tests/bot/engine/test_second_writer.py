"""Two writers that share nothing but GitHub."""

import asyncio
from datetime import UTC, datetime, timedelta
from itertools import combinations

import pytest

from bot.config.settings import Settings
from bot.engine.app import Engine
from bot.engine.state.presence import REPLICA, SERVE, SWEEP, Presence, overlaps, yields_to
from bot.engine.state.second_writer import SecondWriter
from bot.github import GitHub
from contracts.ledger.card import FORMAT, Card
from contracts.ledger.stamp import Stamp

NOON = datetime(2026, 1, 5, 12, tzinfo=UTC)


def stamp(role, id, since=0, at=600):
    times = {"since": NOON + timedelta(seconds=since), "at": NOON + timedelta(seconds=at)}
    return Stamp(role=role, id=id, **times)


def test_of_any_two_exactly_one_yields():
    most_entitled_first = [
        stamp(REPLICA, "z", since=90),
        stamp(SERVE, "y", since=10),
        stamp(SERVE, "a", since=20),
        stamp(SERVE, "b", since=20),
        stamp(SWEEP, "c", since=0),
        stamp(SWEEP, "d", since=5),
    ]
    for stays, goes in combinations(most_entitled_first, 2):
        assert (yields_to(stays, goes), yields_to(goes, stays)) == (False, True)


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        (stamp(SERVE, "a"), stamp(SERVE, "b", since=-60, at=6), True),
        (stamp(SERVE, "a"), stamp(SERVE, "killed", since=-60, at=1), False),
        (stamp(SERVE, "a"), stamp(SERVE, "a"), False),
        (stamp(REPLICA, "a"), stamp(REPLICA, "former-holder"), False),
        (stamp(SWEEP, "a"), stamp(REPLICA, "b"), True),
    ],
)
def test_which_writes_show_a_second_writer(own, other, expected):
    assert overlaps(own, other) is expected


def test_a_process_that_finishes_its_work_does_not_stop_its_successor():
    now = NOON
    old = Presence(SERVE, lambda: now)
    now += timedelta(hours=1)
    old.leave()
    new = Presence(SERVE, lambda: now)
    now += timedelta(seconds=10)
    new.notice(old.stamped(Card(version=FORMAT)))
    new.require_precedence()


async def test_the_later_of_two_stands_down_and_the_earlier_works_on(world, caplog):
    await world.advance(minutes=1)
    settings = Settings.of(world.env)
    issue = await world.dev.open_issue()
    async with GitHub(settings) as github:
        later, started = Engine(settings, github), asyncio.Event()

        async def serve():
            async with later.running():
                started.set()
                await asyncio.sleep(30)

        serving = asyncio.create_task(serve())
        await started.wait()
        await later.settle()
        await world.advance(minutes=1)
        await world.faults(webhooks_lost=1)
        await world.dev.comment(issue, "/next dev")
        later.sweep_soon()
        await later.settle()
        await world.faults(webhooks_lost=0)
        await world.dev.comment(issue, "/next qa wake=1h")
        await world.settle()
        assert "a second writer has to stand down" in caplog.text
        later.sweep_soon()
        with pytest.raises(SecondWriter, match="`wakeline serve` started at"):
            await serving
    said = await world.said(issue)
    await world.advance(minutes=61)
    assert len(await world.told(issue)) == len(said) + 1


async def test_a_restart_is_no_second_writer(world):
    issue = await world.dev.open_issue()
    for owner in ("qa", "dev"):
        await world.advance(minutes=1)
        await world.dev.comment(issue, f"/next {owner}")
        assert f"next:{owner}" in await world.labels(issue)
        await world.restart()
