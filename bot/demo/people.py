"""The sandbox's accounts, acting through GitHub's own REST routes."""

import itertools
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import aiohttp

REPO = "acme/app"

_branches = itertools.count(1)


@dataclass(frozen=True)
class Item:
    repo: str
    number: int
    branch: str = ""

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"

    @property
    def path(self) -> str:
        return f"/repos/{self.repo}/issues/{self.number}"

    @property
    def pull_path(self) -> str:
        return f"/repos/{self.repo}/pulls/{self.number}"


class Person:
    def __init__(self, session: aiohttp.ClientSession, url: str, login: str) -> None:
        self._session, self._url, self.login = session, url, login

    async def send(self, method: str, path: str, /, **body: Any) -> Any:
        headers = {"Authorization": f"Bearer {self.login}"}
        async with self._session.request(
            method, self._url + path, json=body or None, headers=headers
        ) as reply:
            if not reply.ok:
                raise RuntimeError(f"{method} {path}: {reply.status} {await reply.text()}")
            return await reply.json(content_type=None)

    async def get_all(self, path: str) -> list[Any]:
        found: list[Any] = []
        for number in itertools.count(1):
            page = await self.send(
                "GET", f"{path}{'&' if '?' in path else '?'}per_page=100&page={number}"
            )
            found += page
            if len(page) < 100:
                break
        return found

    async def open_issue(self, title: str = "Some work", *, repo: str = REPO, **more: Any) -> Item:
        issue = await self.send("POST", f"/repos/{repo}/issues", title=title, **more)
        return Item(repo, issue["number"])

    async def open_pull(
        self,
        title: str = "A change",
        *,
        repo: str = REPO,
        files: dict[str, str | None] | None = None,
        **more: Any,
    ) -> Item:
        branch = f"change-{next(_branches)}"
        await self.push(Item(repo, 0, branch), files)
        wanted = {"title": title, "head": branch, "base": "main"} | more
        pull = await self.send("POST", f"/repos/{repo}/pulls", **wanted)
        return Item(repo, pull["number"], branch)

    async def push(
        self, pull: Item, files: dict[str, str | None] | None = None, **more: Any
    ) -> str:
        files = files or {f"{pull.branch}.txt": f"revision {next(_branches)}"}
        commit = {"repo": pull.repo, "branch": pull.branch, "files": files, "as": self.login}
        sha: str = (await self.send("POST", "/_sandbox/push", **commit, **more))["sha"]
        return sha

    async def comment(self, item: Item, body: str) -> Any:
        return await self.send("POST", f"{item.path}/comments", body=body)

    async def label(self, item: Item, *names: str) -> None:
        await self.send("POST", f"{item.path}/labels", labels=names)

    async def unlabel(self, item: Item, name: str) -> None:
        await self.send("DELETE", f"{item.path}/labels/{quote(name, safe='')}")

    async def edit(self, item: Item, **changes: Any) -> None:
        await self.send("PATCH", item.pull_path if item.branch else item.path, **changes)

    async def review(self, pull: Item, event: str = "APPROVE", body: str = "") -> Any:
        return await self.send("POST", f"{pull.pull_path}/reviews", event=event, body=body)

    async def merge(self, pull: Item) -> None:
        await self.send("PUT", f"{pull.pull_path}/merge")
