"""The inbox of the one operator, with 10,000 open items and a dozen agents."""

import time
from statistics import median

import aiohttp

from bot.demo.people import REPO
from tests.backlog import enrol_kinds
from tests.bench.rig import at_rest, cpu_seconds, serving, unlimited_github
from tests.bench.table import at_most, under
from tests.bot.web.sessions import sign_in

TOKEN, LOADS = "t" * 40, 50
AGENTS = (f'  agent-{n}: {{accounts: ["codex[bot]"], lanes: [backend]}}\n' for n in range(12))
POLICY = f"operators: [lead]\ndurations: {{idle_lane: 30d}}\nactors:\n{''.join(AGENTS)}"
KINDS = [
    (["next:qa", "wake:2w"], 6000),
    (["state:ready", "next:backend"], 2000),
    (["next:qa", "wake:2d"], 500),
    (["next:lead", "wake:2d"], 500),
    (["state:backlog"], 1000),
]
"""Parked, ready, another's turn, the operator's turn, and stalled for want of an owner."""


async def measure():
    async with unlimited_github() as github:
        github.env["WAKELINE_ANSWER_TOKEN"] = f"lead={TOKEN}"
        await github.set_policy(POLICY)
        await enrol_kinds(github, [REPO], KINDS, body="### Goal\nA cache\n### Acceptance\nIn use")
        with serving(github) as serve:
            await at_rest(serve)
            async with aiohttp.ClientSession(serve.url) as http:
                await sign_in(http, TOKEN)
                html = await (await http.get("/")).text()
                assert "(1500) Inbox" in html and "2,000 ready" in html, html[:3000]
                await at_rest(serve)
                github.sandbox.requests.clear()
                before = cpu_seconds(serve)
                times = sorted([await load(http) for _ in range(LOADS)])
                cpu = (cpu_seconds(serve) - before) * 1000 / LOADS
            requests = len(github.sandbox.requests)
    aside = f" (median of {LOADS}; the slowest {times[-1]:.0f}; {cpu:.0f} of CPU each)"
    return [
        under("The inbox with 10,000 open items", median(times), 100, "ms", aside),
        at_most("Requests to GitHub for those loads", requests, 0),
    ]


async def load(http):
    start = time.perf_counter()
    async with http.get("/", raise_for_status=True) as reply:
        await reply.read()
    return (time.perf_counter() - start) * 1000
