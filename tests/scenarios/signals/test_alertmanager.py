import asyncio
import json
import shutil
import socket
from contextlib import suppress
from datetime import UTC, datetime

import aiohttp
import pytest

from bot.demo.people import Item
from tests.scenarios.signals.conftest import LIB_TOKEN, TOKEN

PROGRAM = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")
PATH = "/signals/alertmanager"


def notification(count=1, status="firing", start="2027-01-15T09:00:00Z"):
    alert = {"status": status, "labels": {"alertname": "Down"}, "startsAt": start}
    alerts = [alert | {"fingerprint": f"{n:016x}"} for n in range(count)]
    return {"groupKey": "{}:{}", "commonLabels": {"repo": "acme/app"}, "alerts": alerts}


async def test_a_large_group_costs_few_writes_and_a_new_start_is_a_new_signal(world, monitor):
    first = await monitor.post(PATH, json=notification(250))
    assert (await monitor.post(PATH, json=notification(250)))[:2] == (200, first.body)
    await monitor.post(PATH, json=notification(250, "resolved"))
    await monitor.post(PATH, json=notification(start="2027-01-16T09:00:00Z"))
    assert await monitor.states() == ["closed", "open"]
    assert len(await world.app_comments(first.item, "relay")) <= 10


LATER = "2027-01-15T09:04:00.5Z"


@pytest.mark.parametrize("is_heard_firing", [True, False])
async def test_a_new_start_ends_the_one_that_it_replaced(world, monitor, is_heard_firing):
    await monitor.post(PATH, json=notification(3))
    if is_heard_firing:
        await monitor.post(PATH, json=notification(3, start=LATER))
        await monitor.post(PATH, json=notification(3, "resolved"))
    await world.restart()
    assert await monitor.states() == ["open"]
    await monitor.post(PATH, json=notification(3, "resolved", LATER))
    assert await monitor.states() == ["closed"]


async def test_an_issue_that_was_left_open_closes_with_any_later_notification(
    world, monitor, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("contracts.signals.alertmanager.outlived", lambda *_: [])
        for sent in (notification(), notification(start=LATER), notification(1, "resolved", LATER)):
            await monitor.post(PATH, json=sent)
    await world.restart()
    assert await monitor.states() == ["open"]
    other = notification() | {"groupKey": "other"}
    other["alerts"][0]["fingerprint"] = "f" * 16
    await monitor.post(PATH, json=other)
    assert await monitor.states() == ["closed", "open"]


async def test_refusals(monitor):
    assert (await monitor.post(PATH, LIB_TOKEN, json=notification())).status == 403
    for path, change, field in [
        (PATH, {"commonLabels": {}}, "repo"),
        (f"{PATH}?repo=app", {}, "repo"),
        (PATH, {"alerts": [{"status": "firing"}]}, "alerts.0.labels"),
    ]:
        reply = await monitor.post(path, json=notification() | change)
        assert (reply.status, reply.body["field"]) == (422, field)


@pytest.fixture
async def alertmanager(world, tmp_path):
    """The real one, on loopback and with no cluster. Yields a function that gives it alerts."""
    hook = {
        "url": f"{world.app_url}{PATH}?repo=acme/app",
        "http_config": {"authorization": {"credentials": TOKEN}},
    }
    route = {"group_by": ["alertname"], "group_wait": "0s", "group_interval": "1s"}
    receivers = [{"name": "wakeline", "webhook_configs": [hook]}]
    config = tmp_path / "alertmanager.yml"
    config.write_text(
        json.dumps({"route": route | {"receiver": "wakeline"}, "receivers": receivers})
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    process = await asyncio.create_subprocess_exec(
        *(PROGRAM, f"--config.file={config}", f"--storage.path={tmp_path}"),
        *(f"--web.listen-address={address}", "--cluster.listen-address="),
    )

    async def alert(host, **more):
        labels, notes = {"alertname": "DiskFull", "host": host}, {"summary": "No room"}
        alerts = [
            {"labels": labels, "annotations": notes, "startsAt": "2020-01-01T00:00:00Z"} | more
        ]
        async with asyncio.timeout(60):
            while True:
                with suppress(aiohttp.ClientConnectionError):
                    url = f"http://{address}/api/v2/alerts"
                    async with world.session.post(url, json=alerts, raise_for_status=True):
                        return
                await asyncio.sleep(0.05)

    yield alert
    process.terminate()
    await process.wait()


@pytest.mark.skipif(not PROGRAM, reason="Alertmanager is not installed (prometheus-alertmanager).")
async def test_the_real_one_opens_joins_and_closes_an_issue(world, monitor, alertmanager):
    async def until(words):
        async with asyncio.timeout(60):
            while not (await monitor.issues() and words in await world.card(Item("acme/app", 1))):
                await asyncio.sleep(0.1)

    await alertmanager("db1")
    await until("firing")
    await alertmanager("db2")
    await until("2 signals")
    for host in ("db1", "db2"):
        await alertmanager(host, endsAt=datetime.now(UTC).isoformat())
    await until("resolved")
    [issue] = await monitor.issues()
    assert (issue["title"], issue["state"]) == ("DiskFull: No room", "closed")
    assert "host: db1" in issue["body"]
