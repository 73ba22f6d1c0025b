"""Many runners work through many tasks, while they and their agents are killed at random."""

import asyncio
import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress

from contracts.runs.model import MOST_FAILURES
from tests.bench.crew import CODEX, DROID, crew
from tests.bench.runners import claims_per_task
from tests.bench.table import Row

RUNNERS, TASKS = 12, 100
SEED = 1
AGENTS_KILLED, RUNNERS_KILLED = 0.15, 0.08
"""Shares of the runs."""
STALLED_AFTER, MOST_STALLS = 12, 8
"""Seconds with no agent's note, after which the clock is moved past a back-off."""


async def measure(runners=RUNNERS, count=TASKS):
    async with crew() as it:
        for token in [CODEX, DROID] * (runners // 2):
            await it.runner("slow", token)
        await it.watching(it.processes)
        tasks, killer = await it.ready_tasks(count), Killer(it)
        await killer.until_done(tasks)
        await it.world.settle()
        done = Counter(number for number, entry in it.commands("handoff done") if not entry.refused)
        times = Counter(done[task.number] for task in tasks)
        lost, twice, overlaps = times[0], count - times[0] - times[1], len(it.notes("overlap"))
        name = f"{runners} runners, {count} tasks, and random kills"
        result = (
            f"{times[1]} done once, {twice} twice, {lost} lost, {overlaps} with two agents "
            f"({killer.killed['agent']} agents and {killer.killed['runner']} runners killed)"
        )
        row = Row(name, result, "each once, by one agent at a time", not lost + twice + overlaps)
        return [row, claims_per_task("the same", it, tasks)]


class Killer:
    """A task is spared its last failure, which would rightly give it to an operator."""

    def __init__(self, crew):
        self.crew, self.killed, self._hits = crew, Counter(), Counter()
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
            draw, at = self._chance.random(), note["at"] + self._chance.uniform(0, 2)
            if (
                draw < AGENTS_KILLED + RUNNERS_KILLED
                and self._hits[note["task"]] < MOST_FAILURES - 1
            ):
                self._hits[note["task"]] += 1
                self._due.append((at, "agent" if draw < AGENTS_KILLED else "runner", note))
        return new

    def _kill_the_due(self):
        """A runner's time may come after its agent has ended, so it dies at any step of a run."""
        now = time.time()
        due, self._due = (
            [it for it in self._due if it[0] <= now],
            [it for it in self._due if it[0] > now],
        )
        for _, kind, note in due:
            if kind == "runner":
                runner = next(
                    it for it in self.crew.processes if str(it.log.parent) == note["clone"]
                )
                runner.kill()
                runner.start()
                self.killed[kind] += 1
            elif note["pid"] not in (it["pid"] for it in self.crew.notes("finished")):
                with suppress(ProcessLookupError):
                    os.kill(note["pid"], signal.SIGKILL)
                    self.killed[kind] += 1
