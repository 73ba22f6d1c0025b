"""A sandbox, and the real App talking to it over HTTP."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from typing import Any, Self

import aiohttp

from bot.config.manifest import load_manifest
from bot.config.settings import Settings
from bot.demo.clone import Clone
from bot.demo.people import REPO, Item, Person
from bot.engine.app import Engine
from bot.github import GitHub
from bot.sandbox import Sandbox
from bot.web.server import build_app, serving
from contracts.core.markers import read_marker
from contracts.policy.model import POLICY_PATH
from contracts.snapshot import CHECK_NAME

APP = "wakeline[bot]"


class Stage:
    """Whatever it reports is read back from the sandbox, once the App has settled."""

    def __init__(self, sandbox: Sandbox, session: aiohttp.ClientSession) -> None:
        self.sandbox, self.session = sandbox, session
        self.lead, self.dev, self.qa, self.visitor = map(
            self.person, ("lead", "dev", "qa", "visitor")
        )
        self.codex, self.droid = self.person("codex[bot]"), self.person("droid[bot]")
        self.env: dict[str, str] = sandbox.env
        self.engine: Engine | None = None
        self.app_url = ""
        self._app = AsyncExitStack()

    @classmethod
    @asynccontextmanager
    async def set(cls, env: Mapping[str, str] | None = None) -> AsyncIterator[Self]:
        """The App is not started yet."""
        async with (
            Sandbox(load_manifest()).running() as sandbox,
            aiohttp.ClientSession() as session,
        ):
            stage = cls(sandbox, session)
            stage.env |= env or {}
            try:
                yield stage
            finally:
                await stage.stop()

    def person(self, login: str) -> Person:
        return Person(self.session, self.sandbox.url, login)

    async def clone(self, person: Person, path: Path, repo: str = REPO) -> Clone:
        """A real clone, which fetches and pushes as that person."""
        url = (await person.send("GET", f"/repos/{repo}"))["clone_url"]
        return await Clone.of(url, path, person.login)

    async def start(self) -> None:
        """Start the App, with nothing in memory."""
        settings = Settings.of(self.env)
        github = await self._app.enter_async_context(GitHub(settings, patience=1, retry_wait=0.005))
        self.engine = engine = Engine(settings, github)
        await self._app.enter_async_context(engine.running())
        server = serving(build_app(engine, settings), "127.0.0.1", 0)
        self.app_url = await self._app.enter_async_context(server)
        self.sandbox.webhook_url = f"{self.app_url}/webhook"
        await self.settle()

    async def stop(self) -> None:
        self.sandbox.webhook_url, self.engine = None, None
        await self._app.aclose()

    async def settle(self) -> None:
        """Wait until no webhook is on its way and the App has nothing to do for now."""
        while self.engine:
            await self.sandbox.delivered()
            await self.engine.settle()
            await self.sandbox.delivered()
            if not self.engine.busy:
                return

    async def advance(self, **time: float) -> None:
        """Move GitHub's clock, by the arguments of a `timedelta`, and let the App sweep."""
        await self.settle()
        moved = await self.control("clock", advance=timedelta(**time).total_seconds())
        if self.engine:  # Time also passes for a rate-limited App, which asks GitHub nothing.
            clock = self.engine.github.clock
            clock.observe(format_datetime(datetime.fromisoformat(moved["now"])), clock.monotonic())
        await self.sweep()

    async def sweep(self) -> None:
        if self.engine:
            self.engine.sweep_soon()
        await self.settle()

    async def control(self, route: str, /, **body: Any) -> Any:
        return await self.lead.send("POST", f"/_sandbox/{route}", **body)

    async def set_policy(self, text: str, repo: str = REPO) -> None:
        await self.lead.push(Item(repo, 0, "main"), {POLICY_PATH: text})
        await self.settle()

    async def issue(self, item: Item) -> Any:
        await self.settle()
        return await self.lead.send("GET", item.path)

    async def app_comments(self, item: Item, kind: str) -> list[Any]:
        """The App's comments whose marker is of this kind."""
        await self.settle()
        comments = await self.lead.get_all(f"{item.path}/comments")
        return [comment for comment in comments if _is_marked(comment, kind)]

    async def card(self, item: Item) -> str:
        """The visible part of the item's one card."""
        [card] = await self.app_comments(item, "card")
        return visible(card["body"])

    async def said(self, item: Item) -> list[str]:
        """The App's replies and notices."""
        return [visible(comment["body"]) for comment in await self.app_comments(item, "said")]

    async def reports(self, repo: str = REPO, state: str = "open") -> list[Any]:
        await self.settle()
        issues = await self.lead.get_all(f"/repos/{repo}/issues?state={state}&creator={APP}")
        return [issue for issue in issues if _is_marked(issue, "report")]

    async def head(self, pull: Item) -> str:
        sha: str = (await self.lead.send("GET", pull.pull_path))["head"]["sha"]
        return sha

    async def check_run(self, pull: Item, sha: str | None = None, name: str = CHECK_NAME) -> Any:
        """The latest run of that check on the pull request's head, or on `sha`."""
        await self.settle()
        path = f"/repos/{pull.repo}/commits/{sha or await self.head(pull)}/check-runs"
        runs = (await self.lead.send("GET", path))["check_runs"]
        ours = (run for run in runs if run["name"] == name)
        return max(ours, key=lambda run: run["id"], default=None)


def visible(body: str) -> str:
    return body.rpartition("\n")[0].rstrip() if read_marker(body) else body


def _is_marked(written: Any, kind: str) -> bool:
    marker = read_marker(written["body"] or "")
    by_app = (written["user"] or {}).get("login") == APP
    return by_app and marker is not None and marker.kind == kind
