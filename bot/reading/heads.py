"""Which open pull requests are on which commit, and what each commit's check shows."""

import asyncio
from dataclasses import dataclass, field, replace
from datetime import datetime

from cachetools import LRUCache

from bot.github import Priority
from contracts.core.refs import Sha
from contracts.review.model import Check
from contracts.snapshot import CheckRun
from handlers.views.check import combined

MOST_PASSES = 2000


@dataclass(frozen=True, slots=True)
class Judged:
    """A pull request as one read found it. A closed one is on no commit."""

    read_at: float
    check: Check | None = None
    head: Sha | None = None
    group: Sha | None = None
    """The commit that a merge queue tests it as."""
    final: bool = False
    """Its own pass decided this, and has committed what it could. Only that may pass."""
    enrolled: bool = False
    cause: Priority = Priority.WAKE
    """Whose deed made the check what it is."""

    @property
    def commits(self) -> set[Sha]:
        return {sha for sha in (self.head, self.group) if sha}


@dataclass(slots=True)
class Head:
    pulls: dict[int, Judged] = field(default_factory=dict)
    shown: CheckRun | None = None
    known_until: datetime | None = None
    """Reads lag behind writes, so until then `shown` is believed over them."""
    writing: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def passing(self) -> bool:
        return self.shown is not None and self.shown.conclusion == "success"

    @property
    def may_be_passing(self) -> bool:
        """Also after a write whose outcome is not known."""
        return self.passing or (self.shown is None and self.known_until is not None)

    def owed(self) -> Check | None:
        """The check that should be there, unless it is."""
        checks = [judged.check for _, judged in sorted(self.pulls.items()) if judged.check]
        if not checks:
            return None
        check, shown = combined(checks), self.shown
        wanted = check.external_id, check.conclusion
        return None if shown and (shown.external_id, shown.conclusion) == wanted else check


class Heads:
    def __init__(self) -> None:
        self.by_sha: dict[Sha, Head] = {}
        self._pulls: dict[int, Judged] = {}
        self.touched: set[Sha] = set()
        """Commits that a sweep has noted something about, and has yet to queue."""
        self.passed: LRUCache[str | None, bool] = LRUCache(MOST_PASSES)
        """Commits whose check passes, even if no pull request is on them any more."""

    def show(self, sha: Sha, run: CheckRun | None) -> None:
        head = self.by_sha[sha]
        head.shown = run
        if head.passing:
            self.passed[sha] = True
        elif run:
            self.passed.pop(sha, None)

    def put(self, number: int, judged: Judged) -> set[Sha]:
        """Returns the commits that this concerns: none, if a later read is known."""
        before = self._pulls.get(number)
        if before and before.read_at > judged.read_at:
            return set()
        unchanged = before and (before.head, before.check) == (judged.head, judged.check)
        if before and unchanged and not judged.cause.is_urgent:
            judged = replace(judged, cause=before.cause)
        self._pulls[number] = judged
        left = before.commits - judged.commits if before else set()
        for sha in left:
            del self.by_sha[sha].pulls[number]
        for sha in judged.commits:
            self.by_sha.setdefault(sha, Head()).pulls[number] = judged
        return left | judged.commits

    def tidy(self, before: float) -> None:
        """Forget unused commits, and closed pull requests that no read under way can bring back."""
        self.by_sha = {
            sha: head for sha, head in self.by_sha.items() if head.pulls or head.writing.locked()
        }
        self._pulls = {n: it for n, it in self._pulls.items() if it.head or it.read_at >= before}
