"""One more comment costs the same on a thread of any length, and hides nothing."""

import pytest

from handlers.decide import MOST_TALK
from tests.scenarios.tasks import ready_task

LONG = 320

ITEMS = {
    "task": ready_task,
    "unenrolled": lambda world: world.visitor.open_issue(),
    "pull": lambda world: world.dev.open_pull(),
}


async def chatter(world, item, count):
    for number in range(count):
        await world.visitor.comment(item, f"+{number}")


async def long_thread(world, kind):
    item = await ITEMS[kind](world)
    async with world.outage():
        await chatter(world, item, LONG)
    await world.advance(minutes=20)
    return item


async def cost_of_a_comment(world, item, delivered):
    await world.faults(drop_webhooks=0 if delivered else 1)
    async with world.counting() as requests:
        await chatter(world, item, 1)
        await world.settle()
        if not delivered:
            await world.sweep()
    return len(requests)


@pytest.mark.parametrize("kind", ITEMS)
async def test_a_comment_costs_what_it_does_on_a_short_thread(team, kind):
    short = await ITEMS[kind](team)
    await team.advance(minutes=20)
    usual = [await cost_of_a_comment(team, short, delivered) for delivered in (True, False)]
    await team.faults(drop_webhooks=0)
    item = await long_thread(team, kind)
    async with team.outage():
        await chatter(team, item, 30)
    await team.advance(minutes=20)
    assert [await cost_of_a_comment(team, item, sent) for sent in (True, False)] == usual


async def test_chatter_buys_one_card_write_for_many_comments(team):
    task = await ready_task(team)
    entries = (await team.stored(task)).next_seq
    async with team.counting() as requests:
        for _ in range(MOST_TALK + 5):
            await chatter(team, task, 1)
            await team.settle()
    assert len(requests) == MOST_TALK + 5 + 1
    assert (await team.stored(task)).next_seq == entries


@pytest.mark.parametrize("kind", ITEMS)
async def test_a_command_among_much_talk_is_run(team, kind):
    item = await long_thread(team, kind)
    await team.faults(drop_webhooks=1)
    await chatter(team, item, 5)
    posted = await team.lead.comment(item, "/next qa")
    await chatter(team, item, 110)
    await team.faults(drop_webhooks=0)
    await chatter(team, item, 1)
    assert "next:qa" in await team.labels(item)
    assert await team.thumbs(item, posted) == 1


async def test_a_command_that_is_listed_late_is_not_buried_by_talk(team):
    item = await long_thread(team, "unenrolled")
    await team.faults(list_lag=20)
    await team.lead.comment(item, "/next qa")
    await team.faults(list_lag=0)
    await chatter(team, item, 110)
    await team.settle()
    for _ in range(5):
        await team.advance(seconds=10)
    assert "next:qa" in await team.labels(item)
