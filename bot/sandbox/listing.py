"""Filters and orders that REST's lists and GraphQL's share."""

from collections.abc import Callable

from bot.sandbox import git
from bot.sandbox.model import Item, PullRequest, Repository
from bot.sandbox.world import World

ORDERS: dict[str, Callable[[Item], tuple[str | int, int]]] = {
    "created": lambda item: (item.created_at, item.id),
    "updated": lambda item: (item.updated_at, item.id),
    "comments": lambda item: (len(item.comments), item.id),
}


def label_names(world: World, item: Item) -> set[str]:
    """The labels that a filter finds the item by, which lag like any list."""
    horizon = world.listed_until()
    return {label.name.lower() for label, added in item.labels.items() if added <= horizon}


def is_by(item: Item, login: str | None) -> bool:
    return login is None or item.author.login.lower() == login.lower()


def is_assigned(item: Item, login: str | None) -> bool:
    if login in ("*", "none"):
        return bool(item.assignees) == (login == "*")
    return login is None or login.lower() in (each.login.lower() for each in item.assignees)


def pulls_with(repo: Repository, commit: git.Commit) -> list[PullRequest]:
    """The open and merged pull requests that bring this commit."""
    return [
        pull
        for pull in repo.pulls
        if pull.state != "CLOSED"
        and (commit is pull.merge_commit or commit in git.between(pull.base, pull.head))
    ]
