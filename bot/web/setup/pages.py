"""The setup's three steps: choose, hand the manifest to GitHub, and take the credentials back.

The token shows that the visitor can read the terminal. `state` shows that GitHub's redirect answers
a manifest from this process. Neither opens anything once the credentials are saved.
"""

import asyncio
import json
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aiohttp import web
from cachetools import LRUCache
from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.config.manifest import permissions
from bot.config.settings import Settings, settings_to_save
from bot.github import GitHubError
from bot.github.http.enterprise import manifest_for
from bot.web.health import health_routes
from bot.web.setup.choices import Choices
from bot.web.setup.credentials import NewApp, redeem, save
from contracts.core.base import InputError

_TEMPLATES = Environment(
    loader=PackageLoader("bot.web.setup"), autoescape=True, undefined=StrictUndefined
)


class Setup:
    def __init__(self, settings: Settings, env_file: Path) -> None:
        self.token = secrets.token_urlsafe(24)
        self.saved: asyncio.Future[Choices] = asyncio.get_running_loop().create_future()
        self._settings = settings
        self._env_file = env_file
        self._choices: LRUCache[str, Choices] = LRUCache(20)  # By state; one for each try.
        self._unsaved: dict[str, NewApp] = {}  # By code, which GitHub takes only once.
        self._finishing = asyncio.Lock()

    def app(self) -> web.Application:
        app = web.Application()
        app.add_routes(health_routes(lambda: False))
        app.router.add_get("/", self._ask)
        app.router.add_get("/setup", self._ask)
        app.router.add_post("/setup", self._hand_over)
        app.router.add_get("/setup/done", self._finish, allow_head=False)
        return app

    async def _ask(self, request: web.Request) -> web.Response:
        if not self._admits(request):
            return _locked()
        return self._form({"url": self._settings.url or ""})

    async def _hand_over(self, request: web.Request) -> web.Response:
        if not self._admits(request):
            return _locked()
        form = {name: str(value) for name, value in (await request.post()).items()}
        github = self._settings.web_url
        try:
            choices = Choices.read(form, github)
        except InputError as error:
            return self._form(form, str(error))
        state = secrets.token_urlsafe(24)
        self._choices[state] = choices
        # Behind a proxy or a tunnel, only the browser knows the address by which it came.
        origin = request.headers.get("Origin") or str(request.url.origin())
        wanted = await manifest_for(self._settings.api_url)
        manifest = choices.manifest(wanted, github, f"{origin}/setup/done")
        action = choices.registration_url(github, state)
        return _page("hand_over", action=action, manifest=json.dumps(manifest))

    async def _finish(self, request: web.Request) -> web.Response:
        async with self._finishing:
            choices = self._choices.get(request.query.get("state", ""))
            if choices is None or self.saved.done():
                return _locked()
            try:
                app = await self._keep_credentials(request.query.get("code", ""), choices)
            except GitHubError as error:
                return _page("failed", 502, problem=str(error))
            except OSError as error:
                problem = f"Cannot write {self._env_file} ({error.strerror})."
                return _page("failed", 500, problem=problem)
            self.saved.set_result(choices)
            return _page("done", app=app, choices=choices, env_file=self._env_file)

    async def _keep_credentials(self, code: str, choices: Choices) -> NewApp:
        if code not in self._unsaved:
            self._unsaved[code] = await redeem(self._settings.api_url, code)
        in_force = settings_to_save() | {"GITHUB_API_URL": self._settings.api_url}
        save(self._env_file, in_force | self._unsaved[code].variables(choices.public_url))
        return self._unsaved.pop(code)

    def _admits(self, request: web.Request) -> bool:
        given = request.query.get("token", "")
        matches = given.isascii() and secrets.compare_digest(given, self.token)
        return matches and not self.saved.done()

    def _form(self, given: Mapping[str, str], problem: str = "") -> web.Response:
        status = 400 if problem else 200
        return _page("choose", status, given=given, problem=problem, permissions=permissions())


def _locked() -> web.Response:
    return _page("locked", 403)


def _page(name: str, status: int = 200, **values: Any) -> web.Response:
    nonce = secrets.token_urlsafe(12)
    headers = {
        "Cache-Control": "no-store",
        "Referrer-Policy": "strict-origin",  # The address holds the token.
        "Content-Security-Policy": f"default-src 'nonce-{nonce}'; frame-ancestors 'none'",
    }
    html = _TEMPLATES.get_template(f"{name}.html").render(nonce=nonce, **values)
    return web.Response(status=status, text=html, content_type="text/html", headers=headers)
