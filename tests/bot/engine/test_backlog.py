"""After an outage, one item may have thousands of commands waiting."""

import asyncio
from itertools import count

from bot.github import Deferred
from bot.github.http.budget import Budget
from handlers.fold import fold
from tests.replaying import cases_in, export
from tests.scenarios.claims.steps import claimed_task, ready_task

ROUND = "/claim\n/park 2h to think\n/handoff released out of time"


async def post_rounds(world, task, rounds, text=ROUND):
    """Each at another time, so that each claim asks a new question."""
    for _ in range(rounds):
        await world.codex.comment(task, text)
        await world.control("clock", advance=5)


async def test_a_backlog_is_folded_once_and_leaves_room_for_other_work(team, monkeypatch):
    task, steps, real_step = await ready_task(team), [], fold.step
    turns = 0

    def noting(record, event, *rest):
        steps.append((event.kind, turns))
        return real_step(record, event, *rest)

    async def other_work():
        nonlocal turns
        while True:
            turns += 1
            await asyncio.sleep(0)

    async with team.outage():
        await post_rounds(team, task, 10)
        monkeypatch.setattr(fold, "step", noting)
        busy = asyncio.create_task(other_work())
    card = await team.stored(task)
    busy.cancel()
    commands = [turn for kind, turn in steps if kind == "command"]
    assert card.record.work.handoff.claim.number == 10
    # The sweep looks first, and then the pass. Each tries a claim again once it has the fact.
    assert len(commands) <= 3 * 40
    assert len(set(commands)) >= 30


async def test_claims_over_the_limit_read_each_held_task_once(team):
    for _ in range(2):
        await claimed_task(team)
    task = await ready_task(team)
    await team.settle()
    await team.stop()
    await post_rounds(team, task, 12, "/claim")
    await team.faults(rate_limits=False)
    team.sandbox.requests.clear()
    await team.sweep_once()
    refusals = [entry for entry in (await team.stored(task)).ledger if "max_claims" in entry.reason]
    assert len(refusals) == 12
    assert sum(request.by_app for request in team.sandbox.requests) < 24


async def test_a_backlog_with_more_pages_than_may_be_written_at_once_gets_through(
    team, monkeypatch
):
    monkeypatch.setattr("handlers.views.card.MOST_CHARACTERS", 4000)
    monkeypatch.setattr("handlers.fold.decide.MOST_ENTRIES", 6)
    monkeypatch.setattr("bot.github.http.budget.CREATES_PER_MINUTE", 9)
    task = await ready_task(team)
    async with team.outage():
        await post_rounds(team, task, 10)
    for _ in range(5):
        await team.advance(seconds=61)
    [case] = cases_in(await export(team, number=task.number))
    assert sum(entry.event.kind == "command" for entry in case.entries) == 30
    assert case.item.doubts == ()


async def test_a_long_ledger_is_rebuilt_though_its_pages_meet_the_limit(team, monkeypatch):
    monkeypatch.setattr("handlers.views.card.MOST_CHARACTERS", 4000)
    monkeypatch.setattr("bot.engine.controllers.item_writer.MANY_PAGES", 3)
    task, writes, spend = await ready_task(team), count(1), Budget.spend
    await post_rounds(team, task, 10)
    [card] = await team.app_comments(task, "card")

    def three_at_a_time(budget, priority):
        if next(writes) % 4 == 0:
            raise Deferred("The budget is spent", budget._clock.now())
        return spend(budget, priority)

    async with team.outage():
        await team.lead.send("DELETE", f"/repos/{task.repo}/issues/comments/{card['id']}")
        monkeypatch.setattr(Budget, "spend", three_at_a_time)
    former, rebuilt = cases_in(await export(team, number=task.number))
    assert rebuilt.item.record.work.handoff.claim.number == 10
    assert (former.entries[0].seq, rebuilt.item.doubts) == (1, ())
