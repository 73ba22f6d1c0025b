"""From sending a command until its label is on the item."""

import asyncio
import itertools
import statistics
import time

from tests.bench.rig import at_rest, cpu_seconds, serving, unlimited_github
from tests.bench.table import under

ISSUES, COMMANDS = 30, 300


async def measure():
    async with unlimited_github() as github:
        issues = [await github.dev.open_issue() for _ in range(ISSUES)]
        with serving(github) as serve:
            await at_rest(serve)
            github.sandbox.webhook_url = f"{serve.url}/webhook"
            owners = itertools.islice(itertools.cycle(["qa", "lead"]), COMMANDS // ISSUES)
            before = cpu_seconds(serve)
            times = [await pass_on(github, issue, owner) for owner in owners for issue in issues]
            cpu = (cpu_seconds(serve) - before) / len(times) * 1000
    centiles = statistics.quantiles(times, n=100, method="inclusive")
    aside = f" (median {centiles[49]:.0f} ms; {cpu:.0f} ms of CPU each in `serve`)"
    return [under(f"Comment to label, p99 of {len(times)}", centiles[98], 250, "ms", aside)]


async def pass_on(github, issue, owner):
    # Asking by REST would keep the sandbox from answering the App.
    stored = github.sandbox.world.repo(issue.repo).items[issue.number]
    start = time.perf_counter()
    await github.dev.comment(issue, f"/next {owner}")
    async with asyncio.timeout(30):
        while f"next:{owner}" not in (label.name for label in stored.labels):
            await asyncio.sleep(0.001)
    return (time.perf_counter() - start) * 1000
