"""`open-work watch`."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from contracts.openwork.model import OpenItem, OpenWork, Unreachable
from handlers.openwork.news import News
from tests.scenarios.claims.steps import ready_task

AT = datetime(2027, 1, 4, tzinfo=UTC)
WATCH = ("watch", "--once", "--as", "codex")


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setenv("WAKELINE_POLL_INTERVAL", "0.02")


async def test_it_blocks_until_there_is_work_and_gives_the_item_as_the_list_does(team, program):
    watching = asyncio.create_task(program(*WATCH, "--json"))
    await team.until(lambda: sum(it.status == 304 for it in team.sandbox.requests) > 6)
    assert not watching.done()
    await ready_task(team)
    ran = await watching
    [listed] = json.loads((await program("--as", "codex", "--json")).out)["items"]
    told = json.loads(ran.out)
    assert (ran.code, told["new"], told.keys()) == (0, True, listed.keys())
    assert (told["item"], told["command"]) == (listed["item"], listed["command"])


async def test_the_command_gets_each_item_on_stdin_and_never_in_its_line(team, program):
    tasks = [await ready_task(team, title="$(touch hacked)\u2028`x`") for _ in range(2)]
    ran = await program(*WATCH, "--exec", 'cat >> got; echo "$WAKELINE_ITEM" >> names; exit 7')
    got = [json.loads(line)["item"] for line in Path("got").read_text().splitlines()]
    assert got == Path("names").read_text().split() == list(map(str, tasks))
    assert [line.split()[:2] for line in ran.out.splitlines()] == [["CLAIMABLE", n] for n in got]
    assert (ran.code, ran.err.count("ended with 7"), Path("hacked").exists()) == (1, 2, False)


async def test_an_item_that_was_taken_while_the_command_ran_is_passed_over(team, program):
    first, second = await ready_task(team), await ready_task(team)
    waits = "echo $WAKELINE_ITEM >> names; until [ -e go ]; do sleep 0.02; done"
    watching = asyncio.create_task(program(*WATCH, "--exec", waits))
    await team.until(Path("names").exists)
    await team.droid.comment(second, "/claim")
    await team.settle()
    Path("go").touch()
    assert ((await watching).code, Path("names").read_text().split()) == (0, [str(first)])


@pytest.mark.parametrize(
    ("steps", "told"),
    [
        ("waiting due due overdue", [1]),
        ("claimable gone claimable", [0, 2]),
        ("due waiting due", [0, 2]),
        ("due later", [0, 1]),
        ("due unreachable due", [0]),
        ("no-disposition", []),
    ],
)
def test_each_turn_is_told_once(steps, told):
    news, found = News(), []
    for step, word in enumerate(steps.split()):
        work = OpenWork(actor="codex", at=AT)
        if word == "unreachable":
            work = work.evolve(unreachable=(Unreachable(source="acme/app", why="Down."),))
        elif word != "gone":
            status, since = ("due", AT + timedelta(1)) if word == "later" else (word, AT)
            named = {"item": "acme/app#1", "title": "", "url": "", "reasons": ("turn",)}
            work = work.evolve(items=(OpenItem(**named, status=status, since=since),))
        for item in news.untold(work):
            news.told(item)
            found.append(step)
    assert found == told
