"""GitHub's web pages for registering an App from a manifest and installing it.

Whoever is at the browser counts as signed in as `lead`.
"""

import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from aiohttp import web
from jinja2 import Environment
from pydantic import BaseModel, ValidationError
from yarl import URL

from bot.sandbox.access import Caller
from bot.sandbox.actions import hosting
from bot.sandbox.errors import Refusal, found
from bot.sandbox.model import App
from bot.sandbox.world import World

Form = Mapping[str, Any]
Page = Callable[[World, web.Request, Form], web.Response]

LONGEST_NAME = 34
PAGE = Environment(autoescape=True).from_string(
    """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{{ title }}</title>
<body style="font: 16px/1.5 system-ui; max-width: 36em; margin: 3em auto">
<p>Sandbox, standing in for GitHub</p>
<h1>{{ title }}</h1>
<ul>{% for line in lines %}<li>{{ line }}</li>{% endfor %}</ul>
{% if button %}<form method="post">
{% for key, value in hidden.items() %}<input type="hidden" name="{{ key }}" value="{{ value }}">
{% endfor %}
{% if name %}<label>GitHub App name <input name="name" value="{{ name }}"></label>{% endif %}
<button type="submit">{{ button }}</button>
</form>{% endif %}
</body></html>"""
)


class Hook(BaseModel):
    url: str
    active: bool = True


class Manifest(BaseModel):
    url: str
    name: str = "App"
    hook_attributes: Hook | None = None
    redirect_url: str | None = None
    setup_url: str | None = None
    default_permissions: dict[str, str] = {}
    default_events: list[str] = []


def routes_for(world: World) -> list[web.RouteDef]:
    def serve(page: Page) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def handle(request: web.Request) -> web.Response:
            try:
                return page(world, request, await request.post())
            except Refusal as refusal:
                return _page(str(refusal), refusal.status, lines=refusal.errors or [])

        return handle

    return [
        web.post("/settings/apps/new", serve(_register)),
        web.post("/organizations/{org}/settings/apps/new", serve(_register)),
        web.get("/apps/{slug}/installations/new", serve(_offer_installation)),
        web.post("/apps/{slug}/installations/new", serve(_install)),
    ]


def _register(world: World, request: web.Request, form: Form) -> web.Response:
    """The first POST shows the page that confirms; its form posts back here with a name."""
    owner = world.account(request.match_info.get("org", "lead"))
    manifest = _read_manifest(str(form.get("manifest", "")))
    has_dependencies = world.faults.settings.has_dependencies
    if "issue_dependencies" in manifest.default_events and not has_dependencies:
        reason = "Default events unsupported: issue_dependencies"
        raise Refusal(422, "Invalid GitHub App configuration", errors=[reason])
    state = request.query.get("state") or str(form.get("state", ""))
    if "name" not in form:
        return _page(
            "Create GitHub App",
            lines=_permissions(manifest.default_permissions),
            hidden={"manifest": form["manifest"], "state": state},
            name=_free_name(world, manifest.name),
            button=f"Create GitHub App for {owner.login}",
        )
    name = str(form["name"])
    if not hosting.slug_of(name) or len(name) > LONGEST_NAME or _is_taken(world, name):
        raise Refusal(422, f"The name is taken, or is not 1 to {LONGEST_NAME} characters long")
    app, hook = (
        hosting.create_app(world, name, owner, manifest.model_dump()),
        manifest.hook_attributes,
    )
    app.webhook_url = hook.url if hook and hook.active else None
    world.manifest_codes[code := secrets.token_hex(20)] = app
    query = {"code": code} | ({"state": state} if state else {})
    return _redirect(manifest.redirect_url or f"{app.bot.url}/installations/new", query)


def _offer_installation(world: World, request: web.Request, _: Form) -> web.Response:
    app = _app(world, request)
    lines = _permissions(app.permissions)
    return _page(
        f"Install {app.name} on {app.owner.login}", lines=lines, hidden={}, button="Install"
    )


def _install(world: World, request: web.Request, _: Form) -> web.Response:
    app = _app(world, request)
    repos = [repo for repo in world.repos if repo.owner is app.owner]
    installation = hosting.install(Caller(world, world.account("lead")), app, app.owner, repos)
    if app.setup_url:
        query = {"installation_id": str(installation.id), "setup_action": "install"}
        return _redirect(app.setup_url, query)
    return _page(f"{app.name} is installed", lines=[repo.name_with_owner for repo in repos])


def _read_manifest(text: str) -> Manifest:
    try:
        manifest = Manifest.model_validate_json(text)
    except ValidationError as error:
        reasons = [f"{'.'.join(map(str, one['loc']))} {one['msg']}" for one in error.errors()]
        raise Refusal(422, "Invalid GitHub App configuration", errors=reasons) from None
    if manifest.default_events and not manifest.hook_attributes:
        raise Refusal(422, "Invalid GitHub App configuration", errors=["Hook url cannot be blank"])
    return manifest


def _app(world: World, request: web.Request) -> App:
    return found(next((app for app in world.apps if app.slug == request.match_info["slug"]), None))


def _is_taken(world: World, name: str) -> bool:
    return any(app.slug == hosting.slug_of(name) for app in world.apps)


def _free_name(world: World, wanted: str) -> str:
    names = [wanted, *(f"{wanted} {number}" for number in range(2, len(world.apps) + 2))]
    return next(name for name in names if not _is_taken(world, name))


def _permissions(permissions: dict[str, str]) -> list[str]:
    return [f"{scope}: {level}" for scope, level in permissions.items()]


def _page(title: str, status: int = 200, **parts: object) -> web.Response:
    html = PAGE.render(title=title, **parts)
    return web.Response(text=html, status=status, content_type="text/html")


def _redirect(url: str, query: dict[str, str]) -> web.Response:
    return web.Response(status=302, headers={"Location": str(URL(url).update_query(query))})
