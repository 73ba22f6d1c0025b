import asyncio

from tests.cluster.cluster import Cluster
from tests.processes import eventually
from tests.signals.conftest import Monitor


async def test_any_replica_takes_a_signal_and_its_issue_outlives_the_holder(github, tmp_path):
    async with Cluster.running(github, tmp_path, 3, size=2) as cluster:
        holder, monitor = await cluster.holder(), Monitor(github)
        github.app_url = cluster.others(holder)[0].url

        async def acknowledged():
            reply = await monitor.send()
            assert reply.status in (200, 201, 503)
            return reply.status != 503 and reply.item

        [item] = set(await asyncio.gather(*(eventually(acknowledged) for _ in range(5))))
        holder.kill()
        assert await eventually(acknowledged) == item
        assert len(await monitor.issues()) == 1
