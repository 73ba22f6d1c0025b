import pytest

from bot.config.environment import SettingsError
from bot.config.signal_tokens import SignalSettings
from tests.scenarios.signals.conftest import LIB_TOKEN, TOKEN


async def test_tokens(world, monitor):
    for token in (None, "wrong", TOKEN[:-1], "tökén", "acme/lib"):
        reply = await monitor.send(token=token)
        assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert (await monitor.send(token=LIB_TOKEN)).status == 403
    assert await monitor.issues() == []
    assert (await monitor.send(token=LIB_TOKEN, repo="ACME/lib")).body == {"item": "acme/lib#1"}
    assert (await monitor.send(token=LIB_TOKEN, repo="other/app")).status == 422


async def test_with_no_token_set_the_routes_are_off(world, monitor):
    del world.env["WAKELINE_SIGNAL_TOKEN"]
    await world.restart()
    for path in ("/signals", "/signals/alertmanager"):
        assert (await monitor.post(path, json={})).status == 404


@pytest.mark.parametrize("setting", ["s3cret acme/app,acme/lib", "s3cret other", "s3cretö"])
def test_a_slip_in_the_setting_is_refused_without_showing_it(setting):
    with pytest.raises(SettingsError, match="WAKELINE_SIGNAL_TOKEN") as refusal:
        SignalSettings.of({"WAKELINE_SIGNAL_TOKEN": setting})
    assert "s3cret" not in str(refusal.value)


async def test_a_bad_body_is_told_its_field(monitor):
    slips = [
        *({"repo": repo} for repo in ("app", "acme/elsewhere", None)),
        *({"id": id} for id in (" ", "x" * 201, ["a"], "\ud83d")),
        *({"title": title} for title in (None, " \n")),
        {"source": None},
        {"status": "ok"},
        {"staus": "resolved"},
        {"url": "javascript:alert(1)"},
    ]
    for slip in slips:
        reply = await monitor.send(**slip)
        assert (reply.status, [reply.body["field"]]) == (422, list(slip))
    for data in (b"", b"{", b"[]", b"\xff", b"[" * 60_000):
        assert (await monitor.post("/signals", data=data)).status == 422
    assert await monitor.issues() == []


async def test_an_oversized_body_is_refused_whether_or_not_it_says_its_length(monitor):
    async def chunks():
        yield b" " * 70_000

    assert (await monitor.send(body="x" * 70_000)).status == 413
    assert (await monitor.post("/signals", data=chunks())).status == 413


async def test_while_github_is_down_nothing_is_acknowledged(world, monitor):
    await world.faults(outage="app")
    reply = await monitor.send()
    assert (reply.status, int(reply.headers["Retry-After"]) > 0) == (503, True)
    await world.recover()
    assert (await monitor.send()).status == 201
