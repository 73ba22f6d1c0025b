"""The board's part of one pass over an item."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from bot.engine.controllers.board.reconcile import report_problem
from bot.engine.state.installation import Installation
from bot.engine.state.keys import ItemKey
from bot.github import GitHubError, Mutation, Priority
from bot.github.board import adding, entry_of, setting
from bot.reading.repository import Repository
from contracts.snapshot import Snapshot
from handlers.board.projection import changes
from handlers.fold.decide import Decision

SOON = timedelta(seconds=2)

Result = dict[str, Any] | GitHubError


class BoardWriter:
    """`mutations` ride on the item's own batch, and `finish` takes their results."""

    def __init__(
        self, installation: Installation, repo: Repository, snapshot: Snapshot, decision: Decision
    ) -> None:
        self._installation, self._repo, self._link = installation, repo, repo.board
        self._snapshot, self._record = snapshot, decision.card.record
        self._layout = self._link.writable(installation.gateway.now())
        self._entry = snapshot.boards.get(self._link.name)
        self.mutations = self._field_writes()
        # An entry that someone removes once the item has ended stays removed.
        if self._layout and not self._entry and (snapshot.open or decision.changed):
            self.mutations = [adding(self._layout, snapshot.id)]

    async def finish(self, results: Sequence[Result], priority: Priority) -> Snapshot:
        """Returns the snapshot with the entry as it now is."""
        if self._entry and self._entry.just_moved:
            key = ItemKey(self._repo.id, self._snapshot.subject.ref.number)
            self._installation.queue.add_at(
                key, Priority.WAKE, self._installation.gateway.now() + SOON
            )
        if not self._succeeded(results):
            return self._snapshot
        if self._entry is None and isinstance(added := results[0], dict):
            self._entry = entry_of(added["item"])
            if not self._succeeded(await self._send(self._field_writes(), priority)):
                return self._with({})
        return self._with(self._changes())

    def _changes(self) -> dict[str, str | None]:
        if not (self._layout and self._entry):
            return {}
        return changes(self._record, self._entry, self._layout, self._repo.policy)

    def _field_writes(self) -> list[Mutation]:
        return (
            setting(self._layout, self._entry, self._changes())
            if self._layout and self._entry
            else []
        )

    async def _send(self, mutations: list[Mutation], priority: Priority) -> Sequence[Result]:
        try:
            return await self._installation.gateway.mutate(mutations, priority=priority)
        except GitHubError as error:
            return [error]

    def _succeeded(self, results: Sequence[Result]) -> bool:
        if not results:
            return False
        succeeded = self._link.judge(results, self._installation.gateway.now())
        report_problem(self._installation, self._repo)
        return succeeded

    def _with(self, written: dict[str, str | None]) -> Snapshot:
        assert self._entry
        values = {name: value for name, value in {**self._entry.values, **written}.items() if value}
        entry = replace(self._entry, values=values)
        return replace(self._snapshot, boards={self._link.name: entry})
