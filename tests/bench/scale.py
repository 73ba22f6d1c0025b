"""The first sweep of `serve`, at two sizes: its time, and the memory that it takes."""

import asyncio
import gc
import time
from contextlib import asynccontextmanager
from typing import NamedTuple

from bot.demo.people import REPO, Item
from tests.backlog import enrol
from tests.bench.rig import LONGEST_SWEEP, at_rest, cpu_seconds, serving, unlimited_github
from tests.bench.table import Row, under

ITEMS_IN_EACH = 10
MOST_GROWTH = 12


class Sweep(NamedTuple):
    seconds: float
    cpu: float


async def items():
    small = await median_sweep(1, 1000)
    async with swept(1, 10_000) as (github, serve, large):
        first = serve.megabytes("VmHWM")
        await sweep_again(github, serve)
        peak, aside = serve.megabytes("VmHWM"), f" after two full sweeps, {first:.0f} after one"
    return [
        under("Peak memory with 10,000 open, enrolled items", peak, 120, "MB", aside),
        growth("Cold sweep, from 1,000 to 10,000 items", small, large),
    ]


async def repositories():
    small = await median_sweep(20, ITEMS_IN_EACH)
    async with swept(200, ITEMS_IN_EACH) as (_, _, large):
        return [growth("Cold sweep, from 20 to 200 repositories", small, large)]


def growth(measure, small, large):
    wall, cpu = large.seconds / small.seconds, large.cpu / small.cpu
    result = (
        f"{wall:.1f} times ({small.seconds:.1f} to {large.seconds:.1f} s); "
        f"CPU of `serve` {cpu:.1f} times ({small.cpu:.1f} to {large.cpu:.1f} s)"
    )
    return Row(measure, result, f"at most {MOST_GROWTH} times", max(wall, cpu) <= MOST_GROWTH)


async def median_sweep(repos, each):
    sweeps = []
    for _ in range(3):
        async with swept(repos, each) as (_, _, sweep):
            sweeps.append(sweep)
    return Sweep(*(sorted(figures)[1] for figures in zip(*sweeps, strict=True)))


@asynccontextmanager
async def swept(repos, each):
    async with unlimited_github() as github:
        names = [REPO, *(f"acme/repo-{n}" for n in range(1, repos))]
        for name in names[1:]:
            await github.control("repos", repo=name)
        await enrol(github, names, each)
        github.sandbox.requests.clear()
        gc.collect()  # Or the sandbox would do it in the sweep's time.
        with serving(github) as serve:
            sweep = await first_sweep(github, serve)
            assert sum(await serve.gauge("findings")) == repos * each / 10
            assert "Item" not in (request.operation for request in github.sandbox.requests)
            yield github, serve, sweep


async def first_sweep(github, serve):
    """Timed from the App's first request, since starting Python would flatter the ratio."""
    await github.until(lambda: github.sandbox.requests)
    start, cpu = time.perf_counter(), cpu_seconds(serve)
    await at_rest(serve)
    return Sweep(time.perf_counter() - start, cpu_seconds(serve) - cpu)


async def sweep_again(github, serve):
    """A push starts a sweep, and after this long it is a full one."""
    await github.control("clock", advance=7 * 3600)
    github.sandbox.requests.clear()
    github.sandbox.webhook_url = f"{serve.url}/webhook"
    await github.lead.push(Item(REPO, 0, "main"))
    async with asyncio.timeout(LONGEST_SWEEP):
        while await serve.gauge('pass_seconds_count{work="sweep"') != [2]:
            await asyncio.sleep(1)
    assert sum(request.operation == "Page" for request in github.sandbox.requests) >= 100
