"""The sandbox as a whole: its starting state, and the web server in front of it."""

import socket
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

from aiohttp import web

from bot.sandbox import control, registration
from bot.sandbox.access import Caller
from bot.sandbox.actions import hosting, projects
from bot.sandbox.api import Api
from bot.sandbox.errors import Json
from bot.sandbox.faults import Request
from bot.sandbox.git_http import GitServer
from bot.sandbox.world import World

LARGEST_REQUEST = 32 * 1024 * 1024
OTHER_APPS = ("codex", "droid", "github-actions", "github-merge-queue", "github-project-automation")


class Sandbox:
    def __init__(self, manifest: Json, webhook_url: str | None = None) -> None:
        self.world = _starting_world(manifest)
        self.webhook_url = webhook_url
        self._api = Api(self.world)
        self._git = GitServer(self.world)

    @property
    def url(self) -> str:
        return self.world.site.url

    @property
    def env(self) -> dict[str, str]:
        """The settings that point the App at this sandbox."""
        return control.settings(self.world)

    @property
    def webhook_url(self) -> str | None:
        return self.world.app.webhook_url

    @webhook_url.setter
    def webhook_url(self, url: str | None) -> None:
        self.world.app.webhook_url = url

    @property
    def requests(self) -> deque[Request]:
        """The latest API requests, oldest first."""
        return self._api.log

    async def delivered(self) -> None:
        """Return when no webhook is queued or in flight."""
        await self.world.webhooks.delivered()

    @asynccontextmanager
    async def running(self, port: int = 0) -> AsyncIterator[Self]:
        with socket.create_server(("127.0.0.1", port)) as listener:
            self.world.site.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            runner = web.AppRunner(self._application(), access_log=None, shutdown_timeout=1)
            await runner.setup()
            try:
                await web.SockSite(runner, listener).start()
                async with self.world.webhooks.running():
                    yield self
            finally:
                await runner.cleanup()
                self._git.close()

    def _application(self) -> web.Application:
        application = web.Application(client_max_size=LARGEST_REQUEST)
        application.on_response_prepare.append(self._add_headers)
        application.add_routes(control.routes_for(self._api))
        application.add_routes(registration.routes_for(self.world))
        application.add_routes(self._git.routes)
        application.router.add_route("*", "/{path:.*}", self._api.handle)
        return application

    async def _add_headers(self, _: web.Request, response: web.StreamResponse) -> None:
        response.headers["Date"] = self.world.clock.date_header()
        if version := self.world.faults.settings.enterprise_version:
            response.headers["X-GitHub-Enterprise-Version"] = version


def _starting_world(manifest: Json) -> World:
    world = World()
    acme = hosting.create_account(world, "acme", "Organization")
    hosting.create_app(world, "Wakeline", acme, manifest)
    for name in OTHER_APPS:
        hosting.create_app(world, name, acme)
    for login in control.STARTING_ROLES:
        hosting.create_account(world, login)
    lead = Caller(world, world.account("lead"))
    for name in ("acme/app", "acme/lib"):
        control.create_repo(lead, name)
    projects.create(world, acme, "Work")
    return world
