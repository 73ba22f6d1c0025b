"""The first sweep of `serve`, at two sizes: its time, and the memory that it takes."""

import gc
import time
from typing import NamedTuple

from tests.backlog import enrol
from tests.bench.rig import at_rest, cpu_seconds, serving, unlimited_github
from tests.bench.table import Row, under
from tests.processes import eventually

ITEMS_IN_EACH = 10
MOST_GROWTH = 12


class Sweep(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


async def items():
    small, large = await first_sweep(1, 1000), await first_sweep(1, 10_000)
    aside = f" ({small.megabytes:.0f} MB with 1,000)"
    return [
        under("Peak memory with 10,000 open, enrolled items", large.megabytes, 120, "MB", aside),
        growth("Cold sweep, from 1,000 to 10,000 items", small, large),
    ]


async def repositories():
    small, large = await first_sweep(20, ITEMS_IN_EACH), await first_sweep(200, ITEMS_IN_EACH)
    return [growth("Cold sweep, from 20 to 200 repositories", small, large)]


def growth(measure, small, large):
    wall, cpu = large.seconds / small.seconds, large.cpu / small.cpu
    result = (
        f"{wall:.1f} times ({small.seconds:.1f} to {large.seconds:.1f} s); "
        f"CPU of `serve` {cpu:.1f} times ({small.cpu:.1f} to {large.cpu:.1f} s)"
    )
    return Row(measure, result, f"at most {MOST_GROWTH} times", max(wall, cpu) <= MOST_GROWTH)


async def first_sweep(repos, each):
    """Timed from when the port opens, since starting Python would flatter the ratio."""
    async with unlimited_github() as github:
        names = ["acme/app", *(f"acme/repo-{n}" for n in range(1, repos))]
        for name in names[1:]:
            await github.control("repos", repo=name)
        await enrol(github, names, each)
        github.sandbox.requests.clear()
        gc.collect()  # Or the sandbox would do it in the sweep's time.
        with serving(github) as serve:
            await eventually(lambda: serve.get("/healthz"))
            start, cpu = time.perf_counter(), cpu_seconds(serve)
            await at_rest(serve)
            seconds, cpu = time.perf_counter() - start, cpu_seconds(serve) - cpu
            assert sum(await serve.gauge("findings")) == repos * each / 10
            assert "Item" not in (request.operation for request in github.sandbox.requests)
            return Sweep(seconds, cpu, serve.megabytes("VmHWM"))
