"""`serve`, `sweep` and `sandbox` as real processes."""

import asyncio
import html
import json
import os
import re
import signal
import sys
from contextlib import asynccontextmanager

import pytest

from tests.processes import ROOT, eventually

ADDRESS = r"http://127\.0\.0\.1:\d+"

pytestmark = pytest.mark.usefixtures("empty_home")


@asynccontextmanager
async def started(*args, env):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot", *args),
        env=os.environ | env | {"PYTHONPATH": str(ROOT)},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def printed(process, pattern):
    seen = ""
    async for line in process.stdout:
        seen += line.decode()
        if found := re.search(pattern, seen):
            return found[0]
    pytest.fail(f"It ended without printing {pattern}:\n{seen}")


async def ended(process):
    output = await process.stdout.read()
    return await process.wait(), output.decode()


async def hand_on(github, title="Work"):
    item = await github.dev.open_issue(title)
    await github.dev.comment(item, "/next qa wake=3d")
    return item


async def handed_on(github, item):
    async def is_labelled():
        return "next:qa" in await github.labels(item)

    await eventually(is_labelled)


async def ready_at(github, process):
    url = await printed(process, rf'(?<="url": "){ADDRESS}')

    async def is_ready():
        return (await github.session.get(f"{url}/readyz")).ok

    await eventually(is_ready)
    return url


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
async def test_serve_answers_webhooks_and_stops_cleanly(github, stop):
    async with started("serve", "--port", "0", env=github.env) as process:
        github.sandbox.webhook_url = f"{await ready_at(github, process)}/webhook"
        await handed_on(github, await hand_on(github))
        process.send_signal(stop)
        code, output = await ended(process)
    assert (code, "Traceback" in output) == (0, False)


@pytest.mark.parametrize("route", ["/app", "/app/installations"])
async def test_the_app_waits_out_a_rate_limit_that_it_meets_at_the_start(github, route, caplog):
    """In this process: a limited App asks GitHub nothing, so it would not see the clock jump."""
    item = await hand_on(github)
    await github.faults(next=[{"fault": "primary_limit", "match": route, "retry_after": 300}])
    starting = asyncio.create_task(github.start())
    await github.until(lambda: "waiting to start" in caplog.text)
    assert not github.engine.ready
    await github.advance(seconds=301)
    await starting
    await handed_on(github, item)


async def test_with_poll_neither_webhook_nor_secret_is_needed(github):
    env = github.env | {"GITHUB_WEBHOOK_SECRET": "", "WAKELINE_POLL_INTERVAL": "0.1"}
    async with started("serve", "--poll", "--port", "0", env=env) as process:
        url = await ready_at(github, process)
        await handed_on(github, await hand_on(github))
        assert (await github.session.post(f"{url}/webhook", json={})).status == 401


async def test_serve_goes_from_the_setup_page_to_the_app_without_a_restart(github, tmp_path):
    http, own = github.session, f"GITHUB_API_URL={github.sandbox.url}\nWAKELINE_ACCOUNTS=far\n"
    (tmp_path / ".env").write_text(own)
    saved = tmp_path / "config/wakeline/app.env"
    async with started("serve", "--port", "0", env={}) as process:
        link = await printed(process, rf"{ADDRESS}/setup\S+")
        text = await (await http.post(link, data={"login": "acme"})).text()
        action, manifest = map(html.unescape, re.findall(r'(?:action|value)="([^"]*)"', text))
        done = await http.post(action, data={"manifest": manifest, "name": "Mine"})
        assert "Mine is registered" in await done.text()
        serving = json.loads(await printed(process, r'\{.*"serving".*'))
        assert (serving["app"], serving["poll"]) == ("mine[bot]", True)
        assert link.startswith(url := serving["url"])
        install = re.search(r'href="(\S+/new)"', await (await http.get(done.url)).text())[1]
        await http.post(install)
        async with asyncio.timeout(30):  # A listing in every sixth poll would take a minute.
            await printed(process, "acme/app.*watching")

        with saved.open("a") as file:
            file.write("WAKELINE_ANSWER_TOKEN=no-name\n")
        await printed(process, "keeping the old settings")
        saved.write_text(saved.read_text().replace("no-name", "lead=lead-secret"))
        await printed(process, '"serving"')
        form = {"token": "lead-secret"}
        assert (await http.post(f"{url}/signin", data=form)).status == 200
    assert (saved.stat().st_mode & 0o777, (tmp_path / ".env").read_text()) == (0o600, own)
    assert "WAKELINE_ACCOUNTS=far" in saved.read_text()
    (elsewhere := tmp_path / "site").mkdir()
    (elsewhere / ".env").write_text("PORT=unix:/run/site.sock")
    ran = await github.run("sweep", cwd=elsewhere, env={"XDG_CONFIG_HOME": str(saved.parents[1])})
    assert ran.code == 0, ran.err


