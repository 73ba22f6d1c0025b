import asyncio
from datetime import timedelta
from types import SimpleNamespace

import pytest

from bot.github import Deferred, Priority
from bot.github.pacing import Budget, Pacer
from tests.github.scripted import ISSUES, START, page, refusal


def post(gateway, priority=Priority.COMMAND, creates=True):
    data = {"title": priority.name}
    return gateway.write("POST", ISSUES, data, priority=priority, creates=creates, repo="acme/app")


def spend_all(budget, priority):
    for count in range(1000):
        try:
            budget.spend(priority)
        except Deferred as deferred:
            return count, deferred.until
    return None


async def test_waiting_writes_go_most_urgent_first(server, gateway):
    order = []

    async def note():
        order.append(asyncio.current_task().get_name())

    gateway.before_write = note
    arrivals = [Priority.REPORT, Priority.BOARD, Priority.WAKE, Priority.CHECK, Priority.COMMAND]
    await asyncio.gather(*(asyncio.create_task(post(gateway, p), name=p.name) for p in arrivals))
    assert order == ["REPORT", "CHECK", "COMMAND", "WAKE", "BOARD"]


async def test_a_write_keeps_its_distance_while_reads_go_on(server, connect):
    gateway = (await connect(WAKELINE_WRITE_INTERVAL=3600)).as_person()
    await post(gateway)
    second = asyncio.create_task(post(gateway))
    for _ in range(3):
        await gateway.get("/meta")
    assert [seen.method for seen in server.seen] == ["POST", "GET", "GET", "GET"]
    second.cancel()


@pytest.mark.parametrize("steps_before_cancel", range(5))
async def test_a_cancelled_waiter_never_keeps_the_turn(steps_before_cancel):
    pacer = Pacer(0)

    async def write():
        async with pacer.turn(Priority.COMMAND):
            return "sent"

    await write()
    cancelled, last = asyncio.create_task(write()), asyncio.create_task(write())
    for _ in range(steps_before_cancel):
        await asyncio.sleep(0)
    cancelled.cancel()
    assert await asyncio.wait_for(last, 5) == "sent"


async def test_the_check_before_a_write_stops_a_retry_too(server, gateway):
    async def hold_lease():
        if server.seen:
            raise PermissionError

    gateway.before_write = hold_lease
    server.will(page(502))
    with pytest.raises(PermissionError):
        await gateway.write("PATCH", ISSUES, {}, repo="acme/app")
    await gateway.get("/meta")
    gateway.before_write = None
    await post(gateway)
    assert [seen.method for seen in server.seen] == ["PATCH", "GET", "POST"]


def test_each_priority_leaves_some_of_the_minute_to_the_more_urgent():
    budget = Budget(SimpleNamespace(now=lambda: START), 500)
    spent = [spend_all(budget, priority) for priority in reversed(Priority)]
    assert spent == [(count, START + timedelta(minutes=1)) for count in (40, 8, 8, 8, 8, 8)]


def test_the_hour_s_last_requests_are_kept_for_checks():
    clock = SimpleNamespace()
    budget, commands = Budget(clock, 500), 0
    for minute in range(10):
        clock.now = lambda minute=minute: START + timedelta(minutes=minute)
        commands += spend_all(budget, Priority.COMMAND)[0]
    assert commands == 450
    assert spend_all(budget, Priority.CHECK) == (50, START + timedelta(hours=1))


def test_zero_lifts_the_limits():
    assert spend_all(Budget(SimpleNamespace(now=lambda: START), 0), Priority.BOARD) is None


async def test_a_spent_budget_defers_only_creates_and_only_until_the_hour_is_over(server, connect):
    gateway = (await connect(WAKELINE_WRITES_PER_HOUR=1)).as_person()
    await gateway.get("/meta")
    server.will(refusal(429, retry_after=0))  # A try that GitHub turns away costs nothing.
    await post(gateway)
    with pytest.raises(Deferred, match="after 2031-03-04 13:00"):
        await post(gateway)
    server.advance(minutes=61)
    await post(gateway, creates=False)
    await post(gateway)
    assert len(server.seen) == 5


async def test_a_process_s_first_write_is_counted_by_github_s_clock(server, connect):
    gateway = (await connect(WAKELINE_WRITES_PER_HOUR=1)).as_installation(1)
    await post(gateway)
    with pytest.raises(Deferred):
        await post(gateway)
