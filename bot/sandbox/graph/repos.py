"""A repository's labels, issues and pull requests."""

import re
from collections.abc import Sequence
from datetime import datetime

from bot.sandbox import listing
from bot.sandbox.access import Caller, role_of
from bot.sandbox.clock import Stamp, stamp
from bot.sandbox.errors import Json, Refusal
from bot.sandbox.graph.fields import derive, resolves
from bot.sandbox.graph.paging import Ordered
from bot.sandbox.model import Account, Issue, Item, Label, PullRequest, Repository

derive(
    "Repository",
    isFork=lambda repo: repo.parent is not None,
    sshUrl=lambda repo: f"git@127.0.0.1:{repo.name_with_owner}.git",
)


@resolves("Repository", "viewerPermission")
def viewer_permission(caller: Caller, repo: Repository) -> str | None:
    role = role_of(caller.account, repo)
    return None if role == "none" else role.upper()


@resolves("Repository", "collaborators")
def collaborators(caller: Caller, repo: Repository) -> Ordered:
    if not caller.token and not caller.may_write(repo, "metadata"):
        message = "Must have push access to view repository collaborators."
        raise Refusal(403, message, graphql_type="FORBIDDEN")
    people = assignable_users(caller, repo)
    return Ordered(
        people, lambda it: (it.id,), edge=lambda it: {"permission": role_of(it, repo).upper()}
    )


@resolves("Repository", "assignableUsers")
def assignable_users(_: Caller, repo: Repository) -> list[Account]:
    return [it for it in repo.collaborators if it.kind == "User" and role_of(it, repo) != "none"]


@resolves("Repository", "label")
def label(_: Caller, repo: Repository, name: str) -> Label | None:
    return repo.labels.get(name.lower())


@resolves("Repository", "labels")
def labels(
    _: Caller, repo: Repository, query: str | None = None, order_by: Json | None = None
) -> Ordered:
    chosen = [label for name, label in repo.labels.items() if (query or "").lower() in name]
    return ordered_labels(chosen, order_by)


@resolves("Repository", "issue")
def issue(caller: Caller, repo: Repository, number: int) -> Item:
    return _numbered(caller, repo, number, Issue, "an Issue")


@resolves("Repository", "pullRequest")
def pull_request(caller: Caller, repo: Repository, number: int) -> Item:
    return _numbered(caller, repo, number, PullRequest, "a PullRequest")


@resolves("Repository", "issueOrPullRequest")
def issue_or_pull_request(caller: Caller, repo: Repository, number: int) -> Item:
    return _numbered(caller, repo, number, Item, "an issue or pull request")


@resolves("Repository", "issues")
def issues(
    caller: Caller,
    repo: Repository,
    states: list[str] | None = None,
    labels: list[str] | None = None,
    filter_by: Json | None = None,
    order_by: Json | None = None,
) -> Ordered:
    caller.must_read(repo, "issues")
    wanted = filter_by or {}
    since = moment(wanted.get("since"))
    chosen = [it for it in repo.items.values() if isinstance(it, Issue) and it.updated_at >= since]
    if (author := wanted.get("createdBy")) is not None:
        chosen = [item for item in chosen if listing.is_by(item, author)]
    if (assignee := wanted.get("assignee")) is not None:
        chosen = [item for item in chosen if listing.is_assigned(item, assignee)]
    if (mentioned := wanted.get("mentioned")) is not None:
        chosen = [item for item in chosen if _mentions(item, mentioned)]
    states, labels = states or wanted.get("states"), labels or wanted.get("labels")
    return _listed(caller, chosen, states, labels, order_by)


@resolves("Repository", "pullRequests")
def pull_requests(
    caller: Caller,
    repo: Repository,
    states: list[str] | None = None,
    labels: list[str] | None = None,
    head_ref_name: str | None = None,
    base_ref_name: str | None = None,
    order_by: Json | None = None,
) -> Ordered:
    caller.must_read(repo, "pull_requests")
    chosen = [
        pull
        for pull in repo.pulls
        if head_ref_name in (None, pull.head_ref_name)
        and base_ref_name in (None, pull.base_ref_name)
    ]
    return _listed(caller, chosen, states, labels, order_by)


def moment(text: object) -> Stamp:
    """A DateTime argument. None is before every time."""
    try:
        return "" if text is None else stamp(datetime.fromisoformat(str(text)))
    except ValueError:
        raise Refusal(422, f"Could not coerce value {text!r} to DateTime") from None


def ordered_labels(labels: list[Label], order_by: Json | None) -> Ordered:
    by_name = order_by is not None and order_by["field"] == "NAME"
    descending = order_by is not None and order_by["direction"] == "DESC"
    return Ordered(labels, lambda label: (label.name.lower() if by_name else label.id,), descending)


def _mentions(item: Item, login: str) -> bool:
    mention = re.compile(rf"(?<!\w)@{re.escape(login)}(?![\w-])", re.IGNORECASE)
    return any(mention.search(writing.body) for writing in [item, *item.comments])


def _numbered(caller: Caller, repo: Repository, number: int, kind: type[Item], noun: str) -> Item:
    item = repo.items.get(number)
    if not isinstance(item, kind):
        raise Refusal(404, f"Could not resolve to {noun} with the number of {number}.")
    caller.must_read(repo, item.scope)
    return item


def _listed(
    caller: Caller,
    items: Sequence[Item],
    states: list[str] | None,
    labels: list[str] | None,
    order_by: Json | None,
) -> Ordered:
    """Any one of the labels is enough here, where REST wants them all."""
    names = {name.lower() for name in labels or []}
    chosen = [
        item
        for item in caller.world.listed(list(items))
        if (not states or item.state in states)
        and (not names or names & listing.label_names(caller.world, item))
    ]
    order = order_by or {"field": "CREATED_AT", "direction": "ASC"}
    key = listing.ORDERS[order["field"].removesuffix("_AT").lower()]
    return Ordered(chosen, key, order["direction"] == "DESC")
