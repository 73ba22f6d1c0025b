"""From `kill -9` of the holder until a command, sent just after, has had its effect."""

import time

from tests.bench.rig import installed, scratch, unlimited_github
from tests.bench.table import under
from tests.bot.cluster.cluster import Cluster
from tests.processes import eventually


async def measure():
    installed("nats-server")
    async with unlimited_github() as github:
        with scratch() as home:
            async with Cluster.running(github, home) as cluster:
                holder, issue = await cluster.holder(), await github.dev.open_issue()
                cluster.send_webhooks_to(cluster.others(holder)[0])
                await pass_on(github, issue, "qa")  # A write renews the lease: the worst case.
                holder.kill()
                start = time.perf_counter()
                await pass_on(github, issue, "lead")
                took = time.perf_counter() - start
    return [under("Takeover among three replicas, after `kill -9`", took, 45, "s")]


async def pass_on(github, issue, owner):
    async def labelled():
        return f"next:{owner}" in await github.labels(issue)

    await github.dev.comment(issue, f"/next {owner}")
    await eventually(labelled)
