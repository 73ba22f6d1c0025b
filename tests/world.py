"""The stage, with what only tests need."""

import asyncio
import os
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from bot.config.settings import Settings
from bot.demo.people import Item
from bot.demo.stage import Stage
from bot.engine.app import Engine
from bot.github import GitHub
from bot.sandbox.clock import Clock
from contracts.core.markers import read_marker
from contracts.ledger.card import Card
from contracts.ledger.card_parser import read_stored
from handlers.interruptions.decide import GATHER
from handlers.interruptions.pace import WAIT

ROOT = Path(__file__).parent.parent
OF_THE_SANDBOX = ("GITHUB_API_URL", "WAKELINE_WRITE_INTERVAL", "WAKELINE_LIST_LAG")

AGENTS = """\
operators: [lead]
actors:
  codex: {accounts: ["codex[bot]"], lanes: [backend], max_claims: 2}
  droid: {accounts: ["droid[bot]"], lanes: [backend]}
"""


class Ran(NamedTuple):
    code: int
    out: str
    err: str


def _next_monday():
    """Weekends stretch a person's time, so every test starts on the same weekday and hour."""
    clock, now = Clock(), datetime.now(UTC)
    monday = datetime.combine(now.date() + timedelta(7 - now.weekday()), time(10), UTC)
    clock.advance((monday - now).total_seconds())
    return clock


class World(Stage):
    @classmethod
    @asynccontextmanager
    async def set(cls, env=None):
        async with AsyncExitStack() as stack:
            with patch("bot.sandbox.world.Clock", _next_monday):
                world = await stack.enter_async_context(super().set(env))
            yield world

    async def labels(self, item):
        return frozenset(label["name"] for label in (await self.issue(item))["labels"])

    async def check(self, pull, sha=None):
        run = await self.check_run(pull, sha)
        return run and (run["conclusion"] or "pending")

    async def serve_also(self, *accounts):
        """Besides the App's owner. A running App is restarted."""
        self.env["WAKELINE_ACCOUNTS"] = ",".join(accounts)
        if self.engine:
            await self.settle()
            await self.restart()

    async def restart(self):
        await self.stop()
        await self.start()

    @asynccontextmanager
    async def outage(self):
        """The App is down, and misses every webhook, until the block ends."""
        await self.settle()
        await self.stop()
        yield
        await self.start()

    async def sweep_once(self, repo=None):
        """What `wakeline sweep` does, in a new engine."""
        settings = Settings.of(self.env)
        async with GitHub(settings, retry_wait=0.005) as github:
            return await Engine(settings, github).sweep_once(repo)

    async def faults(self, **switches):
        await self.settle()
        await self.control("faults", **switches)

    async def recover(self):
        """Clear the faults, and let enough time pass for every retry."""
        await self.settle()
        await self.lead.send("DELETE", "/_sandbox/faults")
        for _ in range(3):
            await self.advance(seconds=40)

    @asynccontextmanager
    async def counting(self):
        """Yields a list that holds, after the block, the App's requests other than signing in."""
        await self.settle()
        self.sandbox.requests.clear()
        made = []
        yield made
        await self.settle()
        made += [r for r in self.sandbox.requests if r.by_app and not r.route.startswith("/app")]

    async def let_messages_go(self):
        """A message waits a few minutes, in case its need passes or others join it."""
        await self.advance(seconds=(WAIT + GATHER).total_seconds() + 5)

    async def told(self, item):
        """The App's replies and notices, with those that were still waiting."""
        await self.let_messages_go()
        return await self.said(item)

    async def stored(self, item: Item) -> Card:
        [comment] = await self.app_comments(item, "card")
        return read_stored(Card, read_marker(comment["body"]).json)

    async def record(self, item):
        return (await self.stored(item)).record

    async def thumbs(self, item, comment):
        await self.settle()
        path = f"/repos/{item.repo}/issues/comments/{comment['id']}/reactions"
        return [reaction["content"] for reaction in await self.lead.send("GET", path)].count("+1")

    async def findings(self, item):
        """The findings that the running App holds for the item."""
        await self.settle()
        installations = self.engine.installations.values()
        tracked = (
            installation.tracked.get((item.repo, item.number)) for installation in installations
        )
        return [finding for each in tracked if each for finding in each.found]

    async def codes(self, item):
        return {str(finding.code) for finding in await self.findings(item)}

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.01)

    async def graphql(self, person, query, **variables):
        reply = await person.send("POST", "/graphql", query=query, variables=variables)
        assert "errors" not in reply, reply["errors"]
        return reply["data"]

    async def run(self, *args, cwd, token="lead", env=None, stdin="", module="bot") -> Ran:
        """The real program, in a process of its own, with a personal token and no App."""
        settings = {name: self.env[name] for name in OF_THE_SANDBOX if name in self.env}
        settings |= {"GH_TOKEN": token} | (env or {})
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", module, *map(str, args)),
            cwd=cwd,
            env={"PATH": os.environ["PATH"], "HOME": str(cwd), "PYTHONPATH": str(ROOT)} | settings,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        out, err = await process.communicate(stdin.encode())
        return Ran(process.returncode, out.decode(), err.decode())
