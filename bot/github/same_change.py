"""Whether two heads make the same change.

A comparison lists neither modes nor old blobs, so only trees can prove it.
"""

from contextlib import suppress
from hashlib import sha256

from cachetools import LRUCache

from bot.github.comparisons import Comparisons
from bot.github.http.errors import Forbidden, Invalid, NotFound
from bot.github.http.gateway import Gateway
from contracts.core.refs import Sha
from contracts.snapshot import Snapshot

TREE = "/repos/{owner}/{repo}/git/trees/{tree_sha}"

Tree = set[tuple[str, str, str]]
"""The path, mode and object of every file, link and submodule."""


class SameChange:
    """A token may be refused the contents. Any other failure ends the pass, to be tried again."""

    def __init__(self, gateway: Gateway, comparisons: Comparisons) -> None:
        self._gateway, self._comparisons = gateway, comparisons
        self._fingerprints: LRUCache[tuple[Sha, Sha], str | None] = LRUCache(2000)

    async def between(self, pull: Snapshot, old: Sha, new: Sha) -> bool | None:
        with suppress(Forbidden):
            return await self._between(pull, old, new)
        return None

    async def before_merges(self, pull: Snapshot, sha: Sha) -> tuple[Sha, ...] | None:
        with suppress(Forbidden):
            comparison = await self._comparisons.of(pull, sha)
            return comparison.before_merges if comparison else None
        return None

    async def full_sha(self, pull: Snapshot, typed: str) -> Sha | None:
        """GitHub would also take the text for the name of a branch."""
        with suppress(Forbidden):
            comparison = await self._comparisons.of(pull, Sha(typed))
            if comparison and comparison.tip and comparison.tip.startswith(typed):
                return comparison.tip
        return None

    async def _between(self, pull: Snapshot, old: Sha, new: Sha) -> bool | None:
        then, now = await self._comparisons.of(pull, old), await self._comparisons.of(pull, new)
        if not (then and then.diff and now and now.diff):
            return None
        if then.diff.results != now.diff.results:
            return False
        repo = pull.subject.ref.repo
        before = await self._fingerprint(repo, then.merge_base, old)
        after = before and await self._fingerprint(repo, now.merge_base, new)
        return before == after if after else None

    async def _fingerprint(self, repo: str, merge_base: Sha, head: Sha) -> str | None:
        if (merge_base, head) not in self._fingerprints:
            self._fingerprints[merge_base, head] = await self._read(repo, merge_base, head)
        return self._fingerprints[merge_base, head]

    async def _read(self, repo: str, merge_base: Sha, head: Sha) -> str | None:
        old = await self._tree(repo, merge_base)
        if old is None or (new := await self._tree(repo, head)) is None:
            return None
        return sha256(repr((sorted(old - new), sorted(new - old))).encode()).hexdigest()

    async def _tree(self, repo: str, commit: Sha) -> Tree | None:
        try:
            listing = await self._gateway.get(TREE, repo=repo, tree_sha=commit, recursive=1)
        except (NotFound, Invalid):
            return None
        if listing["truncated"]:
            return None
        return {
            (it["path"], it["mode"], it["sha"]) for it in listing["tree"] if it["type"] != "tree"
        }
