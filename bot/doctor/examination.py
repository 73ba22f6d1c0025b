"""The checks in order. One that the later ones depend on ends the examination if it fails."""

from collections.abc import AsyncIterator
from typing import Any

from bot.config.environment import SettingsError
from bot.config.settings import Settings
from bot.doctor import registration, repository
from bot.doctor.channels import check_channels
from bot.doctor.exposure import check_secrets
from bot.doctor.probes import run_probes, samples
from bot.doctor.result import Result, ok, problem
from bot.doctor.teams import check_teams
from bot.engine.process.accounts import ADVICE, Accounts, not_served
from bot.github import Gateway, GitHub, GitHubError, NotFound, Unavailable
from bot.github.http.enterprise import manifest_for
from bot.github.nodes import AppIdentity
from bot.reading.repository import Repository

Json = dict[str, Any]
Results = AsyncIterator[tuple[str, Result]]
"""Each with the name of its check."""


async def examine(github: GitHub, settings: Settings, repo: str) -> Results:
    """Raises `Unavailable` if GitHub does not answer, which says nothing about the setup."""
    async for result in _examine_on_github(github, settings, repo):
        yield result
    yield "secrets", check_secrets()  # An agent's machine has no App, and may hold a token.


async def _examine_on_github(github: GitHub, settings: Settings, repo: str) -> Results:
    check = "credentials"
    try:
        app = await github.as_app().get("/app")
        yield check, ok(f"Signed in as {app['slug']}[bot], App ID {app['id']}.")
        check = "installation"
        installation = await _installation(github.as_app(), repo)
        yield check, (installed := _check_installation(app, installation, repo, settings))
        if installation is None or installed.status != "ok":
            return
        check = "webhook"
        async for result in _examine_app(github.as_app(), settings, app, installation):
            yield result
        check = "repository"
        gateway = github.as_installation(installation["id"])
        async for result in _examine_repository(gateway, settings, repo, app):
            yield result
    except Unavailable:
        raise
    except (SettingsError, GitHubError) as error:
        yield check, problem(str(error))


async def _installation(as_app: Gateway, repo: str) -> Json | None:
    try:
        return dict(await as_app.get("/repos/{owner}/{repo}/installation", repo=repo))
    except NotFound:
        return None


def _check_installation(
    app: Json, installation: Json | None, repo: str, settings: Settings
) -> Result:
    if installation is None:
        fix = f"Check the name, or install it at {app['html_url']}/installations/new"
        return problem(f"The App is not installed on {repo}.", fix)
    if not Accounts(app, settings.accounts).serves(installation):
        return problem(not_served(installation), ADVICE)
    if installation["suspended_at"]:
        return problem("It is suspended.", f"Unsuspend it at {installation['html_url']}")
    return ok(f"The App is installed on {repo}.")


async def _examine_app(
    as_app: Gateway, settings: Settings, app: Json, installation: Json
) -> Results:
    page = registration.settings_url(app, settings.web_url)
    for result in registration.check_permissions(app, installation, page):
        yield "permissions", result
    hook, has_secret = await _webhook_url(as_app), bool(settings.webhook_secret)
    manifest = await manifest_for(settings.api_url)
    yield "events", registration.check_events(installation, manifest, hook, has_secret, page)
    if hook:
        deliveries = await as_app.get("/app/hook/deliveries", per_page=100)
        yield "deliveries", registration.check_deliveries(deliveries, page)


async def _webhook_url(as_app: Gateway) -> str | None:
    try:
        return str((await as_app.get("/app/hook/config")).get("url") or "")
    except NotFound:
        return None


async def _examine_repository(
    gateway: Gateway, settings: Settings, name: str, app: Json
) -> Results:
    repo = Repository(gateway, await gateway.get("/repos/{owner}/{repo}", repo=name))
    await repo.refresh()
    yield "repository", repository.check_writable(repo)
    await repository.recall_policy(gateway, repo, AppIdentity(f"{app['slug']}[bot]".lower()))
    for result in repository.check_policy(repo, app["id"]):
        yield "policy", result
    async for result in check_teams(repo):
        yield "policy", result
    yield "rules", repository.check_rules(repo, app["id"])
    yield "board", (board := await repository.check_board(gateway, repo))
    async for result in check_channels(settings, repo):
        yield "channels", result
    values = samples(repo, await _newest_item(gateway, repo))
    async for result in run_probes(gateway, values, board=board.status == "ok"):
        yield "queries", result


async def _newest_item(gateway: Gateway, repo: Repository) -> Json | None:
    if not repo.has_issues:
        return None
    route = "/repos/{owner}/{repo}/issues"
    return next(iter(await gateway.get(route, repo=repo.name, state="all", per_page=1)), None)
