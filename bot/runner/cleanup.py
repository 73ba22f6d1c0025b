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
        tree, tell = self._workspace.worktree(ref.number), self._setup.tell
        async with self._workspace.hold(ref.number):
            try:
                if not tree.path.exists():
                    return
                if await tree.holds_work():
                    reason = f"It has ended, but {tree.path} stays, as it holds unpushed work."
                    tell(Event("warning", reason, item=str(ref)))
                    return
                async with self._workspace.changing_the_clone():
                    await tree.remove()
                self._workspace.notes(ref.number).unlink(missing_ok=True)
            except (GitError, OSError) as error:
                tell(Event("warning", f"Its worktree stays. {error}", item=str(ref)))
            else:
                tell(Event("removed", "It has ended, so its worktree is gone.", item=str(ref)))


async def _has_ended(ref: ItemRef, agenda: Agenda) -> bool:
    await agenda.client.learn_status(ref)
    return agenda.client.facts[ITEM.question(ref)].status not in ("open", "missing")
