import asyncio
from datetime import timedelta
from types import SimpleNamespace

import pytest

from bot.github import Deferred, Priority
from bot.github.http.budget import Budget
from bot.github.http.pacing import Pacer
from tests.bot.github.http.scripted import ISSUES, START, page, refusal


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


async def test_a_backlog_of_one_kind_takes_turns_with_the_others():
    pacer, order = Pacer(0), []

    async def write(priority):
        async with pacer.turn(priority):
            order.append(priority.name[0])

    await asyncio.gather(*map(write, [Priority.WAKE] * 4 + [Priority.SIGNAL] * 2))
    assert "".join(order) == "WWSWSW"


def in_an_hour(budget, clock, priority):
    count = 0
    for minute in range(clock.minute, clock.minute + 8):
        clock.now = lambda minute=minute: START + timedelta(minutes=minute)
        count += spend_all(budget, priority)[0]
    clock.minute = minute + 1
    return count


SHARES = {
    Priority.COMMAND: (360, 50),
    Priority.CHECK: (335, 25),
    Priority.SIGNAL: (335, 25),
    Priority.WAKE: (330, 20),
    Priority.REPORT: (320, 10),
    Priority.OUTSIDER: (100, 10),
}


@pytest.mark.parametrize("greedy", SHARES)
def test_whichever_kind_takes_all_it_can_the_others_keep_their_share(greedy):
    clock = SimpleNamespace(minute=0)
    budget, (most, _) = Budget(clock, 500), SHARES[greedy]
    assert in_an_hour(budget, clock, greedy) == most
    rest = {kind: in_an_hour(budget, clock, kind) for kind in SHARES if kind != greedy}
    assert all(count >= SHARES[kind][1] for kind, count in rest.items())
    assert most + sum(rest.values()) == 450
    assert spend_all(budget, Priority.RETRACTION) is None


def test_what_an_earlier_process_created_counts_until_its_hour_is_over():
    budget = Budget(SimpleNamespace(now=lambda: START), 500)
    for minutes in [70] * 100 + [20] * 330:
        budget.recall(START - timedelta(minutes=minutes))
    assert spend_all(budget, Priority.WAKE) == (0, START + timedelta(minutes=40))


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
