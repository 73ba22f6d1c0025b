"""Where the demo's agent works: a clone in a temporary home, and the real `wakeline run`."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import bot
from bot.demo import agent
from bot.demo.clone import git_env
from bot.demo.people import REPO, Person
from bot.demo.stage import Stage

COMMAND = "wakeline run --once -- python -m bot.demo.agent"


class Run:
    """One run of the agent, which waits until `finish` is called."""

    def __init__(self, runner: asyncio.subprocess.Process, cue: Path) -> None:
        self._runner, self._cue = runner, cue

    async def event(self, kind: str) -> Any:
        """The runner's next event of this kind."""
        assert self._runner.stdout and self._runner.stderr
        passed = b""
        async for line in self._runner.stdout:
            if (event := json.loads(line))["event"] == kind:
                return event
            passed += line
        output = (passed + await self._runner.stderr.read()).decode(errors="replace")
        raise RuntimeError(f"`{COMMAND}` exited, and no run had {kind}.\n{output}")

    async def finish(self) -> tuple[list[str], Any]:
        """What the agent printed, and the event that ended its run."""
        self._cue.touch()
        ended = await self.event("ended")
        await self._runner.communicate()
        self._cue.unlink()
        return _lines(Path(ended["log"])), ended


class Workstation:
    def __init__(self, stage: Stage, person: Person, home: Path) -> None:
        self.person, self._home, self._clone = person, home, home / "app"
        self._env = git_env() | {
            "HOME": str(home),
            "PYTHONPATH": str(Path(bot.__file__).parent.parent),
            "PYTHONUTF8": "1",
            "no_proxy": "*",
            "GITHUB_API_URL": stage.sandbox.url,
            "GH_TOKEN": person.login,
            "WAKELINE_LIST_LAG": "0",
        }

    @classmethod
    @asynccontextmanager
    async def of(cls, stage: Stage, person: Person) -> AsyncIterator[Self]:
        with TemporaryDirectory(prefix="wakeline-demo-") as home:
            workstation = cls(stage, person, Path(home))
            await stage.clone(person, workstation._clone)
            yield workstation

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Run]:
        cue, pipe = self._home / "cue", asyncio.subprocess.PIPE
        runner = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "bot", "run", "--repo", REPO, "--once", "--json", "--"),
            *(sys.executable, "-m", agent.__name__, cue),
            cwd=self._clone,
            env=self._env,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
        )
        try:
            yield Run(runner, cue)
        finally:
            with suppress(ProcessLookupError):
                runner.terminate()
            await runner.communicate()


def _lines(log: Path) -> list[str]:
    return log.read_text(encoding="utf-8").splitlines()
