import asyncio
import errno
import json
import os
import shutil

import pytest

from bot.cli.signals.outbox import Outbox
from tests.scenarios.signals.conftest import TOKEN
from tests.world import ROOT

DOWN = ("acme/app", "--source", "cron", "--id", "1", "--title", "Down", "--timeout", "0")


@pytest.fixture
def run(world, wakeline, monkeypatch, tmp_path):
    monkeypatch.setenv("WAKELINE_OUTBOX", str(tmp_path / "outbox"))
    monkeypatch.setenv("WAKELINE_SIGNAL_TOKEN", TOKEN)

    def run(*args):
        monkeypatch.setenv("WAKELINE_URL", world.app_url)
        return asyncio.to_thread(wakeline, "signal", *args)

    return run


async def kept(run):
    return [row["outcome"] for row in json.loads((await run("--list", "--json")).out)["signals"]]


async def test_a_delivered_signal_leaves_the_outbox(run):
    assert (await run(*DOWN))[:2] == (0, "acme/app cron 1 (firing): delivered. acme/app#1\n")
    assert json.loads((await run(*DOWN, "--json")).out)["item"] == "acme/app#1"
    assert await kept(run) == []


async def test_a_login_in_netrc_does_not_displace_the_token(run, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login dev password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert (await run(*DOWN)).code == 0


async def test_it_retries_within_its_time(world, run):
    await world.faults(
        next=[{"fault": "secondary_limit", "match": "POST /issues", "retry_after": 2}]
    )
    assert (await run(*DOWN, "--timeout", "120")).code == 0


async def test_what_waited_goes_first_with_the_next_signal(world, monitor, run):
    await world.faults(outage="app")
    assert [(await run(*DOWN)).code for _ in range(2)] == [3, 3]
    assert await kept(run) == ["waiting"]
    await world.recover()
    assert (await run(*DOWN, "--status", "resolved")).code == 0
    assert (await monitor.states(), await kept(run)) == (["closed"], [])


async def test_a_refused_signal_is_a_dead_letter_until_it_is_resent(monitor, run, monkeypatch):
    monkeypatch.setenv("WAKELINE_SIGNAL_TOKEN", "wrong")
    ran = await run(*DOWN)
    assert (ran.code, "401" in ran.out) == (1, True)
    monkeypatch.setenv("WAKELINE_SIGNAL_TOKEN", TOKEN)
    await run(*DOWN, "--id", "2")
    assert await kept(run) == ["dead"]
    assert (await run("--resend")).code == 0
    assert (len(await monitor.issues()), await kept(run)) == (2, [])


async def test_the_first_format_opens_and_a_later_one_is_left_alone(monitor, run, tmp_path):
    (outbox := tmp_path / "outbox").mkdir()
    shutil.copy(ROOT / "tests/formats/outbox-1.json", outbox / "fc755b00da8f97ba8e01824c.json")
    (outbox / "later.json").write_text('{"version": 2}')
    ran = await run("--resend")
    assert (ran.code, "later.json is damaged or from a later release" in ran.err) == (0, True)
    assert [issue["title"] for issue in await monitor.issues()] == ["The backup failed"]
    assert [path.name for path in outbox.iterdir()] == ["later.json"]


async def test_a_signal_with_a_later_field_is_kept_whole_until_it_is_sent(monitor, run, tmp_path):
    letter = json.loads((ROOT / "tests/formats/outbox-1.json").read_text())
    letter["signal"]["later"] = letter["later"] = [1]
    (outbox := tmp_path / "outbox").mkdir()
    (file := outbox / "fc755b00da8f97ba8e01824c.json").write_text(json.dumps(letter))
    box = Outbox(outbox)
    box.save(box.letters()[0].evolve(error="Refused."))
    kept = json.loads(file.read_text())
    assert kept["signal"]["later"] == kept["later"] == [1]
    assert (await run("--resend")).code == 0
    assert [issue["title"] for issue in await monitor.issues()] == ["The backup failed"]
    assert not file.exists()


@pytest.fixture(params=[("fsync", errno.ENOSPC), ("mkdir", errno.EROFS)], ids=["full", "read-only"])
def unwritable(request, monkeypatch):
    call, code = request.param

    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, call, refuse)
    return os.strerror(code)


async def test_a_signal_is_sent_though_it_cannot_be_kept(monitor, run, tmp_path, unwritable):
    ran = await run(*DOWN)
    assert (ran.code, unwritable in ran.err) == (0, True)
    assert [issue["title"] for issue in await monitor.issues()] == ["Down"]
    assert list(tmp_path.glob("outbox/*")) == []


async def test_one_that_is_neither_sent_nor_kept_is_not_said_to_wait(world, run, unwritable):
    await world.faults(outage="app")
    ran = await run(*DOWN)
    assert (ran.code, "neither delivered nor kept" in ran.err) == (2, True)
    assert "Kept" not in ran.out


async def test_wrong_usage_names_the_option(run):
    assert "--title: Field required" in (await run(*DOWN[:5])).err
    assert (await run(*DOWN, "--list")).code == 2
    assert await kept(run) == []
