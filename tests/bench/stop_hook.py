"""Times the stop hook as a whole process, with 1,000 items saved. Run it as a script."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
RUNS = 41
SAVE = """
import time
from bot.openwork.state import Scope, editing
with editing(Scope().path) as state:
    state.tried_at = time.time()
    state.shown = state.shown_before = [f"acme/app#{n}" for n in range(1000)]
    state.overdue_at = dict.fromkeys(state.shown, time.time() + 3600)
"""


def seconds(args, home):
    # The address is unusable, so a run that left the quick path would complain and fail this.
    env = {"HOME": home, "PYTHONPATH": str(ROOT), "GITHUB_API_URL": "none"}
    start = time.perf_counter()
    ran = subprocess.run(
        [sys.executable, *args], input=b"{}", env=env, cwd=home, capture_output=True
    )
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b""), ran
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        seconds(["-c", SAVE], home)
        for name, args in ("stop hook", "-m bot.openwork hook stop"), ("bare Python", "-c pass"):
            median = statistics.median(seconds(args.split(), home) for _ in range(RUNS))
            print(f"{name}: median {median * 1000:.0f} ms of {RUNS} runs")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
