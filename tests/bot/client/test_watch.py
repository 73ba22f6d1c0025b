"""The agenda follows GitHub, and costs nothing while nothing changes."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest
from gidgethub.sansio import RateLimit

from bot.client import quota
from bot.client.probe import ROWS
from bot.client.watch import Watch
from bot.github import GitHub, NotFound
from tests.bot.client.conftest import Desk
from tests.scenarios.claims.steps import ready_task
from tests.world import AGENTS

CODEX = "codex[bot]"


class Watching:
    def __init__(self, world, watch):
        self.world, self.watch, self.agendas = world, watch, []

    async def run(self):
        async for agenda in self.watch:
            self.agendas.append(agenda)

    async def until(self, condition):
        await self.world.until(lambda: self.task.done() or any(map(condition, self.agendas[-1:])))
        if self.task.done():
            self.task.result()

    async def shows(self, wanted):
        await self.until(lambda it: {i.summary.ref.number: i.status for i in it.items} == wanted)

    async def requests_until_idle(self):
        """Those from now until twelve in a row have been answered with 304."""
        log = self.world.sandbox.requests
        start = len(log)

        def mine():
            return [it for it in list(log)[start:] if it.who == CODEX and it.status]

        await self.world.until(lambda: [it.status for it in mine()[-12:]] == [304] * 12)
        return mine()


@asynccontextmanager
async def watching(world, repos=("acme/app",), **env):
    await world.settle()
    settings = Desk(world, CODEX, WAKELINE_POLL_INTERVAL="0.01", **env).settings
    async with GitHub(settings, retry_wait=0.001, patience=0) as github:
        it = Watching(world, Watch.of_repos(github, settings, "codex", repos))
        it.task = asyncio.create_task(it.run())
        try:
            await it.until(bool)
            yield it
        finally:
            it.task.cancel()
            await asyncio.gather(it.task, return_exceptions=True)


async def test_a_task_is_seen_to_become_ready_to_be_taken_and_to_end(team):
    async with watching(team) as codex:
        task = await ready_task(team)
        await codex.shows({task.number: "claimable"})
        await team.droid.comment(task, "/claim")
        await codex.shows({})
        await team.lead.edit(task, state="closed")
        await codex.until(lambda it: it.index.in_repo("acme/app")[0].closed_at)


async def test_an_idle_watcher_spends_nothing_and_a_change_costs_one_item(team):
    tasks = [await ready_task(team) for _ in range(3)]
    async with watching(team) as codex:
        await codex.requests_until_idle()
        yielded = len(codex.agendas)
        assert sum(it.cost for it in await codex.requests_until_idle()) == 0
        assert len(codex.agendas) == yielded
        await team.stop()
        start = len(team.sandbox.requests)
        await team.lead.edit(tasks[0], title="Another title")
        await codex.until(lambda it: it.items[0].summary.title == "Another title")
        made = [it for it in list(team.sandbox.requests)[start:] if it.who == CODEX]
        assert sum(it.cost for it in made if it.route == "/graphql") == 1


async def test_a_command_that_changes_only_the_card_is_seen(team):
    task = await team.lead.open_issue()
    await team.lead.comment(task, "/next codex First this")
    async with watching(team) as codex:
        async with team.outage():
            await team.lead.comment(task, "/next codex Now that")
            await codex.requests_until_idle()
        await team.sweep()
        await codex.until(lambda it: it.work.items[0].action == "Now that")


async def test_a_deadline_fires_with_the_app_down_and_costs_no_request(team):
    task = await team.lead.open_issue(labels=["next:codex"])
    await team.codex.comment(task, "/park 30m")
    async with watching(team) as codex:
        await codex.shows({task.number: "waiting"})
        await team.stop()
        await codex.requests_until_idle()
        start = len(team.sandbox.requests)
        await team.control("clock", advance=31 * 60)
        await codex.shows({task.number: "due"})
        assert sum(it.cost for it in list(team.sandbox.requests)[start:]) == 0


async def test_a_new_policy_is_followed(team):
    task = await ready_task(team)
    async with watching(team) as codex:
        await codex.shows({task.number: "claimable"})
        await team.stop()
        await team.set_policy(AGENTS.replace("[backend], max", "[docs], max"))
        await codex.shows({})


async def test_a_task_that_the_lists_show_late_is_found(team):
    await team.stop()
    async with watching(team) as codex:
        await team.faults(list_lag=60)
        task = await ready_task(team)
        await codex.requests_until_idle()
        await team.control("clock", advance=61)
        await codex.shows({task.number: "claimable"})


async def test_more_changes_than_a_probe_shows_lose_none(team):
    await team.stop()
    async with watching(team) as codex:
        await team.faults(list_lag=60)
        task = await ready_task(team)
        await team.control("issues", repo="acme/app", count=ROWS + 1)
        await team.control("clock", advance=61)
        await codex.shows({task.number: "claimable"})


@pytest.mark.parametrize("match", ["", "/graphql"])
async def test_an_outage_is_told_and_what_it_hid_is_found(team, match):
    async with watching(team) as codex:
        await team.faults(next=[{"fault": "status", "who": CODEX, "match": match, "count": 9999}])
        task = await ready_task(team)
        await codex.until(lambda it: it.is_stale)
        await team.recover()
        await team.advance(minutes=3)
        await codex.shows({task.number: "claimable"})
        await codex.until(lambda it: not it.unreachable)


async def test_a_repository_that_is_not_there_is_an_error(team):
    with pytest.raises(NotFound):
        async with watching(team, ["acme/nothing"]):
            pass


NOW = datetime(2027, 1, 4, tzinfo=UTC)


def limit(remaining, to_reset):
    reset = (NOW + timedelta(seconds=to_reset)).timestamp()
    return RateLimit(limit=5000, remaining=remaining, reset_epoch=reset)


@pytest.mark.parametrize(
    ("remaining", "to_reset", "seconds"),
    [(4600, 3600, 0), (4475, 3600, 36), (3300, 1800, 0), (1000, 1800, 120), (400, 1800, 1800)],
)
def test_a_watcher_rests_while_the_token_is_spent_too_fast(remaining, to_reset, seconds):
    assert quota.rest([limit(remaining, to_reset)], NOW) == pytest.approx(seconds)


@pytest.mark.parametrize(("watchers", "cost"), [(12, 2), (12, 6), (24, 2)])
def test_watchers_of_a_repository_that_never_rests_leave_a_third_of_the_limit(watchers, cost):
    remaining, wakes = 5000, [0.0] * watchers
    while (at := min(wakes)) < 3600:
        remaining -= cost
        wakes[wakes.index(at)] += max(5, quota.rest([limit(remaining, 3600 - at)], NOW))
    assert 5000 / 3 < remaining < 5000 / 2
