"""Opening each tracker once, and retiring it when its source closes."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from bot.client.client import Client, RepoAccess
from bot.client.conversation import Conversation
from bot.client.create import create_once
from bot.client.state_folder import lock_file
from bot.github import NotFound, Priority
from bot.github.issues import AS_DUPLICATE, edit_issue
from bot.github.nodes import Node
from bot.github.snapshots import LONGEST_LAG
from contracts.openwork.model import TRACKER_LABEL, Outside
from contracts.snapshot import Snapshot
from contracts.workflow.commands import CommandLine
from handlers.openwork.trackers import tracker_for, tracker_of

ISSUES = "/repos/{owner}/{repo}/issues"
POLL = 0.25


class Trackers:
    def __init__(self, client: Client, home: RepoAccess) -> None:
        self._gateway, self.home = client.cache.gateway, home
        self._name = home.repo.name

    def hides(self, source: Outside) -> bool:
        return source.private and not self.home.repo.private

    async def listed(self) -> dict[str, list[int]]:
        """The trackers of each source, oldest first. They are listed, since search lags."""
        found = defaultdict(list)
        only = {"labels": TRACKER_LABEL, "state": "all", "direction": "asc"}
        async for issue in self._gateway.pages(ISSUES, key=None, repo=self._name, **only):
            if mark := tracker_of(issue["body"], [TRACKER_LABEL]):
                found[mark.id].append(issue["number"])
        return dict(found)

    async def open_once(self, sources: Sequence[Outside], list_lag: float) -> dict[str, int]:
        """Agents on one machine take turns. If two machines race, the oldest tracker stays."""
        from filelock import AsyncFileLock  # It is large, and a runner opens no trackers.

        async with AsyncExitStack() as turn:
            with suppress(OSError):
                await turn.enter_async_context(AsyncFileLock(lock_file("trackers")))
            known = await self.listed()
            made = {s.id: await self._open(s, list_lag) for s in sources if s.id not in known}
            if made:
                known = await self._listed_with(made)
        for id in made:
            for twin in known[id][1:]:
                await self._close_twin(twin)
        return {source.id: known[source.id][0] for source in sources}

    async def reopen(self, number: int) -> None:
        await self._edit(number, {"state": "open"})

    async def retire(self, tracker: Snapshot) -> None:
        """Only one reader can take the label off, so only one closes it."""
        number, actor = tracker.subject.ref.number, self.home.me.actor
        if await self._unlabel(number) and tracker.open:
            text = f"done The source that #{number} tracks has closed."
            stamp = {"as": actor.name} if actor.shared else {}
            line = CommandLine(name="close", text=text, options=stamp)
            await Conversation(self._gateway, self.home.repo, number).post(line)

    async def _open(self, source: Outside, list_lag: float) -> int:
        wanted = tracker_for(source, discreet=self.hides(source))

        async def create() -> int:
            made = await self._gateway.write("POST", ISSUES, wanted, creates=True, repo=self._name)
            return int(made["number"])

        async def find() -> int | None:
            return next(iter((await self.listed()).get(source.id, ())), None)

        return await create_once(f"a new issue in {self._name}", create, find, list_lag)

    async def _listed_with(self, made: dict[str, int]) -> dict[str, list[int]]:
        """Once the list shows ours, it shows any older twin too, and the next agent sees ours."""
        give_up_at = self._gateway.now() + LONGEST_LAG
        while True:
            known = await self.listed()
            unseen = {id: number for id, number in made.items() if id not in known}
            if not unseen or self._gateway.now() > give_up_at:
                return known | {id: [number] for id, number in unseen.items()}
            await asyncio.sleep(POLL)

    async def _close_twin(self, number: int) -> None:
        await self._edit(number, {**AS_DUPLICATE, "labels": []})

    async def _edit(self, number: int, change: Node) -> None:
        await edit_issue(self._gateway, self.home.repo.ref(number), change, Priority.COMMAND)

    async def _unlabel(self, number: int) -> bool:
        route = ISSUES + "/{issue_number}/labels/{name}"
        try:
            await self._gateway.write(
                "DELETE", route, repo=self._name, issue_number=number, name=TRACKER_LABEL
            )
        except NotFound:
            return False
        return True
