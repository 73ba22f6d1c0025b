"""How a field finds its value: a function registered for it, or the attribute of its name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from bot.sandbox import git
from bot.sandbox.access import Caller
from bot.sandbox.model import Account, Event, Repository

Resolver = TypeVar("Resolver", bound=Callable[..., Any])

# By "Type.field". Each takes the caller, the object, and its arguments in snake case.
RESOLVERS: dict[str, Callable[..., Any]] = {}

# Fields that any type reads from an attribute of another name.
ALIASES = {
    "id": "node_id",
    "databaseId": "id",
    "fullDatabaseId": "id",
    "repository": "repo",
    "submittedAt": "created_at",
    "enqueuedAt": "created_at",
    "optionId": "value",
    "assignedActors": "assignees",
    "originalLine": "line",
}


@dataclass
class Revision:
    """A commit as seen in one repository, since forks share commits but not their checks."""

    typename = "Commit"
    repo: Repository
    commit: git.Commit

    @property
    def node_id(self) -> str:
        return f"C_{self.repo.id}_{self.commit.sha}"


def resolves(types: str, *names: str) -> Callable[[Resolver], Resolver]:
    def register(resolver: Resolver) -> Resolver:
        RESOLVERS.update({f"{kind}.{name}": resolver for kind in types.split() for name in names})
        return resolver

    return register


def derive(types: str, **fields: Callable[[Any], Any]) -> None:
    """Register fields that depend on nothing but their object."""
    for name, read in fields.items():
        resolves(types, name)(_ignoring_caller(read))


def attribute(name: str, key: str) -> Callable[..., Any]:
    """`name` is the attribute to read from an object, and `key` the key to read from a dict."""

    def read(_: Caller, source: Any, **__: object) -> Any:
        if isinstance(source, dict):
            return source.get(key)
        if isinstance(source, Event) and name in source.details:
            return source.details[name]
        return getattr(source, name)

    return read


def presentable(source: Any, value: Any) -> Any:
    """A deleted account is null, and a commit belongs to its source's repository."""
    if isinstance(value, Account) and value.deleted:
        return None
    return Revision(source.repo, value) if isinstance(value, git.Commit) else value


def _ignoring_caller(read: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda _, source, **__: read(source)
