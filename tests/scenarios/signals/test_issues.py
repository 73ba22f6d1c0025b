import asyncio

import pytest

from tests.world import AGENTS, ROOT


async def test_it_is_acknowledged_with_an_issue_that_has_an_owner_and_a_wake(world, monitor):
    reply = await monitor.send(body="503 from /", url="https://status.example.com/a(b)")
    issue = await world.lead.send("GET", reply.item.path)
    assert (reply.status, issue["title"]) == (201, "a is down")
    assert "503 from /" in issue["body"]
    assert "(https://status.example.com/a%28b%29)" in issue["body"]
    born_with = {label["name"] for label in issue["labels"]}
    assert born_with == {"type:signal", "state:ready", "next:operator", "wake:now"}
    assert await world.labels(reply.item) == born_with
    assert "Signal from `uptime`: firing" in await world.card(reply.item)
    [notice] = await world.told(reply.item)
    assert notice.startswith("@lead")


@pytest.mark.parametrize(
    ("policy", "labels"),
    [
        ("signals: {next: qa, wake: 4h}", {"next:qa", "wake:time"}),
        ("routes: [{labels: ['type:signal'], next: dev}]", {"next:dev", "wake:now"}),
        ("signals: {wake: ci}", {"next:operator", "wake:now"}),
    ],
)
async def test_the_policy_names_the_owner_and_the_wake(world, monitor, policy, labels):
    await world.set_policy(policy)
    assert labels <= await world.labels((await monitor.send()).item)


async def test_the_same_signal_at_once_gives_one_issue(monitor):
    replies = await asyncio.gather(*(monitor.send() for _ in range(10)))
    assert sorted(reply.status for reply in replies) == [200] * 9 + [201]
    assert len(await monitor.issues()) == 1
    assert (await monitor.send(source="another")).status == 201


async def test_it_keeps_its_issue_after_an_edit_a_year_closed_and_a_restart(world, monitor):
    item = (await monitor.send("a", group="web")).item
    for id in range(32):  # More comments than one page holds.
        await monitor.send(id, group="web")
    body = (await world.issue(item))["body"]
    await world.lead.edit(item, body=f"{body}\r\n\r\nIt was DNS.", state="closed")
    await world.advance(days=365)
    await world.restart()
    replies = [await monitor.send("a"), await monitor.send(31, group="web"), await monitor.send(0)]
    assert {(reply.status, reply.item) for reply in replies} == {(200, item)}
    assert await monitor.states() == ["closed"]


async def test_a_group_shares_its_open_issue_and_only_that(world, monitor):
    first = await monitor.send("a", group="web")
    await world.restart()
    second = await monitor.send("b", group="web", body="since noon")
    assert (second.status, second.item) == (200, first.item)
    [joined] = await world.app_comments(first.item, "relay")
    assert "b is down" in joined["body"] and "since noon" in joined["body"]
    assert "2 signals" in await world.card(first.item)
    await world.lead.comment(first.item, "/close done restarted")
    assert (await monitor.send("c", group="web")).status == 201


async def test_a_group_closes_when_all_of_it_is_resolved(world, monitor):
    for id in "ab":
        item = (await monitor.send(id, group="web")).item
    await monitor.send("a", status="resolved")
    await world.restart()
    assert await monitor.states() == ["open"]
    for _ in range(2):
        assert (await monitor.send("b", status="Resolved", title=None)).item == item
    assert (await monitor.send("c", group="web")).item != item
    assert await world.labels(item) == {"type:signal", "state:done"}
    assert len(await world.app_comments(item, "relay")) == 3


async def test_a_signal_that_joins_as_the_issue_closes_brings_it_back(world, monitor):
    item = (await monitor.send("a", group="web")).item
    await world.faults(list_lag=60)
    await monitor.send("a", status="resolved")
    assert (await monitor.send("b", group="web")).item == item
    await world.advance(seconds=61)
    assert await monitor.states() == ["open"]
    assert {"next:operator", "wake:now"} <= await world.labels(item)


@pytest.mark.parametrize("taking", ["/own find the cause", "/claim"])
async def test_resolved_leaves_open_what_someone_has_taken(world, monitor, taking):
    await world.set_policy(f"{AGENTS}signals: {{next: backend}}")
    item = (await monitor.send()).item
    await world.codex.comment(item, taking)
    await monitor.send(status="resolved")
    assert await monitor.states() == ["open"]
    assert "`uptime`: resolved" in await world.card(item)


async def test_the_end_of_an_unknown_signal_opens_nothing(monitor):
    assert (await monitor.send(status="resolved"))[:2] == (200, {"item": None})
    assert await monitor.issues() == []


async def test_a_monitors_text_stays_text(world, monitor):
    marker = '<!-- wakeline:relay {"topic":"signal","data":{"source":"uptime","fired":["b"]}} -->'
    body = f"````\n@qa\n/close x\n### Research\nwhy?\n{marker}\n\x1b[31m" + "x" * 40_000
    item = (await monitor.send("a", body=body, title="@qa\nlook " * 50)).item
    written = (await world.issue(item))["body"]
    assert (written.count("```"), written.count("<!--"), "\x1b" in written) == (2, 1, False)
    assert "state:ready" in await world.labels(item)
    await world.restart()
    assert (await monitor.send("b")).status == 201


async def test_notes_in_the_first_format_are_read(world, monitor):
    [installation] = world.engine.installations.values()
    seed, *notes = (ROOT / "tests/formats/signal-notes-1.txt").read_text().splitlines()
    await installation.gateway.write(
        "POST", "/repos/acme/app/issues", {"title": "Down", "body": seed}
    )
    for note in notes:
        await installation.gateway.write(
            "POST", "/repos/acme/app/issues/1/comments", {"body": note}
        )
    await world.restart()
    assert (await monitor.send("c", status="resolved")).body == {"item": "acme/app#1"}
    assert await monitor.states() == ["closed"]
