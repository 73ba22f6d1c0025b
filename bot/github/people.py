"""Who may do what in one repository."""

import asyncio
from contextlib import suppress
from typing import Any

from cachetools import TLRUCache, TTLCache

from bot.github.http.errors import Forbidden, NotFound
from bot.github.http.gateway import Gateway
from contracts.workflow.actors import Permission, is_bot

TRUSTED_FOR = 300
DOUBTED_FOR = 30
"""Seconds. A refusal is kept briefly, so that someone just given access need not wait."""
REMEMBERED_FOR = 7 * 86_400
"""Seconds for which an account that was found is taken to exist."""
MOST_ADMINS = 10


def _expiry(_: str, permission: Permission, now: float) -> float:
    return now + (TRUSTED_FOR if permission in ("admin", "write") else DOUBTED_FOR)


def writers_among(collaborators: list[Any]) -> dict[str, Permission]:
    return {
        user["login"].lower(): "admin" if user["permissions"]["admin"] else "write"
        for user in collaborators
        if user["permissions"]["push"]
    }


class People:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._permissions: TLRUCache[str, Permission] = TLRUCache(2000, _expiry, self._seconds)
        self._lists: TTLCache[str, list[Any]] = TTLCache(3, TRUSTED_FOR, self._seconds)
        self._visitors: TTLCache[str, Permission] = TTLCache(2000, REMEMBERED_FOR, self._seconds)
        """Accounts that had no write access when they were last asked about."""
        self._listing = asyncio.Lock()

    def _seconds(self) -> float:
        return self._gateway.now().timestamp()

    async def permission(self, repo: str, login: str) -> Permission:
        if login not in self._permissions:
            await self._collaborators(repo, "all")
        permission = self._permissions.get(login)
        return permission or await self.permission_now(repo, login)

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
        """One list answers for a whole team and, if it is whole, for the visitors not on it."""
        writers = writers_among(users)
        for login in writers:
            self._visitors.pop(login, None)
        if 0 < len(users) < 100:
            self._permissions.update(self._visitors)
        self._permissions.update(writers)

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
