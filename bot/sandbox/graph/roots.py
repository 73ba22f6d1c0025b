"""Where queries start, and accounts."""

import re
from typing import Any, TypeVar

from bot.sandbox.access import Caller
from bot.sandbox.board import ProjectV2, ProjectV2Field, ProjectV2Item
from bot.sandbox.clock import stamp_at
from bot.sandbox.errors import Json, Refusal, found
from bot.sandbox.graph.commits import ref, status_check_rollup
from bot.sandbox.graph.fields import Revision, derive, resolves
from bot.sandbox.limits import HOURLY_QUOTA
from bot.sandbox.model import Account, Item, Repository

T = TypeVar("T")

MOST_IDS = 100

derive("Bot", login=lambda bot: bot.login.removesuffix("[bot]"))
derive(
    "Team",
    name=lambda team: team.slug,
    combinedSlug=lambda team: f"{team.organization.login}/{team.slug}",
)


def lookup(caller: Caller, node_id: str, kind: type[T]) -> T:
    """The node with this id, if it is of this kind and the caller can see it."""
    node = caller.world.nodes.get(node_id) or _derived(caller, node_id)
    repo = node if isinstance(node, Repository) else getattr(node, "repo", None)
    if node is None or not isinstance(node, kind) or (repo and not caller.sees(repo)):
        raise Refusal(404, f"Could not resolve to a node with the global id of '{node_id}'")
    if isinstance(node, Item):
        caller.must_read(node.repo, node.scope)
    project = node.project if isinstance(node, ProjectV2Item | ProjectV2Field) else node
    if isinstance(project, ProjectV2):
        caller.must_use_projects(project.owner)
    return node


@resolves("Query", "node")
def node(caller: Caller, _: Json, id: str) -> object:
    return lookup(caller, id, object)


@resolves("Query", "nodes")
def nodes(caller: Caller, _: Json, ids: list[str]) -> list[object]:
    """A refusal in the list becomes a null there, and an error with its path."""
    if len(ids) > MOST_IDS:
        message = f"You may not provide more than {MOST_IDS} node ids; you provided {len(ids)}."
        raise Refusal(422, message, graphql_type="ARGUMENT_LIMIT")
    return [_node_or_refusal(caller, each) for each in ids]


@resolves("Query", "viewer")
def viewer(caller: Caller, _: Json) -> Json:
    """Here alone a bot is a User, and keeps its [bot]."""
    account = caller.account
    return {
        "id": account.node_id,
        "databaseId": account.id,
        "login": account.login,
        "url": account.url,
    }


@resolves("Query", "repository")
def repository(caller: Caller, _: Json, owner: str, name: str, follow_renames: bool = True) -> Any:
    key = f"{owner}/{name}"
    repo = caller.world.names.get(key.lower())
    if (
        repo
        and caller.sees(repo)
        and (follow_renames or repo.name_with_owner.lower() == key.lower())
    ):
        return repo
    raise Refusal(404, f"Could not resolve to a Repository with the name '{key}'.")


@resolves("Query", "repositoryOwner")
def repository_owner(caller: Caller, _: Json, login: str) -> Account | None:
    return _account(caller, login, "User") or _account(caller, login, "Organization")


@resolves("Query", "user")
def user(caller: Caller, _: Json, login: str) -> Account:
    missing = f"Could not resolve to a User with the login of '{login}'."
    return found(_account(caller, login, "User"), missing)


@resolves("Query", "organization")
def organization(caller: Caller, _: Json, login: str) -> Account:
    missing = f"Could not resolve to an Organization with the login of '{login}'."
    return found(_account(caller, login, "Organization"), missing)


@resolves("Query", "rateLimit")
def rate_limit(caller: Caller, costs: Json) -> Json:
    quota = caller.world.limits.quota(caller.payer, "graphql")
    usage = {"used": quota.used, "remaining": quota.remaining, "resetAt": stamp_at(quota.reset)}
    return costs | usage | {"limit": HOURLY_QUOTA}


def _account(caller: Caller, login: str, kind: str) -> Account | None:
    account = caller.world.accounts.get(login.lower())
    return account if account and account.kind == kind else None


def _node_or_refusal(caller: Caller, node_id: str) -> object:
    try:
        return lookup(caller, node_id, object)
    except Refusal as refusal:
        return refusal


def _derived(caller: Caller, node_id: str) -> Revision | Json | None:
    """Commits, their rollups and refs have ids that name a repository, and a SHA or a branch."""
    match = re.fullmatch(r"(C|SCR|REF)_(\d{1,18})_(.+)", node_id)
    repo = caller.world.by_id(Repository, int(match[2])) if match else None
    if not (match and repo and caller.sees(repo)):
        return None
    if match[1] == "REF":
        return ref(caller, repo, match[3])
    if (commit := repo.commits.get(match[3])) is None:
        return None
    revision = Revision(repo, commit)
    return revision if match[1] == "C" else status_check_rollup(caller, revision)
