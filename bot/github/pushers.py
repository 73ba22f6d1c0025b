"""Who pushed changes to a pull request, besides the account that opened it."""

import weakref
from contextlib import suppress
from datetime import datetime

from cachetools import LRUCache

from bot.github.comparisons import COMPARE, Comparisons
from bot.github.http.errors import Forbidden, Invalid, NotFound
from bot.github.http.gateway import Gateway
from bot.github.nodes import Node, instant, rest_account
from bot.github.pushes import BranchPush, pushes_to
from contracts.core.refs import Sha
from contracts.snapshot import Snapshot
from contracts.workflow.facts import PULL, Pull

WEB_FLOW = "web-flow"
"""The committer of whatever is done on GitHub's own pages."""


class Pushers:
    """A push is of changes if the pull request's diff is another after it.

    So a merge of the base or a rebase on it is none, unless it brings something else along.
    """

    def __init__(self, gateway: Gateway, comparisons: Comparisons) -> None:
        self._gateway, self._comparisons = gateway, comparisons
        self._by_revision: LRUCache[object, tuple[str, ...]] = LRUCache(2000)
        self._up_to_push: LRUCache[object, frozenset[str]] = LRUCache(2000)
        self._latest: tuple[weakref.ref[Snapshot], tuple[str, ...]] | None = None
        """A pass asks before and after it applies a force-push, and one read answers both."""

    async def of(self, snapshot: Snapshot, revision: str) -> tuple[str, ...]:
        key = snapshot.id, revision
        if self._latest and self._latest[0]() is snapshot:
            self._by_revision[key] = self._latest[1]
        if key in self._by_revision:
            return self._by_revision[key]
        pull: Pull = snapshot.facts[PULL.name]
        listed = await self._by_pushes(snapshot, pull)
        found, lags = listed or (set(), False)
        if listed is None or lags:
            found |= await self._by_commits(snapshot, pull.head, whole=listed is None)
        answer = tuple(sorted(found))
        if not lags:
            self._by_revision[key], self._latest = answer, (weakref.ref(snapshot), answer)
        return answer

    async def _by_pushes(self, snapshot: Snapshot, pull: Pull) -> tuple[set[str], bool] | None:
        """The accounts, and whether the list lacks the head. A fork may be private, or gone."""
        if pull.head_repo is None:
            return None
        try:
            pushes, found = await self._unjudged(snapshot, pull, pull.head_repo)
        except (NotFound, Forbidden):
            return None
        if not pushes:
            return None
        if found is None:  # GitHub's list may begin after the branch did.
            start = pushes[-1].before
            found = await self._by_commits(snapshot, start, whole=False) if start else set()
        for push in await self._by_others(snapshot, pull, pushes):
            if push.account and push.account not in found and await self._counts(snapshot, push):
                found.add(push.account)
        self._up_to_push[snapshot.id, pull.base, pushes[0].id] = frozenset(found)
        return found, all(push.after != pull.head for push in pushes)

    async def _unjudged(
        self, snapshot: Snapshot, pull: Pull, repo: str
    ) -> tuple[list[BranchPush], set[str] | None]:
        """The pushes back to one that was judged before, and the accounts found up to that one."""
        pushes = []
        async for push in pushes_to(self._gateway, repo, pull.branch):
            pushes.append(push)
            if (known := self._up_to_push.get((snapshot.id, pull.base, push.id))) is not None:
                return pushes, set(known)
        return pushes, None

    async def _by_others(
        self, snapshot: Snapshot, pull: Pull, pushes: list[BranchPush]
    ) -> list[BranchPush]:
        """Without those that an earlier pull request from this branch has merged."""
        subject = snapshot.subject
        pushes = [push for push in pushes if push.account not in (None, subject.author)]
        if all(push.at >= subject.created_at for push in pushes):
            return pushes
        merged_at = await self._last_merge(snapshot, pull)
        return [push for push in pushes if merged_at is None or push.at > merged_at]

    async def _last_merge(self, snapshot: Snapshot, pull: Pull) -> datetime | None:
        owner, subject = (pull.head_repo or "").partition("/")[0], snapshot.subject
        earlier = await self._gateway.get(
            "/repos/{owner}/{repo}/pulls",
            repo=subject.ref.repo,
            state="closed",
            head=f"{owner}:{pull.branch}",
            base=pull.base,
        )
        times = (instant(each["merged_at"]) for each in earlier if each["merged_at"])
        return max((at for at in times if at <= subject.created_at), default=None)

    async def _counts(self, snapshot: Snapshot, push: BranchPush) -> bool:
        """Before the opening, work on other files altogether was another use of the name."""
        if not await self._differ(snapshot, push.before, push.after):
            return False
        if push.at >= snapshot.subject.created_at:
            return True
        then = await self._comparisons.diff(snapshot, push.after)
        now = await self._comparisons.diff(snapshot, snapshot.head)
        return then is None or now is None or not set(then.paths).isdisjoint(now.paths)

    async def _differ(self, snapshot: Snapshot, before: Sha | None, after: Sha) -> bool:
        old = await self._comparisons.diff(snapshot, before)
        new = await self._comparisons.diff(snapshot, after)
        return old is None or new is None or old.patch_id != new.patch_id

    async def _by_commits(self, snapshot: Snapshot, tip: Sha, whole: bool) -> set[str]:
        found: set[str] = set()
        for commit in await self._commits(snapshot, tip, whole):
            named = {rest_account(commit[role] or None) for role in ("author", "committer")}
            new = set(filter(None, named - {WEB_FLOW, snapshot.subject.author})) - found
            parents = [parent["sha"] for parent in commit["parents"]]
            if new and (
                len(parents) < 2 or await self._differ(snapshot, parents[0], commit["sha"])
            ):
                found |= new
        return found

    async def _commits(self, snapshot: Snapshot, tip: Sha, whole: bool) -> list[Node]:
        """All that `tip` adds to the base, or the 250 that GitHub gives in one reply."""
        span = {"repo": snapshot.subject.ref.repo, "basehead": f"{snapshot.base_sha}...{tip}"}
        with suppress(NotFound, Invalid):
            if whole:
                return [each async for each in self._gateway.pages(COMPARE, key="commits", **span)]
            return list((await self._gateway.get(COMPARE, **span))["commits"])
        return []
