"""Replicas of the real `serve`, and a NATS server, around a sandbox."""

import asyncio
from contextlib import ExitStack, asynccontextmanager

import nats

from bot.cluster.peers import BUCKET, LEASE_SECONDS
from bot.cluster.replica import ROUNDS_PER_LEASE, Replica
from bot.config.settings import Settings
from bot.github import GitHub
from tests.processes import Nats, Serve, eventually


class Cluster:
    def __init__(self, github, server, replicas):
        self.github, self.nats, self.replicas = github, server, replicas

    @classmethod
    @asynccontextmanager
    async def running(cls, github, home, lease_seconds=None, size=3, **env):
        with ExitStack() as processes:
            server = processes.enter_context(Nats(home / "nats"))
            await make_bucket(server, lease_seconds)
            env = github.env | {"WAKELINE_NATS_URL": server.url} | env
            replicas = [processes.enter_context(Serve(home / f"{n}", env)) for n in range(size)]
            for replica in replicas:
                await replica.ready()
            # Three rounds: all hear of the last to start, a holder lets go, its heir takes over.
            await asyncio.sleep((lease_seconds or LEASE_SECONDS) * 3 / ROUNDS_PER_LEASE)
            yield cls(github, server, replicas)
        for replica in replicas:
            assert "Traceback" not in replica.log.read_text(), replica.log.read_text()

    async def holder(self, but=None):
        """The one replica that writes, once there is just one and it is ready."""

        async def sole_holder():
            holders = [each for each in self.others(but) if await each.gauge("queue_depth")]
            return len(holders) == 1 and await holders[0].get("/readyz") and holders[0]

        return await eventually(sole_holder)

    def others(self, replica):
        return [each for each in self.replicas if each is not replica and each.alive]

    def send_webhooks_to(self, replica):
        self.github.sandbox.webhook_url = f"{replica.url}/webhook"


@asynccontextmanager
async def running(github, server):
    """A replica in this process, which gets no webhooks."""
    settings = Settings.of(github.env | {"WAKELINE_NATS_URL": server.url})
    async with GitHub(settings) as connection, (replica := Replica(settings, connection)).running():
        yield replica


async def make_bucket(server, seconds):
    """Waits for the server. With no `seconds`, the replicas are left to make the bucket."""

    async def ignore(_):
        pass

    client = await nats.connect(
        server.url, error_cb=ignore, reconnect_time_wait=0.05, max_reconnect_attempts=1000
    )
    if seconds is not None:
        await client.jetstream().create_key_value(bucket=BUCKET, ttl=seconds)
    await client.close()
