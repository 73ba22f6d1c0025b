"""An organisation's teams, their members and their repositories."""

from typing import Literal

from bot.sandbox import shapes
from bot.sandbox.access import has_role
from bot.sandbox.actions import hosting
from bot.sandbox.errors import Invalid, Json, Refusal, found
from bot.sandbox.model import Account, Team
from bot.sandbox.rest.repos import ROLE_FOR
from bot.sandbox.routing import Call, Routes

routes = Routes()


@routes.on("POST /orgs/{org}/teams", 201)
def create_team(call: Call, name: str, maintainers: list[str] | None = None) -> Json:
    owner, slug = _organization(call, to_change=True), hosting.slug_of(name)
    if not slug or slug in owner.teams:
        raise Invalid("Team", "name", "Name must be unique for this org")
    members = [call.world.account(login) for login in maintainers or []]
    team = hosting.team_named(call.world, owner, slug)
    team.members = members
    return shapes.team(team)


@routes.on("GET /orgs/{org}/teams")
def list_teams(call: Call) -> list[Json]:
    return call.page(list(_organization(call).teams.values()), shapes.team)


@routes.on("GET /orgs/{org}/teams/{team_slug}")
def get_team(call: Call) -> Json:
    return shapes.team(_team(call))


@routes.on("GET /orgs/{org}/teams/{team_slug}/members")
def list_members(call: Call) -> list[Json]:
    return call.page(_team(call).members, shapes.user)


@routes.on("PUT /orgs/{org}/teams/{team_slug}/memberships/{username}")
def add_member(call: Call, username: str) -> Json:
    team, account = _team(call, to_change=True), call.world.account(username)
    if account.kind != "User":
        raise Refusal(422, "Only a user can be a member of a team.")
    if account not in team.members:
        team.members.append(account)
    return {"url": str(call.url), "role": "member", "state": "active"}


@routes.on("DELETE /orgs/{org}/teams/{team_slug}/memberships/{username}", 204)
def remove_member(call: Call, username: str) -> None:
    team, account = _team(call, to_change=True), call.world.account(username)
    team.members = [each for each in team.members if each is not account]


@routes.on("PUT /orgs/{org}/teams/{team_slug}/repos/{owner}/{repo}", 204)
def grant_role(
    call: Call, permission: Literal["pull", "triage", "push", "maintain", "admin"] = "pull"
) -> None:
    call.caller.must_write(call.repo, "administration", "admin")
    call.repo.teams[_team(call)] = ROLE_FOR[permission]


def _team(call: Call, to_change: bool = False) -> Team:
    return found(_organization(call, to_change).teams.get(call.path["team_slug"].lower()))


def _organization(call: Call, to_change: bool = False) -> Account:
    """Whoever administers one of its repositories stands for an owner."""
    caller, owner = call.caller, call.world.account(call.path["org"])
    found(owner if owner.kind == "Organization" else None)
    owned = (repo for repo in call.world.repos if repo.owner is owner)
    is_owner = any(has_role(caller.account, repo, "admin") for repo in owned)
    if not caller.sees_teams(owner) or (to_change and not is_owner):
        raise caller.forbidden()
    return owner
