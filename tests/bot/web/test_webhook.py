import asyncio
import json
from urllib.parse import urlencode

import pytest
from structlog.testing import capture_logs

from bot.config.environment import SettingsError
from bot.engine.state.hints import ItemHint
from bot.web.server import serving
from bot.web.webhook import MAX_BODY, _AcceptedLog
from tests.bot.web.deliveries import Listener, app_for, deliver, headers, payload

OPENED = payload(action="opened", issue={"number": 5, "title": "naïve 🙂 a+b&c"})
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture
def engine():
    return Listener()


@pytest.fixture
async def client(aiohttp_client, engine):
    return await aiohttp_client(app_for(engine))


async def test_a_signed_delivery_reaches_the_engine_as_json_or_as_a_form(client, engine):
    form = urlencode({"payload": json.dumps(OPENED, ensure_ascii=False)}).encode()
    assert await deliver(client, "issues", OPENED) == 202
    assert await deliver(client, "issues", form, FORM) == 202
    assert engine.hints == [ItemHint(1, 2, 5)] * 2


@pytest.mark.parametrize("signature", [None, "", "sha256=", "sha256=" + "0" * 64, "sha256=é"])
async def test_a_bad_or_missing_signature_gets_401(client, engine, signature):
    assert await deliver(client, "issues", OPENED, {"X-Hub-Signature-256": signature}) == 401
    assert engine.hints == []


async def test_with_no_secret_not_even_an_empty_key_is_accepted(aiohttp_client, engine):
    client = await aiohttp_client(app_for(engine, secret=""))
    assert await deliver(client, "issues", OPENED, secret="") == 401


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"null", b"\xff", b"[" * 100_000, payload(), payload(issue={"number": []})],
    ids=lambda body: str(body)[:12],
)
async def test_a_malformed_body_gets_400(client, body):
    assert await deliver(client, "issues", body) == 400


async def test_a_form_without_a_payload_or_a_delivery_without_an_event_gets_400(client):
    assert await deliver(client, "issues", b"a=b", FORM) == 400
    assert await deliver(client, "issues", OPENED, {"X-GitHub-Event": None}) == 400


async def test_an_unknown_event_gets_202(client, engine):
    assert await deliver(client, "not_invented_yet", OPENED) == 202
    assert engine.hints == []


@pytest.mark.filterwarnings("ignore:Sending a large body")
async def test_a_body_of_25_mb_is_read(client):
    assert await deliver(client, "issues", json.dumps(OPENED).encode().ljust(MAX_BODY)) == 202


async def test_a_larger_body_is_refused_before_it_is_sent(client):
    reader, writer = await asyncio.open_connection(client.host, client.port)
    writer.write(b"POST /webhook HTTP/1.1\r\nHost: x\r\n")
    writer.write(b"Content-Length: %d\r\n\r\n" % (MAX_BODY + 1))
    assert b" 413 " in await reader.readline()
    writer.close()


async def test_a_larger_body_of_unstated_length_is_refused_too(client):
    async def megabytes():
        for _ in range(26):
            yield bytes(1024 * 1024)

    reply = await client.post("/webhook", data=megabytes(), headers=headers("issues", b""))
    assert reply.status == 413


async def test_a_full_queue_gets_503(client, engine):
    engine.full = True
    assert await deliver(client, "issues", OPENED) == 503


async def test_the_log_names_the_delivery_and_the_item(client):
    with capture_logs() as lines:
        await deliver(client, "issues", OPENED)
    assert [(line["delivery"], line["item"]) for line in lines] == [("d-1", "acme/app#5")]


async def test_a_burst_is_a_few_lines_that_name_every_delivery():
    accepted = _AcceptedLog()
    with capture_logs() as lines:
        for number in range(100):
            accepted.note(f"d-{number}", "issues", OPENED, [ItemHint(1, 2, number)])
        accepted.flush()
    *singles, rest = lines
    assert [line["delivery"] for line in singles] == [f"d-{n}" for n in range(5)]
    assert rest["deliveries"].split(",") == [f"d-{n}" for n in range(5, 100)]


async def test_a_burst_just_before_shutdown_is_logged_whole(client, monkeypatch):
    monkeypatch.setattr(_AcceptedLog, "WINDOW", 3600)
    with capture_logs() as lines:
        for number in range(7):
            await deliver(client, "issues", OPENED, {"X-GitHub-Delivery": f"d-{number}"})
        await client.close()
    assert lines[-1].get("deliveries") == "d-5,d-6"


async def test_it_is_alive_at_once_and_ready_after_the_first_sweep(client, engine):
    assert (await client.get("/healthz")).status == 200
    assert (await client.get("/readyz")).status == 503
    engine.ready = True
    assert (await client.get("/readyz")).status == 200


async def test_a_port_in_use_is_explained(client, engine):
    with pytest.raises(SettingsError, match=r"already in use.*--port"):
        async with serving(app_for(engine), client.host, client.port):
            pass
