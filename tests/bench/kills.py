"""Many runners work through many tasks, while they and their agents are killed at random."""

import asyncio
import random
import time
from collections import Counter

from tests.bench.crew import CODEX, DROID, crew
from tests.bench.runners import claims_per_task
from tests.bench.table import Row

RUNNERS, TASKS = 12, 100
SEED = 1
RUNNERS_KILLED = 0.08
"""A share of the runs. The agents see to their own deaths."""
STALLED_AFTER, MOST_STALLS = 12, 8
"""Seconds with no agent's note, after which the clock is moved past a back-off."""


async def measure(runners=RUNNERS, count=TASKS):
    async with crew() as it:
        for token in [CODEX, DROID] * (runners // 2):
            await it.runner("mortal", token)
        await it.watching(it.processes)
        tasks, killer = await it.ready_tasks(count), Killer(it)
        await killer.until_done(tasks)
        await it.world.settle()
        done = Counter(number for number, entry in it.commands("handoff done") if not entry.refused)
        times = Counter(done[task.number] for task in tasks)
        lost, twice, overlaps = times[0], count - times[0] - times[1], len(it.notes("overlap"))
        agents = len(it.notes("killed"))
        name = f"{runners} runners, {count} tasks, and random kills"
        result = (
            f"{times[1]} done once, {twice} twice, {lost} lost, {overlaps} with two agents "
            f"({agents} agents and {killer.killed} runners killed)"
        )
        met = not lost + twice + overlaps and agents > 0 and killer.killed > 0
        row = Row(name, result, "each once, by one agent at a time", met)
        return [row, claims_per_task("the same", it, tasks)]


class Killer:
    def __init__(self, crew):
        self.crew, self.killed = crew, 0
        self._chance, self._seen, self._due = random.Random(SEED), 0, []

    async def until_done(self, tasks):
        stalls, progress_at = 0, time.monotonic()
        while stalls < MOST_STALLS and any(
            "state:in-review" not in self.crew.labels(t) for t in tasks
        ):
            await self.crew.until(lambda: True)
            await asyncio.sleep(0.1)
            if self._pick_victims():
                stalls, progress_at = 0, time.monotonic()
            self._kill_the_due()
            if time.monotonic() - progress_at > STALLED_AFTER:
                await self.crew.world.advance(minutes=5)
                stalls, progress_at = stalls + 1, time.monotonic()

    def _pick_victims(self):
        new = self.crew.notes("began")[self._seen :]
        self._seen += len(new)
        for note in new:
            if self._chance.random() < RUNNERS_KILLED:
                self._due.append((note["at"] + self._chance.uniform(0, 2), note["clone"]))
        return new

    def _kill_the_due(self):
        """A runner's time may come after its agent has ended, so it dies at any step of a run."""
        for at, clone in [it for it in self._due if it[0] <= time.time()]:
            self._due.remove((at, clone))
            runner = next(it for it in self.crew.processes if str(it.log.parent) == clone)
            runner.kill()
            runner.start()
            self.killed += 1
