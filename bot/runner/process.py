"""An agent's process, which never outlives its runner."""

import asyncio
import os
import signal
import sys
from asyncio import StreamReader
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryFile

from bot.runner import process_tree


class AgentProcess:
    """As its guard reports it."""

    def __init__(self, pid: int, reports: StreamReader) -> None:
        self.pid, self._exit = pid, asyncio.create_task(reports.readline())

    @property
    def returncode(self) -> int | None:
        """If the guard was killed, the agent counts as killed too, and soon is."""
        return int(self._exit.result() or -signal.SIGKILL) if self._exit.done() else None

    async def wait(self) -> int:
        return int(await asyncio.shield(self._exit) or -signal.SIGKILL)


@asynccontextmanager
async def running(
    command: Sequence[str], prompt: str, *, cwd: Path, log: Path, env: Mapping[str, str], mark: str
) -> AsyncIterator[AgentProcess]:
    """When the block ends, or the runner is killed, so is every process that the agent started."""
    guard, session = await _start_guard([mark, str(cwd), *command], prompt, log, env), None
    assert guard.stdin is not None
    assert guard.stdout is not None
    try:
        if (reported := int(await guard.stdout.readline() or 0)) <= 0:
            why = os.strerror(-reported) if reported else f"see {log}"
            raise OSError(f"{command[0]} could not be started: {why}.")
        yield AgentProcess(session := reported, guard.stdout)
    finally:
        try:
            parent = guard.pid if guard.returncode is None else None
            await asyncio.to_thread(process_tree.stop, mark, session, parent)
        finally:
            guard.stdin.close()
        await guard.wait()


async def _start_guard(
    words: Sequence[str], prompt: str, log: Path, env: Mapping[str, str]
) -> Process:
    """Files, unlike pipes, block nobody: the agent need not read, nor the runner keep up."""
    with TemporaryFile() as text, log.open("ab") as output:
        text.write(prompt.encode(errors="replace"))
        text.seek(0)
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", process_tree.__file__, str(text.fileno()), *words),
            cwd="/",
            env=env,
            stdin=PIPE,
            stdout=PIPE,
            stderr=output,
            pass_fds=[text.fileno()],
            start_new_session=True,
        )
