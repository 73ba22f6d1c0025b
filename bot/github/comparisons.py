"""What a commit would add to a base. A comparison names its SHAs, so its answer never changes."""

import re
from hashlib import sha256
from typing import NamedTuple

from cachetools import LRUCache

from bot.github.http.errors import Invalid, NotFound
from bot.github.http.gateway import Gateway
from bot.github.nodes import Node
from contracts.core.refs import Sha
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


def diff_of(files: list[Node]) -> Diff:
    names = (file.get(field) for file in files for field in ("filename", "previous_filename"))
    edits = repr(sorted(map(_edit, files)))
    return Diff(tuple(filter(None, names)), sha256(edits.encode()).hexdigest())


def _edit(file: Node) -> tuple[str, ...]:
    """A binary or very large file has no patch, and goes by its content."""
    text = _HUNK_HEADER.sub("@@", file["patch"]) if file.get("patch") else file["sha"]
    return file["filename"], file.get("previous_filename", ""), file["status"], text or ""


class Comparisons:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._diffs: LRUCache[object, Diff | None] = LRUCache(500)

    async def diff(self, pull: Snapshot, sha: Sha | None) -> Diff | None:
        """What the pull request would show with this head. None if GitHub cannot list it all."""
        if sha is None:
            return diff_of([])
        key = pull.base_sha, sha
        if key not in self._diffs:
            self._diffs[key] = await self._read(pull.subject.ref.repo, f"{pull.base_sha}...{sha}")
        return self._diffs[key]

    async def _read(self, repo: str, span: str) -> Diff | None:
        try:
            comparison = await self._gateway.get(COMPARE, repo=repo, basehead=span, per_page=1)
        except (NotFound, Invalid):
            return None
        files = comparison.get("files")
        return None if files is None or len(files) >= MOST_FILES else diff_of(files)
