"""Replicas in this process, where a test can choose the moment."""

import asyncio
import random

import pytest

from bot.cluster.peers import NatsUnavailable
from bot.engine.state.hints import InstallationHint
from contracts.signals.model import Batch, Incoming
from tests.bot.cluster.cluster import make_bucket, running


@pytest.fixture
def github(github):
    github.env["WAKELINE_ACCOUNTS"] = "beta"
    return github


async def install_on(github, account):
    await github.control("accounts", login=account, type="Organization")
    await github.control("repos", repo=f"{account}/app")


def noise(count, size):
    """Signals whose bodies do not compress."""
    bodies = (random.Random(n).randbytes(size // 2).hex() for n in range(count))
    common = {"repo": "acme/app", "source": "disk", "title": "Full"}
    return Batch(signals=tuple(Incoming(id=body[:9], body=body, **common) for body in bodies))


async def test_a_replica_stays_ready_while_it_takes_up_an_installation(github, server):
    await make_bucket(server, 600)
    async with running(github, server) as replica:
        await replica.settle()
        assert replica.ready
        await install_on(github, "beta")
        replica.accept(InstallationHint(0))
        await github.until(lambda: len(replica.listed) == 2)
        await replica._share_out()
        assert [installation.swept for installation in replica.installations.values()] == [
            True,
            False,
        ]
        assert replica.ready


async def test_a_newcomer_tells_the_others_of_an_installation_that_they_missed(github, server):
    await make_bucket(server, 600)
    async with running(github, server) as first:
        await first.settle()
        await install_on(github, "beta")
        async with running(github, server):
            await github.until(lambda: len(first.listed) == 2)


async def test_a_replica_takes_no_lease_for_a_stranger(github, server):
    await make_bucket(server, 600)
    await install_on(github, "stranger")
    async with running(github, server) as replica:
        await replica.settle()
        [stranger] = replica.strangers
        assert (len(replica.installations), stranger in replica.installations) == (1, False)
        assert replica.accept(InstallationHint(stranger))
        assert replica._unsent.empty()


async def test_a_sweep_stands_down_while_a_replica_holds_a_lease(github, server, tmp_path):
    await make_bucket(server, 600)
    env = github.env | {"WAKELINE_NATS_URL": server.url}
    async with running(github, server):
        beside = await github.run("sweep", cwd=tmp_path, env=env)
    assert (beside.code, "Replicas" in beside.err) == (4, True), beside.err
    assert (await github.run("sweep", cwd=tmp_path, env=env)).code == 0


async def test_long_bodies_reach_the_holder_and_too_many_name_the_limit(github, server):
    await make_bucket(server, 600)
    async with running(github, server), running(github, server) as other:
        assert not other.installations
        assert (await other.receive_signals(noise(1, 3_000_000))).outcome == "opened"
        assert "max_payload" in (await other.receive_signals(noise(400, 8000))).reason


async def test_a_replica_is_not_ready_while_nats_is_frozen(github, server):
    await make_bucket(server, 600)
    async with running(github, server) as replica:
        await github.until(lambda: replica.ready)
        server.freeze()
        await replica._share_out()
        assert not replica.ready
        server.thaw()
        await replica._share_out()
        assert replica.ready


async def test_a_replica_that_nats_sends_away_ends_with_the_reason(github, server):
    await make_bucket(server, 2)
    with pytest.raises(NatsUnavailable, match=r"closed the connection.*control line"):
        async with running(github, server) as replica:
            await replica._peers.tell("too-long" * 1000, b"")
            await asyncio.sleep(60)


@pytest.mark.parametrize("cut_short", [False, True])
async def test_a_lease_is_freed_early_only_if_every_write_was_answered(github, server, cut_short):
    await make_bucket(server, 600)
    async with running(github, server) as first:
        await first.settle()
        [installation] = first.installations.values()
        route = "/repos/{owner}/{repo}/issues"
        async with asyncio.TaskGroup() as tasks:
            write = tasks.create_task(
                installation.gateway.write("POST", route, {"title": "Late"}, repo="acme/app")
            )
            while cut_short and not installation.gateway.unanswered_writes and not write.done():
                await asyncio.sleep(0)
            if cut_short:
                write.cancel()
    async with running(github, server) as heir:
        assert bool(heir.installations) is not cut_short
