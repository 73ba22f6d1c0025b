"""Three real replicas. Each story ends with every command run once."""

import asyncio

import pytest

from tests.bot.cluster.cluster import Cluster
from tests.processes import eventually
from tests.world import AGENTS

BRIEF = "### Goal\nDo it.\n\n### Acceptance\nIt is done."


@pytest.fixture
async def cluster(github, tmp_path):
    await github.set_policy(AGENTS)
    # No sweep comes by itself, so only a forwarded hint or a takeover can move an item.
    github.env |= {
        "WAKELINE_SWEEP_INTERVAL": "3600",
        "WAKELINE_SIGNAL_TOKEN": "a-secret",
        "WAKELINE_ANSWER_TOKEN": "qa=another-secret",
    }
    async with Cluster.running(github, tmp_path, lease_seconds=3) as cluster:
        yield cluster


async def race_for_a_task(github):
    task = await github.lead.open_issue(body=BRIEF, labels=["state:ready", "next:backend"])
    await asyncio.gather(github.codex.comment(task, "/claim"), github.droid.comment(task, "/claim"))
    return task


async def has_one_winner(github, task):
    async def answered():
        return "state:in-progress" in await github.labels(task) and await github.said(task)

    await eventually(answered)
    ledger = (await github.stored(task)).ledger
    claims = [entry for entry in ledger if entry.event.kind == "command"]
    assert [entry.refused for entry in claims] == [False, True]
    assert len(await github.said(task)) == 1
    assert f"next:{claims[0].actor}" in await github.labels(task)


async def turn_of(github, owner):
    return await github.dev.open_issue(labels=[f"next:{owner}", "wake:now"])


async def is_told_once(github, issue):
    await eventually(lambda: github.app_comments(issue, "card"))
    await github.control("clock", advance=200)
    await github.dev.comment(issue, "Any news?")  # Its webhook has the App learn the time.
    [notice] = await eventually(lambda: github.said(issue))
    assert "it is your turn" in notice


async def signal(github, replica):
    body = {"repo": "acme/app", "source": "disk", "id": "1", "title": "The disk is full"}
    headers = {"Authorization": "Bearer a-secret"}
    async with github.session.post(f"{replica.url}/signals", json=body, headers=headers) as reply:
        return reply.status, (await reply.json()).get("item")


async def test_signals_and_answers_go_to_the_holder_or_get_503(github, cluster):
    holder = await cluster.holder()
    other = cluster.others(holder)[0]
    cluster.send_webhooks_to(other)
    assert await signal(github, other) == (201, "acme/app#1")

    await github.dev.comment(await github.dev.open_issue(), "/ask qa Ship it?")

    async def answer():
        request = (await github.lead.get_all("/repos/acme/app/issues"))[0]
        body = {"text": f"{request['title'][:3]} yes"}
        headers = {"Authorization": "Bearer another-secret"}
        reply = await github.session.post(f"{other.url}/answers", json=body, headers=headers)
        return (await reply.json()).get("answers")

    assert [each["item"] for each in await eventually(answer)] == ["acme/app#3"]
    holder.kill()
    assert await signal(github, other) == (503, None)
    await cluster.holder()
    assert await signal(github, other) == (200, "acme/app#1")


async def test_any_replica_takes_a_webhook_and_another_takes_over_from_the_killed(github, cluster):
    holder = await cluster.holder()
    cluster.send_webhooks_to(cluster.others(holder)[0])
    await has_one_winner(github, await race_for_a_task(github))
    told = await turn_of(github, "qa")
    await is_told_once(github, told)
    waiting = await turn_of(github, "qa")
    holder.kill()
    await has_one_winner(github, await race_for_a_task(github))
    assert await cluster.holder() is not holder
    await is_told_once(github, waiting)
    assert len(await github.said(told)) == 1


async def test_a_holder_frozen_past_its_lease_writes_nothing_that_it_had_decided(github, cluster):
    holder = await cluster.holder()
    cluster.send_webhooks_to(cluster.others(holder)[0])
    limit = {"fault": "secondary_limit", "match": "addComment", "retry_after": 2}
    await github.faults(next=[limit])
    task = await race_for_a_task(github)
    await github.until(lambda: any(request.status == 403 for request in github.sandbox.requests))
    holder.freeze()  # With the task's first card decided, and waiting to be sent.
    await has_one_winner(github, task)
    holder.thaw()

    async def noticed():
        return "lease lost" in holder.log.read_text()

    await eventually(noticed)
    await has_one_winner(github, await race_for_a_task(github))
    await has_one_winner(github, task)


async def test_without_nats_nobody_writes_and_afterwards_nothing_is_lost(github, cluster):
    holder = await cluster.holder()
    cluster.send_webhooks_to(holder)
    cluster.nats.kill()
    task = await race_for_a_task(github)

    async def stood_down():
        return not await holder.gauge("queue_depth")

    await eventually(stood_down)
    assert await holder.get("/readyz") is None
    assert await github.app_comments(task, "card") == []
    cluster.nats.start()
    await has_one_winner(github, task)
    heir = await cluster.holder()
    cluster.send_webhooks_to(cluster.others(heir)[0])
    assert await heir.stop() == 0
    await has_one_winner(github, await race_for_a_task(github))
