"""A week of twenty tasks, four agents and one person. The script knows when they are needed.

The person works from the script and never from a message, so no figure depends on the App
for what was needed, or for how long.
"""

import asyncio
import heapq
import itertools
import random
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tests.scenarios.claims.steps import BRIEF
from tests.scenarios.requests.steps import requests_in

ZONE = ZoneInfo("Europe/Berlin")
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
LANES = {"codex": "api", "droid": "api", "claude": "web", "amp": "docs"}
POLICY = f"operators: [lead]\npeople:\n  lead: {{timezone: {ZONE}}}\nactors:\n" + "".join(
    f'  {agent}: {{accounts: ["{agent}[bot]"], lanes: [{lane}], max_claims: 3}}\n'
    for agent, lane in LANES.items()
)
DELAYS = (2, 10, 20, 45, 90, 150, 240, 360)
"""Waking minutes until the person gets to a need."""

# The day and local hour at which it is opened, its agent, and what happens to it.
TASKS = [
    (0, 12, "codex", ""),
    (0, 12, "claude", "red"),
    (0, 14, "amp", "asks"),
    (0, 17, "droid", "pushes"),
    (0, 21, "claude", "rejected"),
    (1, 9, "droid", "dies"),
    (1, 10, "claude", "asks red"),
    (1, 15, "amp", "no-change"),
    (1, 21, "codex", "red pushes"),
    (2, 9, "codex", "rejected forgotten"),
    (2, 9, "claude", ""),
    (2, 13, "droid", "asks"),
    (2, 21, "claude", "asks pushes"),
    (3, 9, "amp", "dies"),
    (3, 11, "codex", "red"),
    (3, 16, "droid", "rejected"),
    (3, 21, "codex", "red forgotten"),
    (4, 9, "claude", "pushes rejected"),
    (4, 14, "amp", "asks"),
    (4, 21, "droid", "red"),
]


def is_night(at):
    return not 7 <= at.astimezone(ZONE).hour < 22


