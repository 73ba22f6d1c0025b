"""Runners and watchers as real processes, each with its own home, as on a machine of its own."""

import json
import os
import shlex
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from contracts.workflow.events import Commanded
from tests.bench.rig import scratch, unlimited_github
from tests.processes import ROOT, Process, eventually
from tests.replaying import cases_on
from tests.scenarios.claims.steps import BRIEF

CODEX, DROID = "codex[bot]", "droid[bot]"
POLICY = """\
operators: [lead]
actors:
  codex: {accounts: ["codex[bot]"], lanes: [backend], max_claims: 12}
  droid: {accounts: ["droid[bot]"], lanes: [backend], max_claims: 12}
"""
AGENT = Path(__file__).with_name("agent.py")
PATIENCE = 600


class Crew:
    def __init__(self, world, folder):
        self.world, self.folder, self.processes = world, folder, []
        (folder / "notes").touch()

    async def runner(self, manner="quick", token=CODEX, *, as_client=False, **env):
        home = self._home()
        clone = await self.world.clone(self.world.person(token), home / "app")
        words = ["bot", "run", "--repo", "acme/app", "--json"]
        script = [sys.executable, AGENT, self.folder, manner]
        if as_client:
            env["PATH"] = _with_a_droid(home, script)
        words += ["--agent", "droid"] if as_client else ["--", *script]
        return self._start(words, home, token, env, cwd=clone.path)

    def command(self, *words, token=CODEX, **env):
        return self._start(words, self._home(), token, env | {"WAKELINE_REPOS": "acme/app"})

    def _home(self):
        return self.folder / f"machine-{len(self.processes)}"

    def _start(self, words, home, token, env, cwd=None):
        usual = {"GITHUB_API_URL": self.world.sandbox.url, "GH_TOKEN": token}
        usual |= {"PYTHONPATH": str(ROOT), "GIT_CONFIG_NOSYSTEM": "1"}
        process = Process([sys.executable, "-m", *words], home, usual | env, cwd)
        process.start()
        self.processes.append(process)
        return process

    async def until(self, holds):
        """It fails at once if a process has crashed."""

        async def checked():
            for log in (process.log.read_text() for process in self.processes):
                assert "Traceback" not in log, log[-3000:]
            return holds()

        return await eventually(checked, PATIENCE, every=0.2)

    async def watching(self, runners):
        await self.until(lambda: all('"watching"' in it.log.read_text() for it in runners))

    def notes(self, event):
        lines = (self.folder / "notes").read_text().split("\n")[:-1]
        return [note for note in map(json.loads, lines) if note["event"] == event]

    async def task(self, *labels):
        return await self.world.lead.open_issue(body=BRIEF, labels=list(labels))

    async def ready_tasks(self, count):
        """They all come into view at one moment, so that everyone goes for the same one."""
        for process in self.processes:
            process.freeze()
        tasks = [await self.task("state:ready", "next:backend") for _ in range(count)]
        await self.world.settle()
        for process in self.processes:
            process.thaw()
        return tasks

    def labels(self, task):
        """Read from the sandbox's memory, so that waiting costs it no requests."""
        return {
            it.name for it in self.world.sandbox.world.repo(task.repo).items[task.number].labels
        }

    def commands(self, *starts):
        """From every ledger: the item's number and the entry, for the commands that begin so."""
        return [
            (case.item.subject.ref.number, entry)
            for case in cases_on(self.world.sandbox)
            for entry in case.entries
            if isinstance(event := entry.event, Commanded)
            and f"{event.line.name} {event.line.text}".startswith(starts)
        ]


def _with_a_droid(folder, script):
    """A PATH on which `droid` runs the script, and then says what it used."""
    result = {"type": "result", "session_id": "s", "usage": {"input_tokens": 9, "output_tokens": 1}}
    droid, run = folder / "droid", shlex.join(map(str, script))
    droid.write_text(f"#!/bin/sh\n{run} && echo '{json.dumps(result)}'\n")
    droid.chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


@asynccontextmanager
async def crew(github=unlimited_github):
    async with AsyncExitStack() as stack:
        world = await stack.enter_async_context(github())
        await world.start()
        await world.set_policy(POLICY)
        made = Crew(world, stack.enter_context(scratch()))
        try:
            yield made
            await made.until(lambda: True)
        finally:
            for process in made.processes:
                process.kill()
