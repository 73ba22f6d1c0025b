import asyncio
import os
import subprocess

import psutil
import pytest

from bot.git.clone import Clone
from bot.runner import process_tree
from bot.runner.process import running
from bot.runner.workspace import Workspace
from tests.bot.runner.conftest import lives


async def test_nothing_that_an_agent_started_outlives_it(tmp_path, monkeypatch):
    monkeypatch.setattr(process_tree, "PATIENCE", 0.3)
    ways = ["setsid", "env -i", "env -i setsid"]
    script = "trap '' TERM; " + "; ".join(f"{way} sleep 600 & echo $!" for way in ways)
    log, unread = tmp_path / "log", "x" * 1_000_000
    async with running(
        ["sh", "-c", script], unread, cwd=tmp_path, log=log, env=os.environ, mark=str(tmp_path)
    ) as agent:
        await agent.wait()
        children = list(map(int, log.read_text().split()))
        assert list(map(lives, children)) == [True] * len(ways)
    assert not any(map(lives, children))


async def test_an_agent_goes_with_its_guard(tmp_path):
    where = {"cwd": tmp_path, "log": tmp_path / "log", "env": os.environ, "mark": str(tmp_path)}
    async with running(["sleep", "600"], "", **where) as agent:
        psutil.Process(agent.pid).parent().kill()
        assert await agent.wait() == -9
    assert not lives(agent.pid)


async def test_a_program_that_cannot_be_run_says_why(tmp_path):
    (script := tmp_path / "agent").touch(0o755)
    where = {"cwd": tmp_path, "log": tmp_path / "log", "env": os.environ, "mark": str(tmp_path)}
    with pytest.raises(OSError, match="agent could not be started: Exec format error"):
        async with running([str(script)], "", **where):
            pass


async def test_an_agent_that_outlived_its_runner_and_guard_goes_before_the_next(tmp_path):
    workspace = Workspace(Clone(tmp_path, tmp_path, tmp_path / "runs", ()))
    async with workspace.hold(12) as mark:
        env = os.environ | {process_tree.MARK: mark}
        orphan = await asyncio.to_thread(subprocess.Popen, ["sleep", "600"], env=env)
    try:
        async with workspace.hold(12):
            assert orphan.poll() is not None
    finally:
        orphan.kill()
