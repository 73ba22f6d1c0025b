"""Whose a check suite is. GraphQL hides a private App, ours too, where REST names it."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from cachetools import LRUCache

from bot.github.check_nodes import unattributed
from bot.github.http.errors import Forbidden, NotFound
from bot.github.http.gateway import Gateway
from bot.github.nodes import Node

REMEMBERED = 20_000


class SuiteApps:
    """A suite never changes its App, so each is asked about once."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._apps: LRUCache[str, Node | None] = LRUCache(REMEMBERED)

    async def fill_in(self, items: Iterable[Node]) -> None:
        """Name the App of each run that could be the verdict check."""
        pulls = (item for item in items if "reviewRequests" in item)
        runs = [(pull, run) for pull in pulls for run in unattributed(pull)]
        by_suite = {run["checkSuite"]["id"]: (pull, run) for pull, run in runs}
        new = [id for id in by_suite if id not in self._apps]
        apps = await asyncio.gather(*(self._app_of(*by_suite[id]) for id in new))
        self._apps.update(zip(new, apps, strict=True))
        for suite in (run["checkSuite"] for _, run in runs):
            suite["app"] = self._apps.get(suite["id"]) or suite["app"]

    async def _app_of(self, pull: Node, run: Node) -> Node | None:
        with suppress(Forbidden, NotFound):
            found = await self._gateway.get(
                "/repos/{owner}/{repo}/check-runs/{check_run_id}",
                repo=pull["repository"]["nameWithOwner"],
                check_run_id=run["databaseId"],
            )
            return {"slug": found["app"]["slug"]} if found["app"] else None
        return None
