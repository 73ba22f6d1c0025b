"""Posting a command once, and waiting for the card to answer it.

The only memory is on GitHub. A sender that has shown an answer leaves a receipt on its comment, so
the same command is a retry while the last one has no receipt, and a repeat once it has.
"""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Literal

from bot.client.coding_agent import note_claim
from bot.client.conversation import Conversation, Sent
from bot.client.create import create_once
from bot.github import NotFound, Unavailable
from bot.github.nodes import AppIdentity, Node
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.core.base import InputError
from contracts.core.markers import Said, hidden_json
from contracts.core.refs import ItemRef
from contracts.ledger.card import Entry, Page
from contracts.ledger.card_parser import read_stored
from contracts.snapshot import Snapshot
from contracts.workflow.commands import CommandLine
from contracts.workflow.effects import Say
from contracts.workflow.events import Commanded
from handlers.runs.state import runs_of

TIMEOUT = 60.0
FIRST_POLL, SLOWEST_POLL = 0.1, 3.0
ANSWER_KEEPS = timedelta(minutes=10)
"""An answer that nobody fetched for this long is stale: an old `/renew` renews nothing now."""
QUESTION_KEEPS = timedelta(days=1)


@dataclass(frozen=True)
class Answer:
    """`snapshot` is the item as last read, and `reply` is what the App wrote back, if anything."""

    sent: Sent
    snapshot: Snapshot
    entry: Entry | None = None
    reply: str = ""
    retried: bool = False
    """An earlier run posted the comment."""

    @property
    def outcome(self) -> Literal["accepted", "refused", "unanswered"]:
        if self.entry is None:
            return "unanswered"
        return "refused" if self.entry.refused else "accepted"


class Poster:
    """Gives commands on one item. `list_lag` and `timeout` are in seconds."""

    def __init__(self, cache: Cache, repo: Repository, ref: ItemRef, list_lag: float) -> None:
        self._cache, self._repo, self._ref, self._list_lag = cache, repo, ref, list_lag
        self._conversation = Conversation(cache.gateway, repo, ref.number)

    @classmethod
    async def on(cls, cache: Cache, ref: ItemRef, list_lag: float) -> "Poster":
        repo = cache.repo_named(ref.repo) or await cache.add_repo(ref.repo)
        return cls(cache, repo, ref, list_lag)

    async def give(self, line: CommandLine, timeout: float, *, again: bool = False) -> Answer:
        """Post the command, unless this is a retry, and wait. Show the answer, then `received`."""
        snapshot = await self._read()
        if snapshot.is_report or self._repo.policy.ignores(snapshot.labels):
            raise InputError(f"Wakeline ignores {self._ref}, so it would not answer a command.")
        earlier = await self._conversation.sent()
        answer = None if again else await self._left_over(line, earlier)
        answer = answer or Answer(await self._post(line, earlier), snapshot)
        try:
            return await self.wait(answer, timeout)
        except InputError as error:
            raise InputError(
                f"The command was posted, but its answer is unknown. {error}"
            ) from None

    async def left_over(self, line: CommandLine) -> Answer | None:
        """The same command, if an earlier run posted it and never showed its answer."""
        return await self._left_over(line, await self._conversation.sent())

    async def received(self, answer: Answer) -> None:
        if answer.sent.line.name == "claim":
            note_claim()
        if answer.entry and not _ended_its_run(answer):
            await self._conversation.mark_received(answer.sent)

    async def _left_over(self, line: CommandLine, earlier: list[Sent]) -> Answer | None:
        own = [sent for sent in earlier if _sender(sent.line) == _sender(line)]
        if not own or own[-1].received or own[-1].line != line:
            return None
        answer = await self._look(own[-1])
        if answer.entry:
            stale_at = answer.entry.recorded_at + ANSWER_KEEPS
        else:
            stale_at = answer.sent.at + (ANSWER_KEEPS if _was_read(answer) else QUESTION_KEEPS)
        return replace(answer, retried=True) if self._cache.gateway.now() < stale_at else None

    async def _post(self, line: CommandLine, earlier: list[Sent]) -> Sent:
        known = {sent.id for sent in earlier}

        async def find() -> Sent | None:
            new = (sent for sent in await self._conversation.sent() if sent.id not in known)
            return next((sent for sent in new if sent.line == line), None)

        post = partial(self._conversation.post, line)
        return await create_once(f"the comment on {self._ref}", post, find, self._list_lag)

    async def wait(self, answer: Answer, timeout: float) -> Answer:
        clock, pause = asyncio.get_running_loop().time, FIRST_POLL
        deadline = clock() + timeout
        while answer.entry is None and (left := deadline - clock()) > 0:
            await asyncio.sleep(min(pause, left))
            pause = min(pause * 1.5, SLOWEST_POLL)
            with suppress(Unavailable):
                answer = replace(await self._look(answer.sent), retried=answer.retried)
        return answer

    async def _look(self, sent: Sent) -> Answer:
        answer = Answer(sent, await self._read())
        if (card := answer.snapshot.stored.card) is None or not _was_read(answer):
            return answer
        reply_id = f"reply:{sent.id}"
        entry = _entry_for(sent, card.ledger)
        reply = next((e.text for e in card.owed if isinstance(e, Say) and e.id == reply_id), "")
        if entry is None or (not reply and reply_id in answer.snapshot.timeline.said):
            # The card has moved on, so these are in comments of their own.
            comments = await self._conversation.latest()
            await self._cache.recognise(self._repo, comments)
            app = self._cache.app_in(self._repo)
            entry = entry or _entry_for(sent, _paged(comments, app))
            reply = reply or _said(reply_id, comments, app)
        return replace(answer, entry=entry, reply=reply)

    async def _read(self) -> Snapshot:
        if (snapshot := await self._cache.read(self._repo, self._ref.number)) is None:
            raise NotFound(f"There is no {self._ref}")
        require_readable(snapshot)
        return snapshot


def require_readable(snapshot: Snapshot) -> None:
    """The answer to a command is on the card, so without it none could be shown."""
    if why := snapshot.stored.unreadable:
        raise InputError(f"The card on {snapshot.subject.ref} cannot be read. {why}")


def _sender(line: CommandLine) -> str | None:
    return line.options.get("as")


def _ended_its_run(answer: Answer) -> bool:
    """That session is over, so the same command from it can only be a retry."""
    card = answer.snapshot.stored.card
    last = runs_of(card.record).last if card and answer.outcome == "accepted" else None
    is_handoff = answer.sent.line.name == "handoff"
    return (
        is_handoff and last is not None and last.session == answer.sent.line.options.get("session")
    )


def _was_read(answer: Answer) -> bool:
    """By the App, whether or not it answered."""
    card, sent = answer.snapshot.stored.card, answer.sent
    return card is not None and (sent.id in card.seen.ids or card.seen.predates(sent.at))


def _entry_for(sent: Sent, entries: Iterable[Entry]) -> Entry | None:
    commands = (entry for entry in entries if isinstance(entry.event, Commanded))
    return next((entry for entry in commands if entry.event.id == f"{sent.id}/1"), None)


def _paged(comments: list[Node], app: AppIdentity) -> Iterator[Entry]:
    for comment in comments:
        if json := app.marker_in(comment, "page"):
            yield from read_stored(Page, json).ledger


def _said(id: str, comments: list[Node], app: AppIdentity) -> str:
    json = hidden_json(Said(id=id))
    bodies = (comment["body"] for comment in comments if app.marker_in(comment, "said") == json)
    return str(next(bodies, "").rstrip().rpartition("\n")[0].rstrip())
