"""A repository can join an installation that is years old, and GitHub does not say when it did.

It does give the App a check suite for each push from then on, even while the App is off.
"""

from contextlib import suppress
from dataclasses import replace

from cachetools import LRUCache

from bot.github import Gateway
from bot.github.http.errors import Invalid, NotFound
from bot.github.nodes import AppIdentity
from bot.github.reader import Reader
from bot.reading.repository import Repository
from contracts.core.refs import Sha
from contracts.snapshot import Snapshot
from contracts.workflow.facts import AGE, PULL

SUITES = "/repos/{owner}/{repo}/commits/{ref}/check-suites"
REMEMBERED = 5000


class Arrival:
    def __init__(self, gateway: Gateway, reader: Reader, app: AppIdentity) -> None:
        self._gateway, self._reader, self._app = gateway, reader, app
        self._missed: LRUCache[str, bool] = LRUCache(REMEMBERED)

    async def dated(self, repo: Repository, snapshot: Snapshot) -> Snapshot:
        """A merge from before the repository joined is as one from before the installation."""
        if self._app.id is None or not _is_unseen_merge(repo, snapshot):
            return snapshot
        if (missed := self._missed.get(snapshot.id)) is None:
            missed = self._missed[snapshot.id] = await self._was_absent(snapshot)
        if not missed:
            return snapshot
        facts = {**snapshot.facts, AGE.question(): "old"}
        return replace(snapshot, installed_at=repo.known_since, facts=facts)

    async def _was_absent(self, pull: Snapshot) -> bool:
        """A fork's head never has a suite. In doubt the App was there, and reports a bypass."""
        ref = pull.subject.ref
        if await self._may_have_suite(ref.repo, pull.head):
            return False
        merge = (await self._reader.other_node(ref) or {}).get("mergeCommit")
        return not await self._may_have_suite(ref.repo, merge and merge["oid"])

    async def _may_have_suite(self, repo: str, sha: Sha | None) -> bool:
        with suppress(NotFound, Invalid):
            if sha:
                suites = await self._gateway.get(SUITES, repo=repo, ref=sha, app_id=self._app.id)
                return bool(suites["total_count"])
        return True


def _is_unseen_merge(repo: Repository, snapshot: Snapshot) -> bool:
    installed_at, closed_at, stored = snapshot.installed_at, snapshot.closed_at, snapshot.stored
    if not (installed_at and closed_at and installed_at <= closed_at < repo.known_since):
        return False
    if stored.id or stored.lost or snapshot.check or repo.policy.ignores(snapshot.labels):
        return False
    return snapshot.subject.is_pull and snapshot.facts[PULL.name].merged
