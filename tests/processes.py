"""Real processes on loopback: `wakeline serve`, and a NATS server."""

import asyncio
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import aiohttp
import pytest

ROOT = Path(__file__).parent.parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


async def eventually(holds, within=90, every=0.05):
    """Wait until `holds()` gives something true, and return that."""
    async with asyncio.timeout(within):
        while not (found := await holds()):
            await asyncio.sleep(every)
    return found


class Process:
    """It can be started again after it is killed. All its output goes to `log`."""

    def __init__(self, command, home, env=None, cwd=None):
        home.mkdir(parents=True, exist_ok=True)
        self._command, self._cwd, self.log = list(map(str, command)), cwd or home, home / "log"
        self._env = {"PATH": os.environ["PATH"], "HOME": str(home)} | (env or {})
        self._running = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def pid(self):
        return self._running.pid

    @property
    def alive(self):
        return self._running is not None and self._running.poll() is None

    def start(self):
        with self.log.open("a") as log:
            self._running = subprocess.Popen(
                self._command, cwd=self._cwd, env=self._env, stdout=log, stderr=log
            )

    def kill(self):
        self._running.kill()
        self._running.wait()

    async def stop(self):
        self._running.terminate()
        return await asyncio.to_thread(self._running.wait)

    def freeze(self):
        self._running.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._running.send_signal(signal.SIGCONT)

    def megabytes(self, field="VmRSS"):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1000


class Serve(Process):
    def __init__(self, home, env, *options):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [sys.executable, "-m", "bot", "serve", "--port", port, *options]
        super().__init__(command, home, env | {"PYTHONPATH": str(ROOT)})

    async def get(self, path):
        """The text of a 200, or None."""
        assert self.alive, self.log.read_text()[-3000:]
        with suppress(aiohttp.ClientError, TimeoutError):
            async with asyncio.timeout(5), aiohttp.request("GET", self.url + path) as reply:
                return await reply.text() if reply.ok else None

    async def ready(self, within=90):
        await eventually(lambda: self.get("/readyz"), within)

    async def gauge(self, name):
        """Its values, one for each installation that this process writes for."""
        text = await self.get("/metrics") or ""
        return [float(value) for value in re.findall(rf"(?m)^wakeline_{name}\S* (\S+)", text)]


class Nats(Process):
    def __init__(self, home):
        program = shutil.which("nats-server", path=f"{os.environ['PATH']}:/usr/sbin")
        if program is None:
            pytest.skip("nats-server is not installed")
        port = free_port()
        self.url = f"nats://127.0.0.1:{port}"
        super().__init__([program, "-js", "-sd", home, "-a", "127.0.0.1", "-p", port], home)
