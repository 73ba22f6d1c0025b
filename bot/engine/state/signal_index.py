"""Which issue holds each of a repository's signals. All of it is read back from GitHub."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import ValidationError

from bot.engine.state.creations import Creations
from bot.github import Deferred, Gateway, Unclear, document
from bot.github.issues import opened_by
from bot.github.nodes import AppIdentity, Node, absent, nodes
from bot.reading.repository import Repository
from contracts.core.markers import read_relay
from contracts.signals.model import TOPIC, Incoming, Note

ISSUES_PER_QUERY = 50


@dataclass
class SignalIssue:
    number: int
    key: str
    source: str
    group: str | None
    firing: set[str] = field(default_factory=set)
    opened_at: datetime | None = None
    """Set if this process opened it."""


class SignalIndex:
    """Hold `lock` from looking a signal up until it is recorded."""

    def __init__(self, gateway: Gateway, app: AppIdentity, creations: Creations) -> None:
        self._gateway, self._app, self._creations = gateway, app, creations
        self.lock = asyncio.Lock()
        self._waiting: dict[object, Sequence[Incoming]] = {}
        self._issues: dict[int, SignalIssue] = {}
        self._by_id: dict[tuple[str, str], SignalIssue] = {}
        self._by_group: dict[tuple[str, str | None], SignalIssue] = {}
        self._listed_at: datetime | None = None
        self._current = False
        self._deferral: Deferred | None = None

    @property
    def waiting(self) -> Iterator[Incoming]:
        """Whoever holds the lock takes along those that fit its comment."""
        return (signal for signals in self._waiting.values() for signal in signals)

    @contextmanager
    def expecting(self, signals: Sequence[Incoming]) -> Iterator[None]:
        self._waiting[ticket := object()] = signals
        try:
            yield
        finally:
            del self._waiting[ticket]

    def issue_of(self, signal: Incoming) -> SignalIssue | None:
        return self._by_id.get((signal.source, signal.id))

    def fired(self, source: str) -> dict[str, SignalIssue]:
        """Every id of a source, in the order in which they were recorded."""
        found = ((id, issue) for (its, id), issue in self._by_id.items() if its == source)
        return dict(sorted(found, key=lambda entry: entry[1].number))

    def latest_in(self, source: str, group: str | None) -> SignalIssue | None:
        return self._by_group.get((source, group)) if group else None

    def add(self, number: int, key: str, note: Note) -> SignalIssue:
        issue = self._issues.setdefault(number, SignalIssue(number, key, note.source, note.group))
        latest = self._by_group.get((note.source, note.group))
        if latest is None or latest.number < number:
            self._by_group[note.source, note.group] = issue
        self.record(issue, note)
        return issue

    def record(self, issue: SignalIssue, note: Note) -> None:
        for id in note.fired:
            if (issue.source, id) not in self._by_id:
                self._by_id[issue.source, id] = issue
                issue.firing.add(id)
        issue.firing.difference_update(note.resolved)

    def forget(self, issue: SignalIssue) -> None:
        del self._issues[issue.number]
        self._by_id = {id: it for id, it in self._by_id.items() if it is not issue}
        self._by_group = {group: it for group, it in self._by_group.items() if it is not issue}

    def check_budget(self) -> None:
        """In a storm, what cannot be written yet must not use up reads either."""
        if self._deferral and self._gateway.now() < self._deferral.until:
            raise self._deferral.with_traceback(None)

    @contextmanager
    def writing(self, repo: Repository) -> Iterator[None]:
        try:
            with self._creations.attempt([_name(repo)]):
                yield
        except Unclear:
            self._current = False
            raise
        except Deferred as deferral:
            self._deferral = deferral
            raise

    async def catch_up(self, repo: Repository) -> None:
        """After a start or an unclear write. Raises `Later` while lists may lag."""
        if self._current:
            return
        started_at = self._gateway.now()
        self._creations.check_absence(_name(repo), started_at, inherited=True)
        listed = opened_by(self._gateway, self._app, repo.name, self._listed_at)
        ids = [issue["node_id"] async for issue in listed if self._take_in(issue)]
        for start in range(0, len(ids), ISSUES_PER_QUERY):
            await self._read_notes(ids[start : start + ISSUES_PER_QUERY])
        self._listed_at, self._current = started_at, True

    def _take_in(self, listed: Node) -> bool:
        """Says whether the issue's comments matter."""
        for key, note in _notes(listed["body"] or ""):
            self.add(listed["number"], key, note)
            return bool(listed["comments"] and (note.group or listed["state"] == "open"))
        return False

    async def _read_notes(self, ids: list[str], after: str | None = None) -> None:
        variables = {"ids": ids, "after": after}
        data = await self._gateway.query(
            document("signal_notes"), variables, tolerate=absent("nodes")
        )
        for issue in filter(None, data["nodes"]):
            own = (it["body"] for it in nodes(issue["comments"]) if it["viewerDidAuthor"])
            for _, note in (found for body in own for found in _notes(body)):
                self.record(self._issues[issue["number"]], note)
            if (page := issue["comments"]["pageInfo"])["hasNextPage"]:
                await self._read_notes([issue["id"]], page["endCursor"])


def _name(repo: Repository) -> str:
    return f"{repo.id}:signals"


def _notes(body: str) -> Iterator[tuple[str, Note]]:
    """On any line, since people add to the end of an issue. A monitor's text holds no marker."""
    for relay in map(read_relay, body.split("\n")):
        if relay and relay.topic == TOPIC:
            with suppress(ValidationError):
                yield relay.key, Note.model_validate(relay.data)
