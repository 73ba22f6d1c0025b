"""An agent's process, which never outlives its runner."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryFile

from bot.runner import process_tree

# It reads the agent's ID, and then a word that says all is well. A dead runner sends none.
_GUARD = 'read -r agent; read -r ended || exec "$@" "$agent"'


@asynccontextmanager
async def running(
    command: Sequence[str], prompt: str, *, cwd: Path, log: Path, env: Mapping[str, str], mark: str
) -> AsyncIterator[Process]:
    """When the block ends, or the runner is killed, so is every process that the agent started."""
    guard, session = await _start_guard(mark, env), None
    assert guard.stdin is not None
    try:
        agent = await _start(command, prompt, cwd, log, {**env, process_tree.MARK: mark})
        guard.stdin.write(b"%d\n" % (session := agent.pid))
        yield agent
    finally:
        try:
            await asyncio.to_thread(process_tree.stop, mark, session)
            guard.stdin.write(b"ended\nended\n")
        finally:
            guard.stdin.close()
        await guard.wait()


async def _start_guard(mark: str, env: Mapping[str, str]) -> Process:
    stop = (sys.executable, "-P", process_tree.__file__, mark)
    return await asyncio.create_subprocess_exec(
        *("/bin/sh", "-c", _GUARD, "wakeline-guard", *stop),
        cwd="/",
        env=env,
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=DEVNULL,
        start_new_session=True,
    )


async def _start(
    command: Sequence[str], prompt: str, cwd: Path, log: Path, env: Mapping[str, str]
) -> Process:
    """Files, unlike pipes, block nobody: the agent need not read, nor the runner keep up."""
    with TemporaryFile() as stdin, log.open("ab") as stdout:
        stdin.write(prompt.encode(errors="replace"))
        stdin.seek(0)
        return await asyncio.create_subprocess_exec(
            *command,
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=stdout,
            stderr=STDOUT,
            start_new_session=True,
        )
