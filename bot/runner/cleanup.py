"""Removing the worktrees of items that have ended."""

from contextlib import suppress
from datetime import datetime, timedelta

from bot.client.agenda import Agenda
from bot.git.command import GitError
from bot.github import GitHubError
from bot.runner.events import Event
from bot.runner.options import Setup
from bot.runner.workspace import Busy
from contracts.core.refs import ItemRef
from contracts.workflow.facts import ITEM

LOOK_EVERY = timedelta(hours=1)
"""At an item that is not in view, and at a worktree that had to stay."""


class Cleanup:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._workspace = setup, setup.workspace
        self._looked_at: dict[int, datetime] = {}
        self._said: set[tuple[ItemRef, str]] = set()

    async def sweep(self, agenda: Agenda) -> None:
        self._workspace.drop_old_logs()
        for number in self._workspace.worktrees():
            ref, last = ItemRef(self._setup.options.repo, number), self._looked_at.get(number)
            if (known := agenda.index.get(ref)) and not known.closed_at:
                self._looked_at.pop(number, None)
            elif last is None or agenda.at - last >= LOOK_EVERY:
                with suppress(Busy, GitHubError):
                    if known or await _has_ended(ref, agenda):
                        await self._remove(ref)
                    self._looked_at[number] = agenda.at

    async def _remove(self, ref: ItemRef) -> None:
        tree = self._workspace.worktree(ref.number)
        async with self._workspace.hold(ref.number):
            try:
                if not tree.path.exists():
                    return
                if await tree.holds_work():
                    self._warn(ref, f"It has ended, but {tree.path} stays: it holds unpushed work.")
                    return
                async with self._workspace.changing_the_clone():
                    await tree.remove()
                self._workspace.notes(ref.number).unlink(missing_ok=True)
            except (GitError, OSError) as error:
                self._warn(ref, f"Its worktree stays. {error}")
            else:
                reason = "It has ended, so its worktree is gone."
                self._setup.tell(Event("removed", reason, item=str(ref)))

    def _warn(self, ref: ItemRef, reason: str) -> None:
        if (ref, reason) not in self._said:
            self._said.add((ref, reason))
            self._setup.tell(Event("warning", reason, item=str(ref)))


async def _has_ended(ref: ItemRef, agenda: Agenda) -> bool:
    await agenda.client.learn_status(ref)
    return agenda.client.facts[ITEM.question(ref)].status not in ("open", "missing")
