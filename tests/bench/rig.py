"""What is measured gets one core. The sandbox and the load share another."""

import os
import shutil
import sys
import tempfile
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from tests.processes import Serve, eventually
from tests.world import World

CORES = sorted(os.sched_getaffinity(0))
MEASURED, DRIVING = {CORES[0]}, {CORES[-1]}
LONGEST_SWEEP = 900


@contextmanager
def on_cores(cores):
    """A process started in the block stays on them."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="wakeline-bench-") as folder:
        yield Path(folder)


@contextmanager
def measured(process):
    with on_cores(MEASURED):
        process.start()
    try:
        with on_cores(DRIVING):
            yield process
    finally:
        process.kill()
    assert "Traceback" not in (log := process.log.read_text()), log[-3000:]


@asynccontextmanager
async def unlimited_github():
    """One repository, no rate limits and no write pacing: those would be all that is timed."""
    async with World.set({"WAKELINE_LIST_LAG": "0", "WAKELINE_WRITES_PER_HOUR": "0"}) as github:
        await github.faults(rate_limits=False)
        await github.control("installations", account="acme", remove=["acme/lib"])
        yield github


@contextmanager
def serving(github):
    with scratch() as home, measured(Serve(home, github.env)) as serve:
        yield serve


async def at_rest(serve):
    """Wait until the first sweep is through, and all that it queued has started."""

    async def rests():
        return await serve.get("/readyz") and await serve.gauge("queue_depth") == [0]

    await eventually(rests, LONGEST_SWEEP)


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def installed(program):
    return shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin") or sys.exit(
        f"This measure needs `{program}`. Install it, or name the other measures."
    )
