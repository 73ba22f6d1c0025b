"""A user's machine: a real client, a clone, and `wakeline run` as they would type it."""

import asyncio
import json
import shlex
from contextlib import suppress
from pathlib import Path

WITHIN = 90
"""Seconds. Only a test that fails waits this long."""


class Desk:
    def __init__(self, world, client, clone, token):
        self.world, self.client, self.model, self.clone = world, client, client.model, clone
        self.env = client.env | {
            "GITHUB_API_URL": world.sandbox.url,
            "GH_TOKEN": token,
            "WAKELINE_LIST_LAG": "0",
            "WAKELINE_WRITE_INTERVAL": "0",
            "WAKELINE_POLL_INTERVAL": "0.3",
        }
        self.events, self._runner = [], None

    async def start(self, arguments=""):
        await self.paste(f"wakeline run --agent {self.client.name} --json -- {arguments}")

    async def paste(self, line):
        """In place of the runner that is there."""
        await self.stop()
        await self.world.settle()
        self.events.clear()
        self._runner = await asyncio.create_subprocess_exec(
            *("sh", "-c", f"exec {line}"),
            cwd=self.clone.path,
            env=self.env,
            stdout=asyncio.subprocess.PIPE,
        )

    async def paste_the_fix(self):
        """Returns the arguments that it gives the client."""
        line = (await self.reason_for("paused")).partition(" and start: ")[2]
        await self.paste(line)
        return (words := shlex.split(line))[words.index("--") + 1 :]

    async def next(self, kind):
        async with asyncio.timeout(WITHIN):
            while line := await self._runner.stdout.readline():
                self.events.append(event := json.loads(line))
                print(self.client.name, event["event"], event.get("item"), event["reason"])
                if event["event"] == kind:
                    return event
        raise AssertionError(f"The runner exited before any {kind} event")

    async def reason_for(self, kind):
        """Of this runner's first such event, which may have come already."""
        seen = next((event for event in self.events if event["event"] == kind), None)
        return (seen or await self.next(kind))["reason"]

    async def run(self):
        """Why the next run began, and its outcome."""
        started, ended = await self.next("started"), await self.next("ended")
        print(*self.model.results, sep="\n")
        self.model.results.clear()
        if ended["outcome"] == "failed":
            print(Path(ended["log"]).read_text()[-2000:])
        self.model.check()
        return started["reason"], ended["outcome"]

    async def exited(self):
        """Its exit code, and what it printed."""
        out, _ = await asyncio.wait_for(self._runner.communicate(), WITHIN)
        print(out.decode())
        return self._runner.returncode, out.decode()

    async def stop(self):
        runner, self._runner = self._runner, None
        if runner is None or runner.returncode is not None:
            return
        runner.terminate()
        try:
            await asyncio.wait_for(runner.communicate(), WITHIN)
        finally:
            with suppress(ProcessLookupError):
                runner.kill()
