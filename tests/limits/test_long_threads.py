"""One more comment costs the same on a thread of any length, and hides nothing."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.reading.threads import Threads
from contracts.core.refs import ItemRef
from contracts.policy.model import Policy
from contracts.record import Subject
from contracts.snapshot import Snapshot, Timeline
from contracts.workflow.events import Commented
from handlers.fold.decide import MOST_TALK
from handlers.fold.inputs import covers_the_unseen
from tests.scenarios.claims.steps import ready_task

LONG = 220
SUBJECT = Subject(ref=ItemRef("acme/app", 1), created_at=datetime(2027, 1, 15, tzinfo=UTC))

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
    await world.faults(webhooks_lost=0 if delivered else 1)
    async with world.counting() as requests:
        await chatter(world, item, 1)
        await world.settle()
        if not delivered:
            await world.sweep()
    return len(requests)


@pytest.mark.parametrize("kind", ITEMS)
async def test_a_comment_costs_what_it_does_on_a_short_thread(team, kind):
    short = await ITEMS[kind](team)
    await team.settle()
    await cost_of_a_comment(team, short, delivered=True)  # A stranger's role is looked up once.
    await team.advance(minutes=20)
    usual = [await cost_of_a_comment(team, short, delivered) for delivered in (True, False)]
    await team.faults(webhooks_lost=0)
    item = await long_thread(team, kind)
    async with team.outage():
        await chatter(team, item, 30)
    await team.advance(minutes=20)
    assert await cost_of_a_comment(team, item, delivered=True) == usual[0] == 1
    # One request fetches all the cards of a page that are older than the events in view.
    assert await cost_of_a_comment(team, item, delivered=False) == usual[1] + (kind != "unenrolled")


async def test_chatter_buys_one_card_write_for_many_comments(team):
    task = await ready_task(team)
    entries = (await team.stored(task)).next_seq
    async with team.counting() as requests:
        for _ in range(MOST_TALK + 5):
            await chatter(team, task, 1)
            await team.settle()
    assert sum(request.operation == "Item" for request in requests) == MOST_TALK + 5
    assert sum(request.is_write for request in requests) == 1
    assert (await team.stored(task)).next_seq == entries


@pytest.mark.parametrize("kind", ITEMS)
async def test_a_command_among_much_talk_is_run(team, kind):
    item = await long_thread(team, kind)
    await team.faults(webhooks_lost=1)
    await chatter(team, item, 5)
    posted = await team.lead.comment(item, "/next qa")
    await chatter(team, item, 110)
    await team.faults(webhooks_lost=0)
    await chatter(team, item, 1)
    assert "next:qa" in await team.labels(item)
    assert await team.thumbs(item, posted) == 1


def test_the_next_read_goes_back_to_where_a_late_comment_belongs():
    threads, policy = Threads(), Policy()
    threads.complete(view(0, 200), policy)
    assert len(threads.complete(view(150, 250), policy).timeline.events) == 250
    threads.missed(SUBJECT.ref, announced_at=minute(120))
    assert not covers_the_unseen(threads.complete(view(150, 250), policy), policy)
    assert len(threads.complete(view(100, 250), policy).timeline.events) == 250


def test_a_gap_in_what_was_read_is_never_bridged():
    threads, policy = Threads(), Policy()
    threads.complete(view(0, 200), policy)
    assert not covers_the_unseen(threads.complete(view(200, 300), policy), policy)


def minute(number):
    return SUBJECT.created_at + timedelta(minutes=number)


def view(start, end):
    talk = (
        Commented(kind="commented", id=f"c{n}", at=minute(n), body="") for n in range(start, end)
    )
    timeline = Timeline(tuple(talk), starts_at=minute(start) if start else None)
    return Snapshot("id", SUBJECT, "", "", minute(end), timeline=timeline, installed_at=minute(0))
