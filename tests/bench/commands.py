"""Whole processes, from start to exit."""

import statistics
import subprocess
import sys
import time

from tests.bench.rig import scratch
from tests.bench.table import under
from tests.processes import ROOT

RUNS = 21
SAVE = """
import time
from bot.openwork.state import Scope, editing
with editing(Scope().path) as state:
    state.tried_at = time.time()
    state.shown = state.shown_before = [f"acme/app#{n}" for n in range(1000)]
    state.overdue_at = dict.fromkeys(state.shown, time.time() + 3600)
"""


async def help():
    with scratch() as home:
        bare = median_ms(home, "-c", "pass")
        took = median_ms(home, "-m", "bot", "--help")
    return [under("`wakeline --help`", took, 300, "ms", f" (Python alone: {bare:.0f} ms)")]


async def stop_hook():
    with scratch() as home:
        seconds(home, "-c", SAVE)
        took = median_ms(home, "-m", "bot.openwork", "hook", "stop")
    return [under("The stop hook, with 1,000 items saved", took, 200, "ms")]


async def demo():
    with scratch() as home:
        return [under("`wakeline demo`", seconds(home, "-m", "bot", "demo"), 15, "s")]


def median_ms(home, *args):
    return statistics.median(seconds(home, *args) for _ in range(RUNS)) * 1000


def seconds(home, *args):
    # The address is unusable, so a hook that left its quick path would complain and fail this.
    env = {"HOME": str(home), "PYTHONPATH": str(ROOT), "GITHUB_API_URL": "none"}
    start = time.perf_counter()
    ran = subprocess.run(
        [sys.executable, *args], input=b"{}", env=env, cwd=home, capture_output=True
    )
    assert (ran.returncode, ran.stderr) == (0, b""), ran
    return time.perf_counter() - start
