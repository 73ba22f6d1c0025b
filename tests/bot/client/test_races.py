"""Pickers that start together settle the race before they comment."""

import asyncio

import pytest

from bot.client import bids, next_task
from bot.client.client import Client
from bot.client.connection import personal_cache
from bot.client.next_task import Picker
from bot.github import GitHub
from contracts.workflow.commands import CommandLine
from tests.bot.client.conftest import Desk
from tests.scenarios.claims.steps import ready_task
from tests.world import AGENTS

CODEX, DROID = "codex[bot]", "droid[bot]"


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(bids, "SPREAD", 0.01)
    monkeypatch.setattr(next_task, "LOOK_AGAIN", 0.05)


async def pick(world, token, session="one", **options):
    """The number of the task that it won."""
    settings, line = Desk(world, token).settings, CommandLine.of("claim", f"session={session}")
    async with GitHub(settings) as github:
        picker = Picker(Client(personal_cache(settings, github), None), line, 0)
        await picker.load(["acme/app"])
        found = await picker.claim(60, **options)
    assert not found or found[1].outcome == "accepted"
    return found and found[1].snapshot.subject.ref.number


async def tasks(world, count):
    made = [await ready_task(world) for _ in range(count)]
    await world.settle()
    return made


def comments(world):
    made = (it for it in world.sandbox.requests if it.who in (CODEX, DROID))
    return sum(it.method == "POST" and it.route.endswith("/comments") for it in made)


async def bid(person, task):
    await person.send("POST", f"{task.path}/reactions", content="eyes")


@pytest.mark.parametrize(
    ("tokens", "ready", "won"),
    [
        ([CODEX, CODEX, DROID], 4, [1, 2, 3]),
        ([CODEX, DROID, CODEX], 1, [1]),
        ([CODEX] * 3, 3, [1, 2]),
    ],
    ids=["the best tasks", "one task", "max_claims"],
)
async def test_each_task_gets_one_comment(team, tokens, ready, won):
    await tasks(team, ready)
    got = await asyncio.gather(*(pick(team, it, f"s{n}") for n, it in enumerate(tokens)))
    assert (sorted(filter(None, got)), comments(team)) == (won, len(won))


async def test_a_bidder_that_died_holds_a_task_back_only_briefly(team):
    [task] = await tasks(team, 1)
    await bid(team.codex, task)
    assert await pick(team, CODEX, wait=False) is None
    await team.advance(seconds=bids.LASTS.total_seconds())
    assert await pick(team, CODEX, wait=False) == task.number


async def test_a_claim_that_the_app_has_yet_to_answer_is_not_raced(team):
    [task] = await tasks(team, 1)
    await team.stop()
    await bid(team.droid, task)
    await team.droid.comment(task, "/claim")
    await team.advance(seconds=60)
    assert await pick(team, CODEX, wait=False) is None


async def test_a_released_task_can_be_taken_at_once(team):
    [task] = await tasks(team, 1)
    assert await pick(team, DROID) == task.number
    await team.droid.comment(task, "/handoff released It is too hard.")
    await team.settle()
    assert await pick(team, CODEX, wait=False) == task.number


async def test_an_outsiders_reaction_holds_nothing_back(world):
    await world.set_policy(AGENTS)
    [task] = await tasks(world, 1)
    await bid(world.visitor, task)
    assert await pick(world, CODEX, wait=False) == task.number
