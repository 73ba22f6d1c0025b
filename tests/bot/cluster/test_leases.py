import asyncio

import nats
import pytest

from bot.cluster.peers import BUCKET, NatsUnavailable, Peers
from bot.cluster.roster import Roster
from bot.config.environment import SettingsError
from tests.bot.cluster.cluster import make_bucket, running
from tests.processes import eventually, free_port


async def test_of_many_who_ask_one_gets_the_lease_until_it_lets_go(server):
    await make_bucket(server, None)
    async with Peers.joined(server.url, "1") as peers, Peers.joined(server.url, "2") as other_app:
        [lease] = filter(None, await asyncio.gather(*(peers.lease("7") for _ in range(20))))
        await asyncio.gather(lease.renew(), lease.renew())
        assert await other_app.lease("7")
        await lease.release()
        assert await peers.lease("7")


async def test_a_lease_that_ran_out_cannot_be_renewed_or_free_its_successor(server):
    await make_bucket(server, 0.5)
    async with Peers.joined(server.url, "1") as peers:
        first = await eventually(lambda: peers.lease("7"))
        second = await eventually(lambda: peers.lease("7"))
        with pytest.raises(NatsUnavailable, match="lost its lease"):
            await first.renew()
        await first.release()
        assert await peers.lease("7") is None or second.lost


async def test_replicas_split_installations_and_take_back_a_leaver_s_share(server):
    await make_bucket(server, None)

    def share(roster):
        return {id for id in range(100) if roster.falls_to_me(id)}

    async def agreed():
        await one.announce()
        await two.announce()
        return not share(one) & share(two)

    async def alone():
        return len(share(one)) == 100

    async with Peers.joined(server.url, "1") as peers, Roster.entered(peers) as one:
        async with Roster.entered(peers) as two:
            await eventually(agreed)
            assert 20 < len(share(one)) == 100 - len(share(two)) < 80
        await eventually(alone)


async def test_a_bucket_whose_leases_would_never_end_is_refused(server):
    await make_bucket(server, 0)
    with pytest.raises(SettingsError, match="time to live"):
        async with Peers.joined(server.url, "1"):
            pass


async def test_a_server_that_is_not_there_is_one_line_without_the_password(github, tmp_path):
    url = f"nats://user:hunter2@127.0.0.1:{free_port()}"
    env = github.env | {"WAKELINE_NATS_URL": url, "PORT": "0"}
    ran = await github.run("serve", cwd=tmp_path, env=env)
    assert (ran.code, ran.err.count("\n"), "hunter2" in ran.err) == (3, 1, False), ran.err
    assert "WAKELINE_NATS_URL" in ran.err


async def test_a_replica_that_believes_in_a_lost_lease_cannot_write(github, server):
    await make_bucket(server, 600)  # So no round comes to tell it.
    async with running(github, server) as replica:
        await replica.settle()
        [installation] = replica.installations
        client = await nats.connect(server.url)
        bucket = await client.jetstream().key_value(BUCKET)
        await bucket.put(f"{replica.app_id}.{installation}", b"another replica")
        await client.close()

        await github.dev.comment(await github.dev.open_issue(), "/own This")
        replica.sweep_soon()
        await replica.settle()
        [(_, setback)] = replica.setbacks()
    assert "lost its lease" in str(setback.error)
    assert not any(request.is_write for request in github.sandbox.requests if request.by_app)
