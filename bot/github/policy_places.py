"""A repository that may hold the policy: its file, those like it, and its earlier versions."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from bot.github.http.documents import document
from bot.github.http.gateway import Gateway
from bot.github.nodes import Node, absent, instant, nodes
from contracts.core.refs import Sha
from contracts.policy.misnamed import FOLDER, is_like_folder, is_lookalike, is_misnamed_policy
from contracts.policy.model import POLICY_PATH


@dataclass(frozen=True)
class Version:
    at: datetime
    blob: Node | None
    """None where the file was removed."""


@dataclass(frozen=True)
class PolicyPlace:
    """Two are equal while nothing that bears on the policy has changed."""

    repo: str
    sha: Sha | None
    lookalikes: tuple[tuple[str, Sha], ...]
    blob: Node | None = field(compare=False)
    node_id: str = field(compare=False)
    has_past: bool = field(compare=False)

    @classmethod
    def of(cls, repo: Node) -> Self:
        blob, has_past = repo["policy"], False
        with suppress(KeyError, TypeError):  # It was not asked for, or there is no commit.
            has_past = bool(nodes(repo["past"]["target"]["history"]))
        name, sha = repo["nameWithOwner"].lower(), blob.get("oid") if blob else None
        return cls(name, sha, _lookalikes(repo), blob or None, repo.get("id", ""), has_past)

    async def misnamed(self, gateway: Gateway) -> str | None:
        for path, _ in self.lookalikes:
            variables = {"repo": self.node_id, "policy": f"HEAD:{path}"}
            blob = (await gateway.query(document("policy_at"), variables))["repo"]["policy"]
            if blob and is_misnamed_policy(path, blob["text"] or ""):
                return path
        return None

    async def versions(self, gateway: Gateway) -> list[Version]:
        """The newest first."""
        owner, name = self.repo.split("/")
        variables = {"owner": owner, "name": name, "path": POLICY_PATH}
        data = await gateway.query(document("policy_history"), variables, tolerate=absent("file"))
        branch = data["repository"]["defaultBranchRef"]
        return [
            Version(instant(commit["committedDate"]), commit["file"] and commit["file"]["object"])
            for commit in nodes(branch and branch["target"]["history"])
        ]


def _lookalikes(repo: Node) -> tuple[tuple[str, Sha], ...]:
    found = [(f"{FOLDER}/{entry['name']}", entry["oid"]) for entry in _entries(repo, "folder")]
    for entry in _entries(repo, "root"):
        name = entry["name"]
        path = POLICY_PATH.replace(FOLDER, name) if is_like_folder(name) else name
        found.append((path, entry["oid"]))
    return tuple((path, sha) for path, sha in found if is_lookalike(path))


def _entries(repo: Node, tree: str) -> list[Node]:
    return (repo.get(tree) or {}).get("entries") or []
