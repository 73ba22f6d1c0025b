"""The setup's three steps: choose, hand the manifest to GitHub, and take the credentials back.

The token shows that the visitor can read the terminal. `state` shows that GitHub's redirect answers
a manifest from this process. Neither opens anything once the credentials are saved.
"""

import asyncio
import json
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from aiohttp import web
from cachetools import LRUCache

from bot.config.env_files import settings_to_save
from bot.config.manifest import permissions
from bot.config.settings import Settings
from bot.github import GitHubError
from bot.github.http.enterprise import manifest_for
from bot.web.health import health_routes
from bot.web.setup.choices import BadField, Choices
from bot.web.setup.credentials import NewApp, redeem, save
from bot.web.setup.launch import Launch
from bot.web.setup.rendering import page

WAITING = "Waiting for GitHub. If you create the App and do not come back, delete it at {}"
LEFT_BEHIND = (
    "A try went to GitHub and did not finish. If it created an App, nobody has that App's key. "
    "Delete {which} at {where}"
)
OTHER_OWNER = (
    "GitHub created the App under {owner}, not {typed}, so it can be installed only on "
    "repositories of {owner}. If you meant {typed}, first transfer it at {where}"
)


class Registered(NamedTuple):
    app: NewApp
    choices: Choices
    warnings: list[str]


class Setup:
    def __init__(
        self, settings: Settings, env_file: Path, launch: Launch, say: Callable[[str], None]
    ) -> None:
        """`say` writes to the terminal, which is still there when the browser has left."""
        self.token = secrets.token_urlsafe(24)
        self.saved: asyncio.Future[Registered] = asyncio.get_running_loop().create_future()
        self._settings, self._github = settings, settings.web_url
        self._env_file, self._launch, self._say = env_file, launch, say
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

    def left_behind(self, which: str = "it") -> list[str]:
        """GitHub says that it has created an App only if the browser comes back."""
        pages = dict.fromkeys(it.apps_page(self._github) for it in self._choices.values())
        return [LEFT_BEHIND.format(which=which, where=where) for where in pages]

    async def _ask(self, request: web.Request) -> web.Response:
        if not self._admits(request):
            return _locked()
        return self._form({"url": self._settings.url or ""}, {})

    async def _hand_over(self, request: web.Request) -> web.Response:
        if not self._admits(request):
            return _locked()
        form = {name: str(value) for name, value in (await request.post()).items()}
        try:
            choices = Choices.read(form, self._github)
        except BadField as error:
            return self._form(form, {error.field: str(error)})
        # Behind a proxy or a tunnel, only the browser knows the address by which it came.
        origin = request.headers.get("Origin") or str(request.url.origin())
        wanted = await manifest_for(self._settings.api_url)
        manifest = choices.manifest(wanted, self._github, f"{origin}/setup/done")
        state, apps = secrets.token_urlsafe(24), choices.apps_page(self._github)
        self._choices[state] = choices
        self._say(WAITING.format(apps))
        return page("hand_over", action=f"{apps}/new?state={state}", manifest=json.dumps(manifest))

    async def _finish(self, request: web.Request) -> web.Response:
        state, code = request.query.get("state", ""), request.query.get("code", "")
        async with self._finishing:
            if (choices := self._choices.get(state)) is None or self.saved.done():
                return page("locked", 403, is_from_github=bool(code))
            try:
                app = await self._keep_credentials(code, choices)
            except GitHubError as error:
                return self._failed(502, str(error), code, choices)
            except OSError as error:
                problem = f"Cannot write {self._env_file} ({error.strerror})."
                return self._failed(500, problem, code, choices)
            del self._choices[state]
            others = self.left_behind(f"that one, and not {app.name},")
            warnings = [*self._other_owner(app, choices), *others]
            self.saved.set_result(registered := Registered(app, choices, warnings))
            launch = self._launch.after(choices)
            return page("done", **registered._asdict(), launch=launch, env_file=self._env_file)

    async def _keep_credentials(self, code: str, choices: Choices) -> NewApp:
        if code not in self._unsaved:
            self._unsaved[code] = await redeem(self._settings.api_url, code)
        in_force = settings_to_save() | {"GITHUB_API_URL": self._settings.api_url}
        in_force |= self._launch.to_save()
        save(self._env_file, in_force | self._unsaved[code].variables(choices.public_url))
        return self._unsaved.pop(code)

    def _failed(self, status: int, problem: str, code: str, choices: Choices) -> web.Response:
        app = self._unsaved.get(code)
        where = app.settings_page(self._github) if app else choices.apps_page(self._github)
        self._say(f"{problem.rstrip('.')}. Reload the page, or delete the App at {where}")
        return page("failed", status, problem=problem, where=where)

    def _other_owner(self, app: NewApp, choices: Choices) -> list[str]:
        if app.owner.login.lower() == choices.login.lower():
            return []
        where = app.settings_page(self._github)
        return [OTHER_OWNER.format(owner=app.owner.login, typed=choices.login, where=where)]

    def _admits(self, request: web.Request) -> bool:
        given = request.query.get("token", "")
        matches = given.isascii() and secrets.compare_digest(given, self.token)
        return matches and not self.saved.done()

    def _form(self, given: Mapping[str, str], problems: Mapping[str, str]) -> web.Response:
        values = {"given": given, "problems": problems, "warnings": self.left_behind()}
        return page("choose", 400 if problems else 200, **values, permissions=permissions())


def _locked() -> web.Response:
    return page("locked", 403, is_from_github=False)