def waking_time(start, end):
    minutes = (start + n * MINUTE for n in range((end - start) // MINUTE))
    return sum(not is_night(at) for at in minutes) * MINUTE


@dataclass
class Need:
    """`about` is an item's number, or the name of an agent that has died."""

    kind: str
    about: int | str
    start: datetime
    end: datetime | None = None


class Stories:
    """Runs coroutines one at a time, each until it waits for a later moment."""

    def __init__(self, now):
        self.now, self._sleepers, self._order = now, [], itertools.count()
        self._paused, self._running = asyncio.Event(), set()

    @property
    def next_at(self):
        return self._sleepers[0][0] if self._sleepers else None

    async def begin(self, story):
        self._running.add(task := asyncio.create_task(story))
        task.add_done_callback(lambda _: self._paused.set())
        await self._until_paused()

    async def sleep(self, length):
        woken = asyncio.Event()
        heapq.heappush(self._sleepers, (self.now + length, next(self._order), woken))
        self._paused.set()
        await woken.wait()

    async def wake_next(self):
        heapq.heappop(self._sleepers)[2].set()
        await self._until_paused()

    async def _until_paused(self):
        await self._paused.wait()
        self._paused.clear()
        for task in [task for task in self._running if task.done()]:
            self._running.remove(task)
            task.result()


class Task:
    def __init__(self, world, stories, needs, seed, agent, plot):
        self.world, self.stories, self.needs = world, stories, needs
        self.lead, self.agent, self.plot = world.lead, agent, plot.split()
        self.random = random.Random(seed)

    @property
    def bot(self):
        return self.world.person(f"{self.agent}[bot]")

    async def run(self, at):
        await self.stories.sleep(at - self.stories.now)
        labels = ["state:ready", f"next:{LANES[self.agent]}"]
        self.issue = await self.lead.open_issue(body=BRIEF, labels=labels)
        await self.minutes(1, 5)
        await self.command("/claim")
        await self.minutes(30, 80)
        if "dies" in self.plot:
            await self.die()
        if "asks" in self.plot:
            await self.ask()
        await (self.report() if "no-change" in self.plot else self.deliver())
        assert "state:done" in await self.world.labels(self.issue), self.issue

    async def die(self):
        """Another agent of its lane takes over if there is one. Only the person can restart it."""
        others = [it for it in LANES if it != self.agent and LANES[it] == LANES[self.agent]]
        await self.command("/renew")
        with self.need("dead agent", dead := self.agent):
            await self.minutes(130, 140)
            if others:
                self.agent = others[0]
                await self.command("/claim")
            await self.minutes(100, 110)
            await self.world.person(f"{dead}[bot]").comment(self.issue, "I was restarted.")
        await self.minutes(1, 2)
        await self.command("/renew" if others else "/claim")

    async def ask(self):
        await self.command("/ask lead May the old format go?")
        request = (await requests_in(self.world))[-1]
        with self.need("question", request.number):
            await self.person_gets_to_it()
            await self.lead.comment(request, "yes")
        await self.minutes(2, 5)
        await self.command("/renew")
        await self.minutes(15, 40)

    async def report(self):
        await self.command("/handoff done Nothing needs to change.")
        with self.need("acceptance", self.issue.number):
            await self.person_gets_to_it()
            await self.lead.comment(self.issue, "/accept")

    async def deliver(self):
        self.pull = await self.bot.open_pull(body=f"Closes #{self.issue.number}")
        await self.checks("failure" if "red" in self.plot else "success")
        if "red" in self.plot:
            await self.fix()
        await self.command(f"/handoff done See #{self.pull.number}")
        if "rejected" in self.plot:
            await self.review("REQUEST_CHANGES")
            await self.fix()
            await self.command(f"/handoff done See #{self.pull.number}")
        await self.review("APPROVE")
        await self.merge()

    async def review(self, verdict):
        with self.need("review", self.pull.number):
            if "pushes" in self.plot:
                self.plot.remove("pushes")
                for _ in range(5):
                    await self.minutes(1, 6)
                    await self.bot.push(self.pull)
                    await self.checks("success", minutes=2)
            await self.person_gets_to_it()
            await self.lead.review(self.pull, verdict, "As discussed.")

    async def merge(self):
        """It is part of the approval, unless the person forgets it."""
        if "forgotten" not in self.plot:
            await self.minutes(1, 10)
            return await self.lead.merge(self.pull)
        with self.need("merge", self.pull.number):
            await self.person_gets_to_it(300)
            return await self.lead.merge(self.pull)

    async def fix(self):
        await self.minutes(10, 40)
        await self.bot.push(self.pull)
        await self.checks("success")

    async def checks(self, conclusion, minutes=8):
        ci, path = self.world.person("github-actions[bot]"), f"/repos/{self.pull.repo}/check-runs"
        head = await self.world.head(self.pull)
        run = await ci.send("POST", path, name="build", head_sha=head, status="in_progress")
        await self.stories.sleep(minutes * MINUTE)
        await ci.send("PATCH", f"{path}/{run['id']}", status="completed", conclusion=conclusion)
        await self.world.settle()

    async def command(self, line):
        comment = await self.bot.comment(self.issue, line)
        taken = await self.world.thumbs(self.issue, comment)
        assert taken, (self.plot, line, await self.world.said(self.issue))

    async def minutes(self, least, most):
        await self.stories.sleep(self.random.randint(least, most) * MINUTE)

    async def person_gets_to_it(self, minutes=None):
        left, at = minutes or self.random.choice(DELAYS), self.stories.now
        while left or is_night(at):
            left, at = left - (bool(left) and not is_night(at)), at + MINUTE
        await self.stories.sleep(at - self.stories.now)

    @contextmanager
    def need(self, kind, about):
        self.needs.append(need := Need(kind, about, self.stories.now))
        yield
        need.end = self.stories.now
