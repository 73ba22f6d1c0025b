import asyncio
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from bot.config.settings import Settings
from bot.demo.clone import git_env
from bot.runner.agent import Command
from bot.runner.options import Options
from bot.runner.start import run_in

COMMIT = "echo work >> work.txt && git add . && git commit -qm Work"
LINGER = 'setsid sleep 600 & echo $! > "$OUT/child"; sleep 600'
"""An agent that never ends, with a child that has left its process group."""


def lives(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


class Machine:
    """An agent's clone, and runners in it. Their agents are shell scripts, which write to `out`."""

    def __init__(self, world, clone, person):
        self.world, self.clone, self.events, self._tasks = world, clone, [], []
        self.out = clone.path.parent
        self.env = {
            "GITHUB_API_URL": world.sandbox.url,
            "GH_TOKEN": person.login,
            "WAKELINE_LIST_LAG": "0",
            "WAKELINE_WRITE_INTERVAL": "0",
            "WAKELINE_POLL_INTERVAL": "0.1",
        }

    def start(self, script, **options):
        agent = Command(["sh", "-c", f'OUT="{self.out}"; {script}'])
        options, settings = Options("acme/app", agent, **options), Settings.of(self.env)
        self._tasks.append(
            asyncio.create_task(run_in(self.clone.path, options, settings, self.events.append))
        )
        return self._tasks[-1]

    async def once(self, script, **options):
        await self.world.settle()
        return await self.start(script, once=True, **options)

    def told(self, kind):
        return [event for event in self.events if event.event == kind]

    async def next(self, kind, count=1):
        await self.world.until(lambda: len(self.told(kind)) >= count or self._tasks[-1].done())
        if len(self.told(kind)) < count:
            self._tasks[-1].result()
        return self.told(kind)[count - 1]

    async def child(self):
        """Of `LINGER`."""
        file = self.out / "child"
        await self.world.until(lambda: file.exists() and file.read_text().endswith("\n"))
        pid = int(file.read_text())
        file.unlink()
        return pid

    def worktree(self):
        return Path(self.told("started")[-1].worktree)

    async def stop(self):
        for task in self._tasks:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


@pytest.fixture
async def machines(team, tmp_path, monkeypatch):
    """Makes a machine for an agent."""
    monkeypatch.chdir(tmp_path)
    for name, value in (git_env() | {"XDG_STATE_HOME": str(tmp_path / "state")}).items():
        monkeypatch.setenv(name, value)
    made = []

    async def machine(person):
        clone = await team.clone(person, tmp_path / str(len(made)) / "app")
        made.append(Machine(team, clone, person))
        return made[-1]

    yield machine
    for each in made:
        await each.stop()


@pytest.fixture
async def machine(machines, team):
    return await machines(team.codex)
