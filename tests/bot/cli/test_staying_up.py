"""Real processes: one writer on a machine, and a start without GitHub."""

import pytest

from bot.cli.machine_lock import machine_lock
from bot.config.settings import Settings
from bot.engine.state.second_writer import SecondWriter
from tests.bot.github.http.scripted import private_key
from tests.processes import Serve, eventually


async def test_a_second_writer_stands_down_wherever_it_is_started(github, tmp_path):
    elsewhere = {name: str(tmp_path) for name in ("TMPDIR", "XDG_RUNTIME_DIR", "XDG_STATE_HOME")}
    env = github.env | elsewhere
    with Serve(tmp_path / "first", github.env) as first:
        await first.ready()
        for command in (["sweep"], ["serve", "--port", "0"]):
            ran = await github.run(*command, cwd=tmp_path, env=env)
            assert (ran.code, ran.err.count("\n"), "stands down" in ran.err) == (4, 1, True)
        assert await first.get("/readyz")
    assert (await github.run("sweep", cwd=tmp_path, env=env)).code == 0


async def test_replicas_share_the_lock_and_another_app_has_its_own(github, monkeypatch):
    monkeypatch.setattr("bot.cli.machine_lock.PATIENCE", 0)
    ours = Settings.of(github.env)
    of_a_new_sandbox = Settings.of(github.env | {"GITHUB_PRIVATE_KEY": private_key()})
    by_client_id = Settings.of(github.env | {"GITHUB_APP_ID": "Iv1.0123"})
    with (
        machine_lock(ours, shared=True),
        machine_lock(ours, shared=True),
        machine_lock(of_a_new_sandbox),
        pytest.raises(SecondWriter),
        machine_lock(by_client_id),
    ):
        pass


async def test_it_runs_where_no_lock_can_be_made(github, monkeypatch, tmp_path, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setattr("bot.cli.machine_lock.lock_path", lambda _: tmp_path / "file" / "lock")
    with machine_lock(Settings.of(github.env)):
        assert "running without a lock" in caplog.text


async def test_serve_waits_for_github_with_its_port_open(github, tmp_path):
    tokens = {"WAKELINE_SIGNAL_TOKEN": "secret", "WAKELINE_ANSWER_TOKEN": "lead=secret"}
    signal = {"repo": "acme/app", "source": "cron", "id": "1", "title": "Down"}

    async def post(path, body):
        headers = {"Authorization": "Bearer secret"}
        return (await github.session.post(serve.url + path, json=body, headers=headers)).status

    async def has_given_up_once():
        return "waiting to start" in serve.log.read_text()

    await github.faults(outage=True)
    with Serve(tmp_path, github.env | tokens) as serve:
        await eventually(has_given_up_once)
        assert (await serve.get("/healthz"), await serve.get("/readyz")) == ("ok\n", None)
        assert await serve.gauge("installations") == []
        assert await post("/signals", signal) == await post("/answers", {"text": "K7Q yes"}) == 503
        await github.faults(outage=False)
        await serve.ready()
        assert await serve.gauge("installations") == [1]
        assert await post("/signals", signal) == 201
