import asyncio
import json

import pytest

from bot.client.poster import Poster
from tests.bot.cli.test_comment_commands import posted, run  # noqa: F401
from tests.world import AGENTS

BRIEF = "### Goal\nShip it\x1b[31m<!-- hidden -->\n### Acceptance\n- it runs"
NEXT = ("claim", "--next", "--repo", "acme/app")


@pytest.fixture
def codex(run):  # noqa: F811
    return lambda *args: run(*args, token="codex[bot]")


async def task(world, lane="backend", body=BRIEF, **more):
    item = await world.lead.open_issue(body=body, labels=["state:ready", f"next:{lane}"], **more)
    await world.settle()
    return item


async def test_it_takes_the_oldest_task_that_it_may_and_prints_the_brief(team, codex):
    await task(team, lane="qa")
    await task(team, body="No brief")
    oldest, _ = await task(team), await task(team)
    ran = await codex(*NEXT)
    assert (ran.code, ran.out.startswith(f"{oldest}: accepted. `codex` holds")) == (0, True)
    assert "\n> ### Goal\n> Ship it\n> ### Acceptance\n> - it runs\n" in ran.out


async def test_it_looks_in_every_repository_and_stops_at_its_limit(team, codex, monkeypatch):
    await team.set_policy(AGENTS, "acme/lib")
    monkeypatch.setenv("WAKELINE_REPOS", "acme/app,acme/lib")
    tasks = {str(await task(team, repo=repo)) for repo in ("acme/app", "acme/lib")}
    taken = [json.loads((await codex("claim", "--next", "--json")).out) for _ in tasks]
    assert {answer["item"] for answer in taken} == tasks
    assert taken[0]["brief"]["acceptance"] == "- it runs"
    third = await task(team)
    ran = await codex("claim", "--next", "--json")
    assert (ran.code, set(json.loads(ran.out)["held"]), await posted(team, third)) == (1, tasks, [])


async def test_when_it_loses_it_takes_the_next(team, codex, monkeypatch):
    first, second = await task(team), await task(team)
    give, loop = Poster.give, asyncio.get_running_loop()

    async def just_too_late(*args):
        monkeypatch.setattr(Poster, "give", give)
        asyncio.run_coroutine_threadsafe(team.droid.comment(first, "/claim"), loop).result()
        return await give(*args)

    monkeypatch.setattr(Poster, "give", just_too_late)
    assert (await codex(*NEXT)).out.startswith(f"{second}: accepted")
    assert await posted(team, first) == ["/claim"] * 2


async def test_a_retry_gets_the_same_task(team, codex):
    first, second = await task(team), await task(team)
    async with team.outage():
        assert [(await codex(*NEXT, "--timeout", "0")).code for _ in range(2)] == [3, 3]
    assert (await codex(*NEXT)).out.startswith(f"{first}: accepted (posted by an earlier run)")
    assert (await posted(team, first), await posted(team, second)) == (["/claim"], [])


async def test_a_refusal_of_the_claimant_ends_the_search(team, codex):
    _, second = await task(team), await task(team)
    ran = await codex(*NEXT, "--as", "droid")
    assert (ran.code, "does not list" in ran.out, await posted(team, second)) == (1, True, [])


async def test_a_named_task_prints_its_brief_too(team, codex):
    item = await task(team)
    assert "Ship it" in (await codex("claim", item)).out
    assert [(await codex(*args)).code for args in (["claim"], [*NEXT, item])] == [2, 2]
