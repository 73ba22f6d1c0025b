"""Telling which App is Wakeline, for a reader whose personal token cannot ask."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from bot.github.http.errors import Forbidden, NotFound
from bot.github.http.gateway import Gateway
from bot.github.nodes import AppIdentity, Node, account
from contracts.core.base import InputError
from contracts.core.markers import read_marker

_ISSUES = "/repos/{owner}/{repo}/issues"


class TwoApps(InputError):
    def __init__(self, repo: str, logins: Iterable[str]) -> None:
        super().__init__(
            f"{repo} has cards from {' and '.join(sorted(logins))}, and nothing says which is "
            "your Wakeline App. Put its ID in the policy as `app_id`, or set WAKELINE_APP_SLUG."
        )


class AppIds:
    """The id of each App met, asked for once. None if GitHub does not tell."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._known: dict[str | None, int | None] = {}
        self._asking = asyncio.Lock()

    async def of_author(self, repo: str, node: Node) -> int | None:
        async with self._asking:
            if (login := account(node["author"])) not in self._known:
                self._known[login] = await self._ask(repo, node)
        return self._known[login]

    async def _ask(self, repo: str, node: Node) -> int | None:
        """Only REST ties a text to an App's id. A private App cannot be looked up by its name."""
        with suppress(NotFound, Forbidden):
            found = await self._by_rest(repo, node)
            return (found.get("performed_via_github_app") or {}).get("id")
        return None

    async def _by_rest(self, repo: str, node: Node) -> Any:
        if "number" in node:
            issue = _ISSUES + "/{issue_number}"
            return await self._gateway.get(issue, repo=repo, issue_number=node["number"])
        comment = _ISSUES + "/comments/{comment_id}"
        id = node["url"].rpartition("#issuecomment-")[2]
        return await self._gateway.get(comment, repo=repo, comment_id=id)


class Authorship:
    """The Apps that have written Wakeline's markers in one repository, as far as it was read."""

    def __init__(self, app_ids: AppIds) -> None:
        self._app_ids = app_ids
        self._ids: dict[str, int | None] = {}
        self._card_authors: set[str] = set()

    async def learn(
        self, repo: str, written: Iterable[Node], anyone: AppIdentity, named: frozenset[int]
    ) -> None:
        """Note who wrote these comments and issues. `named` holds the repository's App ids."""
        for node in written:
            if self._named(named):
                return
            if anyone.wrote(node) and (marker := read_marker(node["body"])):
                login = str(account(node["author"]))
                self._ids[login] = await self._app_ids.of_author(repo, node) if named else None
                if marker.kind == "card":
                    self._card_authors.add(login)

    def identity(self, repo: str, anyone: AppIdentity, named: frozenset[int]) -> AppIdentity:
        """Raises `TwoApps` rather than guess."""
        if login := self._named(named):
            return AppIdentity(login)
        possible = {login for login, id in self._ids.items() if id is None or id in named}
        if len(card_authors := possible & self._card_authors) > 1:
            raise TwoApps(repo, card_authors)
        others = self._ids.keys() - (card_authors or possible)
        return AppIdentity(impostors=anyone.impostors | others)

    def _named(self, named: frozenset[int]) -> str | None:
        matching = (login for login, id in self._ids.items() if id in named)
        return next(matching, None) if len(named) == 1 else None
