"""What a commit would add to a base. A comparison names its SHAs, so its answer never changes."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from cachetools import LRUCache

from bot.github.http.errors import Invalid, NotFound
from bot.github.http.gateway import Gateway
from bot.github.nodes import Node
from contracts.core.refs import Sha
from contracts.notifications.acts import Size
from contracts.snapshot import Snapshot

COMPARE = "/repos/{owner}/{repo}/compare/{basehead}"
MOST_FILES = 300
"""GitHub lists no more in a comparison, and does not say whether it left any out."""
_HUNK_HEADER = re.compile(r"^@@.*", re.MULTILINE)


class Diff(NamedTuple):
    paths: tuple[str, ...]
    """Old names too."""
    patch_id: str
    """Equal for the same change to another state of the base, like `git patch-id`."""
    results: str
    """Equal if the same files end as the same blobs."""
    size: Size


def diff_of(files: list[Node]) -> Diff:
    names = (file.get(field) for file in files for field in ("filename", "previous_filename"))
    results = ((file["filename"], file["sha"] or "") for file in files)
    size = Size(len(files), *(sum(it[side] for it in files) for side in ("additions", "deletions")))
    return Diff(tuple(filter(None, names)), _digest(map(_edit, files)), _digest(results), size)


def _digest(rows: Iterable[tuple[str, ...]]) -> str:
    return sha256(repr(sorted(rows)).encode()).hexdigest()


def _edit(file: Node) -> tuple[str, ...]:
    """A binary or very large file has no patch, and goes by its content."""
    text = _HUNK_HEADER.sub("@@", file["patch"]) if file.get("patch") else file["sha"]
    return file["filename"], file.get("previous_filename", ""), file["status"], text or ""


class Comparison(NamedTuple):
    merge_base: Sha
    tip: Sha | None
    """None if the base has it."""
    diff: Diff | None
    before_merges: tuple[Sha, ...] | None


def comparison_of(reply: Node) -> Comparison:
    files, commits = reply.get("files"), reply["commits"]
    return Comparison(
        merge_base=reply["merge_base_commit"]["sha"],
        tip=commits[-1]["sha"] if commits else None,
        diff=None if files is None or len(files) >= MOST_FILES else diff_of(files),
        before_merges=_before_merges(commits) if len(commits) == reply["total_commits"] else None,
    )


def _before_merges(commits: list[Node]) -> tuple[Sha, ...]:
    """The list ends with the tip, and a parent that it lacks is in the base."""
    parents = {commit["sha"]: [each["sha"] for each in commit["parents"]] for commit in commits}
    chain = [commit["sha"] for commit in commits[-1:]]
    while chain and len(merged := parents[chain[-1]]) > 1:
        if len(own := [sha for sha in merged if sha in parents]) != 1:
            break
        chain += own
    return tuple(chain[1:])


class Comparisons:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._known: LRUCache[object, Comparison | None] = LRUCache(500)

    async def diff(self, pull: Snapshot, sha: Sha | None) -> Diff | None:
        """What the pull request would show with this head. None if GitHub cannot list it all."""
        if sha is None:
            return diff_of([])
        comparison = await self.of(pull, sha)
        return comparison.diff if comparison else None

    async def of(self, pull: Snapshot, sha: Sha) -> Comparison | None:
        key = pull.base_sha, sha
        if key not in self._known:
            self._known[key] = await self._read(pull.subject.ref.repo, f"{pull.base_sha}...{sha}")
        return self._known[key]

    async def _read(self, repo: str, span: str) -> Comparison | None:
        try:
            return comparison_of(await self._gateway.get(COMPARE, repo=repo, basehead=span))
        except (NotFound, Invalid):
            return None
