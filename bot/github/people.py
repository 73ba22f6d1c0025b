"""Who may do what in one repository."""

import asyncio
from contextlib import suppress
from typing import Any

from cachetools import TLRUCache, TTLCache

from bot.github.http.errors import Forbidden, NotFound
from bot.github.http.gateway import Gateway
from bot.github.http.problems import QueryProblem
from bot.github.nodes import Node
from contracts.workflow.actors import WRITE_ACCESS, Permission, is_bot

TRUSTED_FOR = 300
DOUBTED_FOR = 30
"""Seconds. A refusal is kept briefly, so that someone just given access need not wait."""
REMEMBERED_FOR = 7 * 86_400
"""Seconds for which an account that was found is taken to exist."""
MOST_ADMINS = 10


def _expiry(_: str, permission: Permission, now: float) -> float:
    return now + (TRUSTED_FOR if permission in WRITE_ACCESS else DOUBTED_FOR)


def writers_among(collaborators: list[Any]) -> dict[str, Permission]:
    return {
        user["login"].lower(): "admin" if user["permissions"]["admin"] else "write"
        for user in collaborators
        if user["permissions"]["push"]
    }


def is_about_people(problem: QueryProblem) -> bool:
    """The list only comes along, so trouble with it must not fail the read."""
    return "collaborators" in problem.path


def _as_listed(edge: Node) -> Node:
    """In the shape that REST gives."""
    role = edge["permission"]
    permissions = {"admin": role == "ADMIN", "push": role in ("ADMIN", "MAINTAIN", "WRITE")}
    return {"login": edge["node"]["login"], "permissions": permissions}


class People:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._permissions: TLRUCache[str, Permission] = TLRUCache(2000, _expiry, self._seconds)
        self._lists: TTLCache[str, list[Any]] = TTLCache(3, TRUSTED_FOR, self._seconds)
        self._visitors: TTLCache[str, Permission] = TTLCache(2000, REMEMBERED_FOR, self._seconds)
        """Accounts that had no write access when they were last asked about."""
        self._listing = asyncio.Lock()
        self._listed_at: float | None = None
        """None unless the last list was whole."""
        self._comes_along = True
        """Until GraphQL refuses it."""
        self._writers: dict[str, Permission] = {}
        """Those on the last list."""

    def _seconds(self) -> float:
        return self._gateway.now().timestamp()

    async def permission(self, repo: str, login: str) -> Permission:
        if self._known(login) is None:
            await self._collaborators(repo, "all")
        return self._known(login) or await self.permission_now(repo, login)

    def _known(self, login: str) -> Permission | None:
        """A whole list also answers, briefly, for the visitors who are not among its writers."""
        return self._permissions.get(login) or (
            None if self.is_stale else self._visitors.get(login)
        )

    async def permission_now(self, repo: str, login: str) -> Permission:
        """Asks GitHub, whatever is cached."""
        permission = self._permissions[login] = await self._ask(repo, login)
        self._visitors.pop(login, None)
        if permission in ("read", "none"):
            self._visitors[login] = permission
        return permission

    def know(self, login: str, permission: Permission) -> None:
        """For an answer that came with another request."""
        self._permissions[login] = permission

    @property
    def is_short_list(self) -> bool:
        """The collaborators have been needed, and can all come along with another read."""
        return self._comes_along and self._listed_at is not None

    @property
    def is_stale(self) -> bool:
        """No whole list is recent enough to refuse anyone by."""
        return self._listed_at is None or self._seconds() - self._listed_at >= DOUBTED_FOR

    def know_list(self, repo: Node) -> None:
        """For a repository's node, which may have brought the list along."""
        if "collaborators" not in repo:
            return
        listed = repo["collaborators"]
        edges = listed and listed["edges"]
        if edges and all(edge and edge["node"] for edge in edges):
            self._lists["all"] = users = [_as_listed(edge) for edge in edges]
            self._learn(users)
        else:
            self._comes_along = False

    async def admins(self, repo: str) -> list[str]:
        users = await self._collaborators(repo, "all")
        if len(users) == 100:
            users = await self._collaborators(repo, "admin")
        return [user["login"] for user in users if user["permissions"]["admin"]][:MOST_ADMINS]

    async def writers(self, repo: str) -> dict[str, Permission]:
        """Empty if they cannot all be listed."""
        users = await self._collaborators(repo, "all")
        if len(users) == 100:
            users = await self._collaborators(repo, "push")
        writers = writers_among(users) if len(users) < 100 else {}
        return {login: writers[login] for login in sorted(writers) if not is_bot(login)}

    async def _collaborators(self, repo: str, which: str) -> list[Any]:
        """The first page. A personal token without write access may not list them."""
        async with self._listing:
            if (users := self._lists.get(which)) is None:
                users = self._lists[which] = await self._list(repo, which)
                if which == "all":
                    self._learn(users)
        return users

    async def _list(self, repo: str, which: str) -> list[Any]:
        users, only = [], {} if which == "all" else {"permission": which}
        with suppress(Forbidden):
            route = "/repos/{owner}/{repo}/collaborators"
            users = await self._gateway.get(route, repo=repo, per_page=100, **only)
        return [{"login": user["login"], "permissions": user["permissions"]} for user in users]

    def _learn(self, users: list[Any]) -> None:
        """One list answers for a whole team. Whoever has dropped off it is asked about anew."""
        writers = writers_among(users)
        for login in writers:
            self._visitors.pop(login, None)
        for login in self._writers.keys() - writers.keys():
            self._permissions.pop(login, None)
        is_whole = 0 < len(users) < 100
        self._permissions.update(writers)
        self._writers, self._listed_at = writers, self._seconds() if is_whole else None

    async def _ask(self, repo: str, login: str) -> Permission:
        route = "/repos/{owner}/{repo}/collaborators/{username}/permission"
        try:
            try:
                answer = await self._gateway.get(route, repo=repo, username=login)
            except Forbidden:
                await self._gateway.get("/users/{username}", username=login)
                return "hidden"
        except NotFound:
            return "missing"
        permission: Permission = answer["permission"]
        return permission
