"""The files under some paths of a branch, now and earlier. Trees, unlike diffs, are never cut."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from bot.github.http.documents import document
from bot.github.http.gateway import Gateway
from bot.github.nodes import instant, nodes


class Arrival(NamedTuple):
    """The commit that first put a file at its path, and where the file was until then."""

    sha: str
    url: str
    former_path: str | None
    parent: str | None
    pull: int | None


@dataclass(frozen=True)
class BranchFiles:
    gateway: Gateway
    repo: str
    node_id: str

    async def head_at(self, branch: str, moment: datetime) -> str | None:
        """By the times of pushes, which a commit cannot backdate. None if it has not moved since.

        What a branch was created with counts as having been there all along.
        """
        head, route = None, "/repos/{owner}/{repo}/activity"
        async for push in self.gateway.pages(route, repo=self.repo, ref=f"refs/heads/{branch}"):
            if instant(push["timestamp"]) < moment:
                break
            if push["activity_type"] == "branch_creation":
                return str(push["after"])
            head = push["before"]
        return head

    async def under(self, paths: Iterable[str], commit: str) -> frozenset[str]:
        files, unread = set(), list(paths)
        while unread:
            path = unread.pop()
            variables = {"repo": self.node_id, "expression": f"{commit}:{path}"}
            found = (await self.gateway.query(document("folder"), variables))["repo"]["object"]
            if found and found["__typename"] == "Blob":
                files.add(path)
            for entry in (found or {}).get("entries") or ():
                if entry["type"] == "tree":
                    unread.append(f"{path}/{entry['name']}")
                elif entry["type"] == "blob":
                    files.add(f"{path}/{entry['name']}")
        return frozenset(files)

    async def read(self, path: str, commit: str) -> tuple[str, Arrival]:
        """A file's text, which is empty if it is binary, and its arrival."""
        variables = {"repo": self.node_id, "commit": commit, "path": path}
        found = (await self.gateway.query(document("file_history"), variables))["repo"]["object"]
        oldest, route = nodes(found["history"])[-1], "/repos/{owner}/{repo}/commits/{ref}"
        sha, pulls = oldest["oid"], nodes(oldest["associatedPullRequests"])
        pull = next((pull["number"] for pull in pulls if pull["merged"]), None)
        first = await self.gateway.get(route, repo=self.repo, ref=sha)
        renames = (f for f in first["files"] if (f["filename"], f["status"]) == (path, "renamed"))
        former = next((file["previous_filename"] for file in renames), None)
        parent = next((parent["sha"] for parent in first["parents"]), None)
        arrival = Arrival(sha, first["html_url"], former, parent, pull)
        return found["file"]["object"]["text"] or "", arrival
