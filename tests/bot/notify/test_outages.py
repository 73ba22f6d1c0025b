"""The operator hears, once, when the App cannot work."""

import asyncio
from datetime import timedelta
from types import SimpleNamespace

import pytest

from bot.engine.app import TICK
from bot.engine.process.alarm import operators_among
from bot.notify.phone import Phone
from contracts.signals.model import Batch, Incoming
from tests.bot.web.test_metrics import scrape

SPENT = {"fault": "primary_limit", "match": "POST /graphql", "retry_after": 1200}


async def heard(world, services):
    await world.until(lambda: services.got["lead"])
    await world.advance(seconds=30)
    await asyncio.sleep(2 * TICK)
    [message] = services.got["lead"]
    assert not services.got["codex"]
    assert (await scrape(world))["wakeline_outages",] == 1
    return message


async def is_over(world):
    await world.until(lambda: not world.engine.outages.current)
    return (await scrape(world))["wakeline_outages",] == 0


async def fail_for(world, minutes):
    await world.faults(outage="app")
    for step in (0, 0, minutes):
        await world.advance(minutes=step)
        await asyncio.sleep(2 * TICK)


async def test_a_long_outage_is_told_and_a_short_one_is_not(team, services):
    await fail_for(team, minutes=8)
    await team.recover()
    await team.advance(minutes=5)
    await asyncio.sleep(2 * TICK)
    assert not services.got["lead"]
    await fail_for(team, minutes=11)
    assert "Wakeline cannot work for acme" in await heard(team, services)
    await team.recover()
    assert await is_over(team)


async def test_a_spent_quota_is_told_at_once_if_it_will_last(team, services):
    await team.faults(next=[SPENT])
    await team.sweep()
    assert "rate limit" in await heard(team, services)
    await team.advance(minutes=21)
    assert await is_over(team)


async def test_a_suspension_is_told_and_signals_wait_for_its_end(team, services):
    await team.control("installations", account="acme", suspended=True)
    assert "suspended" in await heard(team, services)
    metrics = await scrape(team)
    assert metrics["wakeline_installations",] == 1
    assert ("wakeline_sweep_age_seconds",) not in metrics
    signal = Incoming(repo="acme/app", source="cron", id="1", title="Down")
    assert (await team.engine.receive_signals(Batch(signals=(signal,)))).outcome == "later"
    await team.control("installations", account="acme", suspended=False)
    assert await is_over(team)


async def test_a_start_that_github_does_not_answer_is_told(github, services, monkeypatch):
    monkeypatch.setattr("bot.engine.process.outages.LONG", timedelta(0))
    await github.faults(outage=True)
    starting = asyncio.create_task(github.start())
    await github.until(lambda: services.got["lead"])
    starting.cancel()
    await asyncio.wait([starting])
    github.engine = None
    [message] = services.got["lead"]
    assert "503" in message


@pytest.mark.parametrize(
    ("channels", "repliers", "operators", "expected"),
    [
        ("codex lead qa operator", "", ["Lead"], {"lead", "operator"}),
        ("codex qa operator", "", None, {"operator"}),
        ("codex qa lead", "", [], {"qa"}),
        ("codex lead", "lead", None, {"lead"}),
        ("codex", "", ["lead"], set()),
    ],
)
def test_whose_channels_hear(channels, repliers, operators, expected):
    """With `operators` None, no policy could be read."""
    named = {name: SimpleNamespace(actor=name) for name in channels.split()}
    policy = SimpleNamespace(operators=operators, actors=["codex"], lanes=[])
    policies = [] if operators is None else [policy]
    assert operators_among(Phone(named, frozenset(repliers.split())), policies) == expected
