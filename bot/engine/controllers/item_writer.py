"""The writes of one pass: the card first, then the rest of the difference in one batch."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from bot.engine.controllers.board.writer import BoardWriter, Result
from bot.engine.state.installation import Installation
from bot.github import Deferred, GitHubError, Mutation, NotFound, Priority, Unclear
from bot.github.cards import page_digest
from bot.github.labels import RepoLabel, relabelling
from bot.reading.repository import Repository
from contracts.core.markers import Said, marked
from contracts.snapshot import Snapshot
from contracts.workflow.effects import React, Say
from contracts.workflow.labels import State
from handlers.fold.decide import Decision
from handlers.fold.projection import Difference
from handlers.views.card import card_and_pages
from handlers.views.commands import with_prefix

BATCH = 25
MANY_PAGES = 30
"""A long ledger is rebuilt in one commit, which may need more writes than one minute allows."""
LONGEST_WAIT = timedelta(minutes=1)

Write = tuple[Mutation, str | None]
"""A mutation, and the name of what it creates, if it does."""


class ItemWriter:
    """`snapshot` follows the writes that succeed."""

    def __init__(
        self,
        installation: Installation,
        repo: Repository,
        snapshot: Snapshot,
        decision: Decision,
        read_at: datetime,
        priority: Priority,
    ) -> None:
        self._installation, self._repo, self._read_at = installation, repo, read_at
        self.snapshot, self.decision = snapshot, decision
        self.priority = priority

    async def commit(self, labels: Difference) -> None:
        """Pages go first, so that an entry is never nowhere. Readers drop a repeated one.

        `labels` may go along with an edit. A new card goes alone: any label implies that it exists.
        """
        snapshot, stored = self.snapshot, self.snapshot.stored
        card = self._installation.presence.stamped(self.decision.card)
        body, pages = card_and_pages(card, snapshot, self._repo.policy)
        name = f"card:{snapshot.id}"
        if stored.id is None:
            self._installation.creations.check_absence(name, self._read_at)
        send = self._send_patiently if len(pages) > MANY_PAGES else self._send
        for page in pages:
            digest = page_digest(page)
            page_name = f"page:{snapshot.id}:{digest}"
            if digest not in stored.pages and not self._installation.creations.was_made(page_name):
                self._installation.creations.check_absence(page_name, self._read_at)
                await send([(self._comment(page), page_name)])
        if stored.id:
            await self._edit(
                Mutation("updateIssueComment", {"id": stored.id, "body": body}), labels
            )
        else:
            [made] = await send([(self._comment(body), name)])
            stored = replace(stored, id=made["commentEdge"]["node"]["id"])
            self.snapshot = replace(snapshot, stored=stored)

    async def _edit(self, edit: Mutation, labels: Difference) -> None:
        """Labels that have yet to be made, or whose write fails, are left to `apply`."""
        known = self._repo.labels.last_read(self._repo.policy.labels)
        if not known.keys() >= set(labels.add):
            labels = Difference()
        added = [known[label] for label in labels.add]
        batch = [edit, *self._relabelling(added, labels.remove)]
        edited, *relabelled = await self._attempt([(it, None) for it in batch], self.priority)
        _succeeded([edited])
        if any(isinstance(result, GitHubError) for result in relabelled):
            self._repo.labels.forget()
        else:
            self.snapshot = _with_labels(self.snapshot, added, labels.remove)

    def _relabelling(self, added: Sequence[RepoLabel], removed: Sequence[str]) -> list[Mutation]:
        add, remove = [it.id for it in added], [self.snapshot.labels[name] for name in removed]
        return relabelling(self.snapshot.id, add, remove)

    async def apply(self, difference: Difference) -> None:
        """Labels go last: a closed item that still has an open state is found by the next sweep."""
        snapshot, repo = self.snapshot, self._repo
        added = await repo.labels.ensure(
            repo.name, difference.add, repo.policy.labels, self.priority
        )
        mutations = [
            *(Mutation("deleteIssueComment", {"id": twin}) for twin in snapshot.stored.twins),
            *(_thumb(effect) for effect in self.decision.owed if isinstance(effect, React)),
            *self._open_or_close(difference),
            *self._relabelling(added, difference.remove),
        ]
        writes = [*await self._sayings(), *((mutation, None) for mutation in mutations)]
        *earlier, last = [writes[n : n + BATCH] for n in range(0, len(writes), BATCH)] or [[]]
        board = BoardWriter(self._installation, repo, snapshot, self.decision)
        try:
            for batch in earlier:
                await self._send(batch)
            snapshot = await self._send_with_board(last, board)
        except NotFound:
            repo.labels.forget()
            raise
        self.snapshot = _with_labels(snapshot, added, difference.remove)
        if difference.close or difference.reopen:
            closed_at = self._installation.gateway.now() if difference.close else None
            self.snapshot = replace(self.snapshot, closed_at=closed_at)
            summary = replace(self.decision.summary, closed_at=closed_at)
            self.decision = replace(self.decision, summary=summary)

    async def _sayings(self) -> list[Write]:
        stored, creations = self.snapshot.stored.card, self._installation.creations
        writes: list[Write] = []
        for effect in self.decision.owed:
            name = f"{self.snapshot.id}:{effect.id}"
            if isinstance(effect, Say) and not creations.was_made(name):
                inherited = stored is not None and effect in stored.owed
                creations.check_absence(name, self._read_at, inherited=inherited)
                writes.append((self._comment(await self._text_of(effect)), name))
        return writes

    async def _text_of(self, say: Say) -> str:
        text = with_prefix(say.text, self._repo.policy)
        if say.to:
            mentions = " ".join(f"@{login}" for login in await self._repo.people_behind(say.to))
            text = f"{mentions or say.to}, {text}"
        return marked(text, "said", Said(id=say.id))

    def _comment(self, body: str) -> Mutation:
        input = {"subjectId": self.snapshot.id, "body": body}
        return Mutation("addComment", input, returns="commentEdge { node { id } }")

    def _open_or_close(self, difference: Difference) -> list[Mutation]:
        if not (difference.close or difference.reopen):
            return []
        verb = "close" if difference.close else "reopen"
        if self.snapshot.subject.is_pull:
            return [Mutation(f"{verb}PullRequest", {"pullRequestId": self.snapshot.id})]
        input = {"issueId": self.snapshot.id}
        if difference.close:
            achieved = self.decision.card.record.state in (State.DONE, State.RESOLVED)
            input["stateReason"] = "COMPLETED" if achieved else "NOT_PLANNED"
        return [Mutation(f"{verb}Issue", input)]

    async def _send_with_board(self, writes: Sequence[Write], board: BoardWriter) -> Snapshot:
        """The board's writes come last, and one that fails does not fail the pass."""
        riders: list[Write] = [(mutation, None) for mutation in board.mutations]
        priority = self.priority if writes or self.decision.changed else Priority.BOARD
        results = await self._attempt([*writes, *riders], priority)
        _succeeded(results[: len(writes)])
        return await board.finish(results[len(writes) :], priority)

    async def _send(self, writes: Sequence[Write]) -> list[dict[str, Any]]:
        return _succeeded(await self._attempt(writes, self.priority))

    async def _send_patiently(self, writes: Sequence[Write]) -> list[dict[str, Any]]:
        """A new pass would post every page again, and meet the same limit."""
        while True:
            try:
                return await self._send(writes)
            except Deferred as limit:
                if (wait := limit.until - self._installation.gateway.now()) > LONGEST_WAIT:
                    raise
                await asyncio.sleep(wait.total_seconds())

    async def _attempt(self, writes: Sequence[Write], priority: Priority) -> list[Result]:
        """Each part is judged alone. After a failure the item is read again; nothing is resent."""
        creations, batch = self._installation.creations, [mutation for mutation, _ in writes]
        creates = any(mutation.name == "addComment" for mutation in batch)
        with creations.attempt([name for _, name in writes if name]):
            results = await self._installation.gateway.mutate(
                batch, priority=priority, creates=creates
            )
        for (_, name), result in zip(writes, results, strict=True):
            if name and isinstance(result, Unclear):
                creations.in_doubt(name)
            elif name and not isinstance(result, GitHubError):
                creations.made(name)
        return results


def _with_labels(
    snapshot: Snapshot, added: Sequence[RepoLabel], removed: Sequence[str]
) -> Snapshot:
    kept = {name: id for name, id in snapshot.labels.items() if name not in removed}
    return replace(snapshot, labels=kept | {label.name: label.id for label in added})


def _succeeded(results: Sequence[Result]) -> list[dict[str, Any]]:
    for result in results:
        if isinstance(result, GitHubError):
            raise result
    return [result for result in results if isinstance(result, dict)]


def _thumb(effect: React) -> Mutation:
    return Mutation("addReaction", {"subjectId": effect.id, "content": "THUMBS_UP"})
