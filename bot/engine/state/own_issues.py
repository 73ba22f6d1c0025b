"""Issues that the App opens, each exactly once."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from bot.engine.state.creations import Creations
from bot.github import Gateway, Priority
from bot.github.issues import AS_DUPLICATE, edit_issue, open_issue, opened_by
from bot.github.nodes import AppIdentity
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.markers import Relay, marked, read_marker, read_relay
from contracts.workflow.labels import Label


@dataclass(frozen=True)
class NewIssue:
    """`text` is safe Markdown. The fold reads `seed` as the issue's first event."""

    title: str
    text: str
    labels: Sequence[Label]
    seed: Relay


class OwnIssues:
    """One repository's issues, by the key in their marker. They are listed, as search lags."""

    def __init__(self, gateway: Gateway, app: AppIdentity, creations: Creations) -> None:
        self._gateway, self._app, self._creations = gateway, app, creations
        self._numbers: dict[str, int] = {}
        self.unmarked: set[int] = set()
        """Issues whose marker someone has edited away."""
        self._listed_at: datetime | None = None
        self._lock = asyncio.Lock()

    async def open_once(
        self, repo: Repository, issue: NewIssue, priority: Priority
    ) -> tuple[int, bool]:
        """Its number, and whether this call opened it. Raises `Later` while lists may lag."""
        key = issue.seed.key
        async with self._lock:
            if number := await self._find(repo, key, priority):
                return number, False
            labels = await repo.labels.ensure(repo.name, issue.labels, repo.policy.labels, priority)
            body, names = marked(issue.text, "relay", issue.seed), [it.name for it in labels]
            with self._creations.attempt([f"{repo.id}:{key}"]):
                made = await open_issue(
                    self._gateway, repo.name, issue.title, body, names, priority
                )
            self._numbers[key] = made["number"]
            return made["number"], True

    async def find(self, repo: Repository, key: str, priority: Priority) -> int | None:
        """None means that it surely does not exist. Raises `Later` while lists may lag."""
        async with self._lock:
            return await self._find(repo, key, priority)

    def forget(self, key: str) -> None:
        """For an issue that turns out to have been deleted or transferred."""
        self._numbers.pop(key, None)

    async def _find(self, repo: Repository, key: str, priority: Priority) -> int | None:
        name = f"{repo.id}:{key}"
        if self._listed_at:
            with suppress(Later):
                return self._believed(name, key, self._listed_at)
        return self._believed(name, key, await self._list(repo, priority))

    def _believed(self, name: str, key: str, listed_at: datetime) -> int | None:
        if key not in self._numbers:
            self._creations.check_absence(name, listed_at, inherited=True)
        return self._numbers.get(key)

    async def _list(self, repo: Repository, priority: Priority) -> datetime:
        started_at = self._gateway.now()
        async for issue in opened_by(self._gateway, self._app, repo.name, self._listed_at):
            number: int = issue["number"]
            if (seed := read_relay(issue["body"] or "")) and (key := seed.key):
                oldest = self._numbers[key] = min(self._numbers.get(key, number), number)
                if number != oldest and issue["state"] == "open":
                    await edit_issue(self._gateway, repo.ref(number), AS_DUPLICATE, priority)
            elif read_marker(issue["body"] or "") is None:
                self.unmarked.add(number)
        self._listed_at = started_at
        return started_at
