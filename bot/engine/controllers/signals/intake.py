"""Putting signals on GitHub: each opens an issue, joins one, or ends on one, exactly once."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from datetime import timedelta

from bot.engine.controllers.relay import post_relay
from bot.engine.state.installation import Installation
from bot.engine.state.own_issues import NewIssue
from bot.engine.state.signal_index import SignalIssue
from bot.github import Priority
from bot.github.snapshots import LONGEST_LAG
from bot.reading.evaluate import IndexNotReady, evaluate
from bot.reading.repository import Repository
from bot.workqueue.queue import Later
from contracts.core.markers import Relay
from contracts.signals import alertmanager
from contracts.signals.model import TOPIC, Incoming, Note
from contracts.snapshot import Snapshot
from handlers.signals.rules import first_labels
from handlers.signals.view import issue_text, news_text

MOST_PER_COMMENT = 100
MOST_TEXT = 20_000
"""Of a comment, before its last signal. The rest of GitHub's limit is for that and the marker."""
SOON = timedelta(seconds=1)


class Intake:
    """One attempt at some signals, under the index's lock. Raises `Later` or a `GitHubError`."""

    def __init__(self, installation: Installation, repo: Repository) -> None:
        self._installation, self._repo = installation, repo
        self._index = installation.signal_indexes[repo.id]
        self._read: dict[int, Snapshot] = {}
        self.opened = False

    async def take(self, signals: Sequence[Incoming]) -> list[int | None]:
        """The number of each one's issue."""
        self._read.clear()
        if not self._repo.read:
            await self._installation.refresh(self._repo)
        await self._index.catch_up(self._repo)
        # Ends go last, or one could close the issue that the next signal is about to join.
        for signal in sorted(signals, key=lambda signal: signal.resolved):
            await (self._end(signal) if signal.resolved else self._fire(signal))
        if any(signal.source == alertmanager.SOURCE for signal in signals):
            await self._end_outlived(signals)
        return [issue.number if issue else None for issue in map(self._index.issue_of, signals)]

    async def _end_outlived(self, signals: Sequence[Incoming]) -> None:
        source = alertmanager.SOURCE
        fired = self._index.fired(source)
        ends = [
            Incoming(repo=self._repo.name, source=source, id=id, status="resolved")
            for id in alertmanager.outlived(fired, (it.id for it in signals if it.resolved))
            if id in fired[id].firing
        ]
        with self._index.expecting(ends):
            for end in ends:
                await self._end(end)

    async def _fire(self, signal: Incoming) -> None:
        index = self._index
        if (issue := index.issue_of(signal)) and await self._exists(issue):
            return
        index.check_budget()
        issue = index.latest_in(signal.source, signal.group)
        if issue is None or not await self._is_open(issue):
            await self._open(signal)
            return
        alike = (it for it in index.waiting if (it.source, it.group) == (issue.source, issue.group))
        new = (it for it in alike if not it.resolved and index.issue_of(it) is None)
        texts = _one_comment([signal, *new])
        await self._comment(issue, texts, Note(source=issue.source, fired=tuple(texts)))

    async def _end(self, signal: Incoming) -> None:
        index = self._index
        if (issue := index.issue_of(signal)) is None or signal.id not in issue.firing:
            return
        index.check_budget()
        if not await self._is_open(issue):
            issue.firing.discard(signal.id)
            return
        here = (it for it in index.waiting if it.resolved and index.issue_of(it) is issue)
        texts = _one_comment([signal, *(it for it in here if it.id in issue.firing)])
        last = issue.firing <= texts.keys()
        note = Note(source=issue.source, resolved=tuple(texts), all_resolved=last)
        await self._comment(issue, texts, note)

    async def _open(self, signal: Incoming) -> None:
        installation, repo = self._installation, self._repo
        note = Note(source=signal.source, group=signal.group, fired=(signal.id,), opens=True)
        seed = _relay(note, _key(signal))
        wanted = NewIssue(signal.title, issue_text(signal), first_labels(repo.policy), seed)
        with self._index.writing(repo):
            number, made = await installation.own_issues[repo.id].open_once(
                repo, wanted, Priority.SIGNAL
            )
        issue = self._index.add(number, seed.key, note)
        issue.opened_at, self.opened = installation.gateway.now(), self.opened or made
        installation.look_at(repo.ref(number), Priority.WAKE)
        await self._read_back(issue)

    async def _comment(self, issue: SignalIssue, texts: dict[str, str], note: Note) -> None:
        installation, repo = self._installation, self._repo
        text = "\n\n".join(texts.values())
        with self._index.writing(repo):
            await post_relay(installation, repo, issue.number, text, _relay(note), Priority.SIGNAL)
        self._index.record(issue, note)
        installation.look_at(repo.ref(issue.number), Priority.WAKE)

    async def _exists(self, issue: SignalIssue) -> bool:
        if self._installation.index.get(self._repo.ref(issue.number)):
            return True
        return await self._read_back(issue) is not None

    async def _is_open(self, issue: SignalIssue) -> bool:
        """An issue that the App is about to close is not."""
        if (snapshot := await self._read_back(issue)) is None or not snapshot.open:
            return False
        try:
            decision = await evaluate(self._installation, self._repo, snapshot)
            return not decision.card.record.terminal
        except IndexNotReady:
            soon = self._installation.gateway.now() + SOON
            raise Later("The first sweep is not through.", soon) from None

    async def _read_back(self, issue: SignalIssue) -> Snapshot | None:
        """None if it was deleted or transferred, after which its signals count as new."""
        installation, now = self._installation, self._installation.gateway.now()
        known = self._read.get(issue.number)
        if snapshot := known or await installation.read(self._repo, issue.number):
            return self._read.setdefault(issue.number, snapshot)
        if issue.opened_at and now - issue.opened_at < LONGEST_LAG:
            raise Later("GitHub does not show the new issue yet.", now + SOON)
        self._index.forget(issue)
        installation.own_issues[self._repo.id].forget(issue.key)
        return None


def _one_comment(signals: Iterable[Incoming]) -> dict[str, str]:
    """The texts of as many as fit, by id."""
    texts: dict[str, str] = {}
    size = 0
    for signal in signals:
        if size > MOST_TEXT or len(texts) == MOST_PER_COMMENT:
            break
        if signal.id not in texts:
            texts[signal.id] = news_text(signal)
            size += len(texts[signal.id]) + 6 * len(signal.id)  # The marker may escape all of it.
    return texts


def _relay(note: Note, key: str = "") -> Relay:
    data = note.model_dump(mode="json", exclude_defaults=True)
    return Relay(topic=TOPIC, key=key, data={"version": note.version, **data})


def _key(signal: Incoming) -> str:
    identity = json.dumps([signal.source, signal.id]).encode()
    return f"{TOPIC}:{hashlib.sha256(identity).hexdigest()[:32]}"
