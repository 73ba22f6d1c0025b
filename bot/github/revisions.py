"""What a pull request's node does not tell of its head: since when, and what it changes."""

from contextlib import suppress
from datetime import datetime

from cachetools import LRUCache

from bot.github.check_runs import runs_for
from bot.github.comparisons import Comparisons
from bot.github.http.documents import document
from bot.github.http.errors import Forbidden, NotFound
from bot.github.http.gateway import Gateway
from bot.github.nodes import AppIdentity, instant
from bot.github.policies import parse_blob
from bot.github.pushers import Pushers
from bot.github.pushes import pushes_to
from bot.github.same_change import SameChange
from contracts.core.text import one_line
from contracts.notifications.acts import Size
from contracts.policy.model import POLICY_PATH, Policy, PolicyProblem
from contracts.policy.parser import PolicyError
from contracts.review.model import Changes
from contracts.snapshot import Snapshot
from contracts.workflow.facts import PULL, Pull
from handlers.review.gate import first_protected, protected_paths

MOST_PROBLEMS = 3


class Revisions:
    """Answers are kept, since a pull request with no card asks again on every pass."""

    def __init__(self, gateway: Gateway, repo_id: str) -> None:
        self._gateway, self._repo_id = gateway, repo_id
        self._times: LRUCache[object, datetime] = LRUCache(2000)
        self._changes: LRUCache[object, Changes] = LRUCache(2000)
        self._comparisons = Comparisons(gateway)
        self.pushers = Pushers(gateway, self._comparisons)
        self.same_change = SameChange(gateway, self._comparisons)

    async def in_place(
        self, snapshot: Snapshot, app: AppIdentity, after: datetime | None
    ) -> datetime | None:
        key = snapshot.id, snapshot.head, after
        if key not in self._times:
            at = await self._pushed(snapshot.facts[PULL.name], after)
            if (at := at or await self._checked(snapshot, app, after)) is None:
                return None
            self._times[key] = at
        return self._times[key]

    async def _pushed(self, pull: Pull, after: datetime | None) -> datetime | None:
        """The last push of the head to its branch. A fork may be private, or gone."""
        if pull.head_repo is None:
            return None
        with suppress(NotFound, Forbidden):
            async for push in pushes_to(self._gateway, pull.head_repo, pull.branch):
                if after and push.at <= after:
                    break
                if push.after == pull.head:
                    return push.at
        return None

    async def _checked(
        self, snapshot: Snapshot, app: AppIdentity, after: datetime | None
    ) -> datetime | None:
        if snapshot.check is None:
            return None
        runs = await runs_for(self._gateway, snapshot, app)
        times = (instant(run["started_at"]) for run in runs if run["started_at"])
        return min((at for at in times if after is None or at > after), default=None)

    async def changes(self, snapshot: Snapshot, policy: Policy) -> Changes:
        key = snapshot.base_sha, snapshot.head, protected_paths(policy)
        if key not in self._changes:
            diff = await self._comparisons.diff(snapshot, snapshot.head)
            paths = None if diff is None else diff.paths
            may_touch_policy = paths is None or POLICY_PATH in paths
            self._changes[key] = Changes(
                protected=one_line(first_protected(paths or (), policy) or "") or None,
                too_many=paths is None,
                problems=await self._problems(snapshot) if may_touch_policy else (),
            )
        return self._changes[key]

    async def size(self, snapshot: Snapshot) -> Size | None:
        diff = await self._comparisons.diff(snapshot, snapshot.head)
        return diff.size if diff else None

    async def _problems(self, snapshot: Snapshot) -> tuple[PolicyProblem, ...]:
        variables = {"repo": self._repo_id, "policy": f"{snapshot.head}:{POLICY_PATH}"}
        blob = (await self._gateway.query(document("policy_at"), variables))["repo"]["policy"]
        try:
            if blob is not None:
                parse_blob(blob)
        except PolicyError as error:
            return error.problems[:MOST_PROBLEMS]
        return ()
