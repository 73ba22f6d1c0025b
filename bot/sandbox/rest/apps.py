"""Apps, their installations and tokens, and accounts."""

import secrets

from bot.sandbox import auth, shapes
from bot.sandbox.access import covers
from bot.sandbox.actions import hosting
from bot.sandbox.errors import Json, Refusal, found
from bot.sandbox.limits import HOUR, HOURLY_QUOTA
from bot.sandbox.model import App, Installation, Token
from bot.sandbox.routing import Call, Routes

routes = Routes()


@routes.on("GET /app", audience="jwt")
def get_app(call: Call) -> Json:
    return shapes.app(_app(call)) | {"installations_count": len(_installations(call))}


@routes.on("GET /app/installations", audience="jwt")
def list_installations(call: Call) -> list[Json]:
    return call.page(_installations(call), shapes.installation)


@routes.on("GET /app/installations/{installation_id}", audience="jwt")
def get_installation(call: Call, installation_id: int) -> Json:
    return shapes.installation(_installation(call, installation_id))


@routes.on("GET /repos/{owner}/{repo}/installation", audience="jwt")
def get_repo_installation(call: Call) -> Json:
    ours = (each for each in _installations(call) if call.repo in each.repos)
    return shapes.installation(found(next(ours, None)))


@routes.on("GET /orgs/{org}/installation", audience="jwt")
def get_org_installation(call: Call, org: str) -> Json:
    installation = hosting.installation_on(call.world, _app(call), call.world.account(org))
    return shapes.installation(found(installation))


@routes.on("POST /app/installations/{installation_id}/access_tokens", 201, audience="jwt")
def create_token(
    call: Call,
    installation_id: int,
    repositories: list[str] | None = None,
    permissions: dict[str, str] | None = None,
) -> Json:
    installation = _installation(call, installation_id)
    if installation.suspended_at:
        raise Refusal(403, "This installation has been suspended")
    granted, wanted = installation.permissions, permissions or installation.permissions
    if not all(covers(granted.get(scope), level) for scope, level in wanted.items()):
        raise Refusal(422, "The permissions requested are not granted to this installation.")
    repos = [repo for repo in installation.repos if repo.name in (repositories or [])]
    if len(repos) < len(set(repositories or [])):
        raise Refusal(422, "There is at least one repository that is not accessible.")
    token = Token(
        installation=installation,
        permissions={"metadata": "read"} | wanted,
        repos=repos or None,
        expires_at=call.world.clock.now(HOUR),
    )
    call.world.tokens[secret := f"ghs_{secrets.token_hex(18)}"] = token
    return {"token": secret, "expires_at": token.expires_at, "permissions": token.permissions}


@routes.on("GET /app/hook/config", audience="jwt")
def get_hook(call: Call) -> Json:
    url = found(_app(call).webhook_url)
    return {"url": url, "content_type": "json", "secret": "********", "insecure_ssl": "0"}


@routes.on("GET /app/hook/deliveries", audience="jwt")
def list_deliveries(call: Call, status: str | None = None) -> list[Json]:
    attempts = [
        attempt
        for app, attempt in reversed(call.world.webhooks.attempts)
        if app is _app(call) and status in (None, _verdict(attempt))
    ]
    return call.page(attempts, dict)


@routes.on("POST /app-manifests/{code}/conversions", 201, audience="anyone")
def convert_manifest(call: Call, code: str) -> Json:
    app = found(call.world.manifest_codes.pop(code, None))
    if app.created_at < call.world.clock.now(-HOUR):
        raise Refusal(404, "Not Found")
    return shapes.app(app) | {
        "pem": auth.private_key_pem(app),
        "webhook_secret": app.webhook_secret if app.webhook_url else None,
        "client_secret": secrets.token_hex(20),
    }


@routes.on("GET /installation/repositories")
def list_installation_repos(call: Call) -> Json:
    if not call.caller.token:
        raise Refusal(403, "You must authenticate with an installation access token.")
    repos = [repo for repo in call.world.repos if call.caller.is_installed_on(repo)]
    return {"total_count": len(repos), "repositories": call.page(repos, shapes.repository)}


@routes.on("GET /user")
def get_viewer(call: Call) -> Json:
    if call.caller.account.kind == "Anonymous":
        raise Refusal(401, "Requires authentication")
    if call.caller.token:
        raise call.caller.forbidden()
    return shapes.user(call.caller.account)


@routes.on("GET /users/{username}")
def get_user(call: Call, username: str) -> Json:
    return shapes.user(found(call.world.accounts.get(username.lower())))


@routes.on("GET /rate_limit")
def get_rate_limit(call: Call) -> Json:
    def usage(resource: str) -> Json:
        quota = call.world.limits.quota(call.caller.payer, resource)
        spent = {"used": quota.used, "remaining": quota.remaining}
        return {"limit": HOURLY_QUOTA, "reset": quota.reset} | spent

    return {"resources": {name: usage(name) for name in ("core", "graphql")}, "rate": usage("core")}


def _app(call: Call) -> App:
    return found(call.caller.app)


def _installations(call: Call) -> list[Installation]:
    return [each for each in call.world.installations if each.app is _app(call)]


def _installation(call: Call, number: int) -> Installation:
    return found(next((each for each in _installations(call) if each.id == number), None))


def _verdict(attempt: Json) -> str:
    return "success" if attempt["status"] == "OK" else "failure"
