import asyncio
from datetime import UTC, datetime, timedelta

from bot.github import OverBudget, Priority
from bot.workqueue.queue import LONGEST_REST, WORKERS, Later, WorkQueue

START = datetime(2027, 1, 1, tzinfo=UTC)


class Bench:
    def __init__(self):
        self.now, self.ran, self.error = START, [], None
        self.go = asyncio.Event()
        self.go.set()
        self.queue = WorkQueue(self.run, lambda: self.now)

    async def run(self, key):
        self.ran.append(key)
        await self.go.wait()
        if self.error:
            raise self.error

    async def pass_time(self, seconds):
        self.now += timedelta(seconds=seconds)
        self.queue.release_due()
        await self.queue.idle()


async def test_a_key_added_mid_run_runs_once_more_and_never_beside_itself():
    bench = Bench()
    bench.go.clear()
    for _ in range(5):
        bench.queue.add("a", Priority.WAKE)
        await asyncio.sleep(0)
    assert bench.ran == ["a"]
    bench.go.set()
    await bench.queue.idle()
    assert bench.ran == ["a", "a"]


async def test_a_backlog_of_one_kind_holds_up_no_other_kind_nor_its_own_key_made_urgent():
    bench = Bench()
    bench.go.clear()
    for key in range(100):
        bench.queue.add(key, Priority.WAKE)
    bench.queue.add("report", Priority.REPORT)
    bench.queue.add(99, Priority.COMMAND)
    await asyncio.sleep(0)
    assert bench.ran[WORKERS:] == ["report", 99]
    bench.go.set()
    await bench.queue.idle()
    assert len(bench.ran) == 101


async def test_a_key_with_no_budget_runs_again_only_when_there_is_room_or_it_is_urgent():
    room, ran = [0], []

    def admit(priority, ahead=0):
        if room[0] <= ahead:
            raise OverBudget(priority, START)

    async def run(key):
        ran.append(key)
        admit(Priority.WAKE)
        room[0] -= 1

    queue = WorkQueue(run, lambda: START, admit)
    for key in [*range(50), *range(50)]:
        queue.add(key, Priority.WAKE)
        await queue.idle()
    room[0] = 20
    queue.release_due()
    await queue.idle()
    queue.add(49, Priority.COMMAND)
    await queue.idle()
    assert (ran[50:], len(queue.setbacks)) == ([*range(20), 49], 30)


async def test_a_failing_key_backs_off_until_it_succeeds():
    bench = Bench()
    bench.error = ValueError()
    bench.queue.add("a", Priority.WAKE)
    await bench.queue.idle()
    runs = []
    for _ in range(7):
        await bench.pass_time(1)
        runs.append(len(bench.ran))
    assert runs == [2, 2, 3, 3, 3, 3, 4]
    bench.error = None
    await bench.pass_time(8)
    assert bench.queue.setbacks == {}


async def test_a_key_that_is_put_off_returns_at_its_time_and_is_no_failure():
    bench = Bench()
    bench.error = Later("lag", START + timedelta(seconds=30))
    bench.queue.add("a", Priority.WAKE)
    await bench.queue.idle()
    await bench.pass_time(29)
    assert (len(bench.ran), bench.queue.setbacks["a"].failures) == (1, 0)
    await bench.pass_time(1)
    assert len(bench.ran) == 2


async def test_closing_cancels_what_does_not_finish_in_time():
    bench = Bench()
    bench.go.clear()
    bench.queue.add("a", Priority.WAKE)
    await bench.queue.close(patience=0)
    bench.queue.add("b", Priority.WAKE)
    assert (bench.ran, bench.queue.busy) == (["a"], False)


async def test_in_a_flood_workers_rest_and_then_lose_nothing(monkeypatch):
    rests = []

    async def rest(seconds):
        rests.append(seconds)

    async def flood(key):
        for number in range(500) if key == "first" else ():
            queue.add(number % 3, Priority.COMMAND)
        await bench.run(key)

    monkeypatch.setattr(asyncio, "sleep", rest)
    bench = Bench()
    queue = WorkQueue(flood, lambda: START)
    queue.add("first", Priority.COMMAND)
    await queue.idle()
    assert (rests, set(bench.ran)) == ([LONGEST_REST], {"first", 0, 1, 2})


async def test_a_parked_key_that_runs_often_keeps_one_alarm_and_still_wakes():
    bench = Bench()
    for _ in range(100):
        bench.queue.add("a", Priority.COMMAND)
        await bench.queue.idle()
        bench.queue.add_at("a", Priority.WAKE, START + timedelta(days=30))
    assert len(bench.queue._timers._alarms) <= 2
    await bench.pass_time(30 * 86400)
    assert len(bench.ran) == 101