async def test_after_kill_9_a_new_process_on_an_empty_disk_finishes_the_work(github, tmp_path):
    items = [await hand_on(github, f"Work {number}") for number in range(12)]
    slowly = github.env | {"WAKELINE_WRITE_INTERVAL": "0.1"}
    async with started("serve", "--port", "0", env=slowly) as process:
        await eventually(lambda: github.app_comments(items[0], "card"))
        process.kill()
    assert not all([await github.labels(item) for item in items]), "It was killed too late."
    assert list(tmp_path.iterdir()) == []

    assert (await github.run("sweep", cwd=tmp_path, env=github.env)).code == 0
    undisturbed = await hand_on(github)
    await github.sweep_once()
    expected = await outcome(github, undisturbed)
    assert "next:qa" in expected["labels"]
    for item in items:
        assert await outcome(github, item) == expected


async def outcome(github, item):
    command, *replies = await github.lead.get_all(f"{item.path}/comments")
    return {
        "labels": await github.labels(item),
        "replies": len(replies),
        "thumbs": await github.thumbs(item, command),
        "entries": len((await github.stored(item)).ledger),
    }


async def test_a_sweep_that_github_stops_answering_exits_with_3(github, tmp_path):
    await hand_on(github)
    limit = {"fault": "secondary_limit", "match": "addComment", "retry_after": 3600}
    await github.faults(next=[limit])
    ran = await github.run("sweep", "acme/app", cwd=tmp_path, env=github.env)
    assert (ran.code, "acme/app#1: " in ran.err) == (3, True), ran.err


@pytest.mark.parametrize(
    ("args", "changed", "code", "advice"),
    [
        (["serve"], {"GITHUB_WEBHOOK_SECRET": ""}, 2, "--poll"),
        (["serve"], {"GITHUB_PRIVATE_KEY": "not a key"}, 2, ".pem"),
        (["serve"], {"GITHUB_APP_ID": "999999"}, 1, "GITHUB_APP_ID"),
        (["sweep", "acme/typo"], {}, 1, "acme/typo"),
    ],
)
async def test_a_wrong_setting_or_name_is_one_line(github, tmp_path, args, changed, code, advice):
    ran = await github.run(*args, cwd=tmp_path, env=github.env | changed | {"PORT": "0"})
    assert (ran.code, ran.err.count("\n"), advice in ran.err) == (code, 1, True), ran.err


async def test_the_sandbox_runs_until_it_is_stopped(github, tmp_path):
    async with started("sandbox", "--port", "0", env={}) as process:
        url = await printed(process, ADDRESS)
        settings = await (await github.session.get(f"{url}/_sandbox/env")).json()
        assert settings["GITHUB_API_URL"] == url
        second = await github.run("sandbox", "--port", url.rpartition(":")[2], cwd=tmp_path)
        assert (second.code, "--port" in second.err) == (2, True)
        process.terminate()
        assert await process.wait() == 0
