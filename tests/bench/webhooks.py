"""Signed webhooks a second: `serve` and two peers take turns on one core, under the same load."""

import asyncio
import json
import re
import statistics
import subprocess
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import aiohttp

from tests.bench.rig import (
    at_rest,
    cpu_seconds,
    installed,
    measured,
    scratch,
    serving,
    unlimited_github,
)
from tests.bench.table import Row
from tests.bot.web.deliveries import headers
from tests.processes import ROOT, Process, Serve, eventually, free_port

PEERS = Path(__file__).parent / "peers"
MODULES = ROOT / ".cache" / "peers" / "node_modules"
EVENT, PULLS, SIZE = "pull_request", 50, 20_000
CONNECTIONS, ROUNDS, SECONDS = 32, 3, 3


class Round(NamedTuple):
    rate: float
    cpu_each: float


class Peer(Process):
    def __init__(self, command, home, env):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(command, home, env | {"HOST": "127.0.0.1", "PORT": str(port)})

    async def listens(self):
        assert self.alive, self.log.read_text()
        try:
            async with aiohttp.request("GET", self.url):
                return True
        except aiohttp.ClientError:
            return False


async def measure():
    async with unlimited_github() as github:
        with scratch() as home, ExitStack() as running:
            files = write_requests(await payloads(github), github.env, home)
            peers = [running.enter_context(measured(each)) for each in make_peers(github.env, home)]
            serve = running.enter_context(serving(github))
            await asyncio.gather(at_rest(serve), *(eventually(peer.listens) for peer in peers))
            github.sandbox.requests.clear()
            receivers = dict(zip([serve, *peers], ["202", "200", "202"], strict=True))
            rounds = [
                [await flood(*receiver, files) for receiver in receivers.items()]
                for _ in range(1 + ROUNDS)
            ]
        reads = sum(request.operation == "Item" for request in github.sandbox.requests)
        assert reads >= PULLS, "The webhooks were not acted on."
    return rows(*(median(each) for each in zip(*rounds[1:], strict=True)))


async def payloads(github):
    """A payload that GitHub really sent, with the ids of the sandbox's pull requests."""
    events = json.loads(
        (MODULES / "@octokit/webhooks-examples/api.github.com/index.json").read_bytes()
    )
    [examples] = (event["examples"] for event in events if event["name"] == EVENT)
    sample = min(examples, key=lambda example: abs(len(compact(example)) - SIZE))
    world = github.sandbox.world
    place = {
        "installation": {"id": world.installations[0].id},
        "repository": sample["repository"] | {"id": world.repo("acme/app").id},
    }
    numbers = [(await github.dev.open_pull()).number for _ in range(PULLS)]
    return [
        compact(sample | place | {"number": n, EVENT: sample[EVENT] | {"number": n}})
        for n in numbers
    ]


def compact(payload):
    return json.dumps(payload, separators=(",", ":")).encode()


def write_requests(bodies, env, folder):
    files = [folder / f"{n}.http" for n in range(len(bodies))]
    for file, body in zip(files, bodies, strict=True):
        assert len(body) >= SIZE
        fields = headers(EVENT, body, env["GITHUB_WEBHOOK_SECRET"])
        fields |= {"Host": "127.0.0.1", "Content-Length": len(body)}
        fields["X-GitHub-Delivery"] = uuid.uuid4()
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        file.write_bytes(f"POST /webhook HTTP/1.1\r\n{head}\r\n".encode() + body)
    return files


def make_peers(env, home):
    secret = {"WEBHOOK_SECRET": env["GITHUB_WEBHOOK_SECRET"]}
    app = secret | {
        "APP_ID": env["GITHUB_APP_ID"],
        "PRIVATE_KEY": env["GITHUB_PRIVATE_KEY"],
        "GHE_PROTOCOL": "http",
        "GHE_HOST": env["GITHUB_API_URL"].removeprefix("http://"),
        "NODE_ENV": "production",
        "WEBHOOK_PATH": "/webhook",
    }
    probot = [installed("node"), MODULES / ".bin" / "probot", "run", PEERS / "probot.mjs"]
    bare = [sys.executable, PEERS / "bare.py"]
    return Peer(probot, home / "probot", app), Peer(bare, home / "bare", secret)


async def flood(receiver, status, files):
    wrk = [installed("wrk"), "-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--timeout", "10s"]
    command = [*wrk, "-s", PEERS / "deliveries.lua", receiver.url, "--", *files]
    before = cpu_seconds(receiver)
    load = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
    output = (await load.communicate())[0].decode()
    spent = cpu_seconds(receiver) - before
    counts = {name: float(value) for name, value in re.findall(r"(?m)^(\w+)=(\S+)", output)}
    assert counts.keys() == {"seconds", "failures", status} and not counts["failures"], output
    if isinstance(receiver, Serve):
        await at_rest(receiver)  # What it has queued must not run in a peer's turn.
    return Round(counts[status] / counts["seconds"], spent / counts[status])


def median(rounds):
    return Round(*map(statistics.median, zip(*rounds, strict=True)))


def rows(ours, probot, bare):
    def figures(round):
        return f"{round.rate:,.0f} ({round.cpu_each * 1e6:,.0f} µs of CPU each)"

    node = subprocess.check_output(["node", "--version"], text=True).strip()
    lead, share = ours.rate / probot.rate, ours.rate / bare.rate
    return [
        Row("Webhooks a second: `serve`, verified and queued", figures(ours)),
        Row(f"Webhooks a second: Probot doing nothing, Node {node}", figures(probot)),
        Row("Webhooks a second: bare aiohttp with HMAC", figures(bare)),
        Row("Webhooks: `serve` against Probot", f"{lead:.2f} times", "1.5 times", lead >= 1.5),
        Row("Webhooks: `serve` against bare aiohttp", f"{share:.0%}", "70%", share >= 0.7),
    ]
