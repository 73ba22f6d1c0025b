"""The tutorial's blocks, typed into one shell. Where a reader would look and wait, so does this."""

import asyncio
import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

import aiohttp

from tests.processes import ROOT, eventually, free_port

QUICKLY = {"WAKELINE_WRITE_INTERVAL": "0", "WAKELINE_LIST_LAG": "0"}
PROMISED = {
    "wakeline sandbox": ("{github}/repos/acme/app", "acme/app"),
    "wakeline serve": ("{app}/readyz", ""),
    "POST issues": ("{github}/repos/acme/app/issues/1/labels", "wake:claim"),
    "wakeline run": ("{github}/repos/acme/app/issues/2/labels", "next:operator"),
    "$code yes": ("{github}/repos/acme/app/commits/wakeline%2F1/check-runs", "Approved by lead"),
    "pulls/2/merge": ("{github}/repos/acme/app/issues/1/labels", "state:done"),
}
"""After the block that holds these words: an address, and what it comes to show."""


async def shows(url, words):
    with suppress(aiohttp.ClientError):
        async with aiohttp.request("GET", url, headers={"Authorization": "Bearer lead"}) as reply:
            return reply.ok and words in await reply.text()


async def test_the_tutorial_ends_in_an_agents_merged_pull_request(tmp_path):
    ports = {"4000": str(free_port()), "3000": str(free_port())}
    text = re.sub("|".join(ports), lambda it: ports[it[0]], (ROOT / "docs/tutorial.md").read_text())
    places = {
        "github": f"http://127.0.0.1:{ports['4000']}",
        "app": f"http://127.0.0.1:{ports['3000']}",
    }
    env = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "PYTHONPATH": str(ROOT)} | QUICKLY
    env["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    log, promised = tmp_path / "log", dict(PROMISED)
    shell = await asyncio.create_subprocess_exec(
        "bash", "-e", stdin=PIPE, stdout=PIPE, env=env, cwd=tmp_path, start_new_session=True
    )
    try:
        for block in re.findall(r"(?s)```sh\n(.*?)```", text):
            shell.stdin.write(f"{{\n{block}}} < /dev/null >> {log} 2>&1\necho typed\n".encode())
            assert await shell.stdout.readline() == b"typed\n", log.read_text()
            for words in [words for words in promised if words in block]:
                url, shown = promised.pop(words)
                await eventually(lambda: shows(url.format_map(places), shown), 40)  # noqa: B023
    finally:
        print(log.read_text())
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        await shell.communicate()
    assert promised == {}
    assert re.search(r"done +acme/app#1", log.read_text())
