"""Reading the items of a repository that could be an actor's, and judging them as the App would."""

import asyncio
from collections.abc import AsyncIterator
from datetime import datetime

from bot.engine.inquiry import inquire
from bot.github.nodes import Node, nodes, present
from bot.github.snapshots import Reading
from bot.openwork.batch import PAGE, literal
from bot.openwork.places import Place, Places, repository_field
from contracts.card import FORMAT, Card
from contracts.facts import PULL
from contracts.labels import Family, Label, State, read_label
from contracts.open_work import TRACKER_LABEL
from contracts.snapshot import Snapshot
from handlers.decide import summarise
from handlers.findings import gaps
from handlers.inputs import covers_the_unseen
from handlers.open_work.items import Case

HELD = (State.IN_PROGRESS, State.RESEARCH, State.IN_REVIEW, State.PENDING)
"""In these states a claim or a request can be an actor's while the turn is not."""
RECENT = 20
"""The latest issues are all read: labels trail the card, and closed tasks show a lane's work."""


class Shelf:
    def __init__(self, places: Places, place: Place) -> None:
        self.place, self.repo = place, place.repo
        self._watcher, self._batch = places.watcher, places.batch
        self.snapshots: dict[int, Snapshot] = {}
        self.nodes: dict[int, Node] = {}

    @property
    def has_app(self) -> bool:
        """A person's token cannot list installations, so this goes by the App's traces."""
        traces = (each.stored.id or each.check for each in self.snapshots.values())
        return bool(self.repo.own_policy_sha or any(traces))

    async def fill(self) -> None:
        issues, pulls = (self.place.node[name]["totalCount"] for name in ("issues", "pullRequests"))
        lists = [self._pages("pullRequests", "states: OPEN", pulls)] if pulls else []
        wearing = f", labels: {literal(self._labels())}" if issues > 100 else ""
        lists += [self._pages("issues", f"states: OPEN{wearing}", issues), self._recent("issues")]
        await asyncio.gather(*map(self._take_all, lists))

    async def sample(self) -> None:
        """Read enough to tell whether the App is here."""
        await asyncio.gather(*(self._take_all(self._recent(c)) for c in ("issues", "pullRequests")))

    async def add_trackers(self) -> None:
        """Closed ones too: they keep an item that was given up off the list."""
        await self._take_all(self._pages("issues", f"labels: {literal([TRACKER_LABEL])}", 20))

    async def add(self, number: int) -> None:
        item = f"other: issueOrPullRequest(number: {number}) {{ ...IssueItem ...PullItem }}"
        found = await self._batch.ask(repository_field(self.repo.name, item))
        await self._take(present([found["other"]]))

    def speaks(self, snapshot: Snapshot) -> bool:
        """Whether it has a card, or labels that stand in for one."""
        labels = (read_label(name, self.repo.policy.labels) for name in snapshot.labels)
        return snapshot.stored.id is not None or any(labels)

    def now(self) -> datetime:
        return self._watcher.gateway.now()

    async def case(self, snapshot: Snapshot) -> Case:
        """The card, brought up to now by the App's rules, in case the App is behind or down."""
        if not self.speaks(snapshot):
            return self.stored_case(snapshot)
        if not covers_the_unseen(snapshot, self.repo.policy):
            snapshot = await self._watcher.read(self.repo, snapshot.subject.ref.number) or snapshot
        return self._case(snapshot, (await inquire(self._watcher, self.repo, snapshot)).card)

    def stored_case(self, snapshot: Snapshot) -> Case:
        return self._case(snapshot, snapshot.stored.card or Card(version=FORMAT))

    def _case(self, snapshot: Snapshot, card: Card) -> Case:
        summary = summarise(snapshot, card, self.repo.policy)
        found = gaps(summary, self._watcher.index, self.repo.policy)
        return Case(summary, found, card.ledger, snapshot.facts.get(PULL.question()))

    def _labels(self) -> list[str]:
        prefixes, me = self.repo.policy.labels, self.place.me
        wanted = {Label(Family.NEXT, owner) for owner in (*me.owners, me.actor.account)}
        wanted |= {Label(Family.STATE, state) for state in HELD}
        existing = (label["name"] for label in nodes(self.place.node["labels"]))
        names = {name for name in existing if read_label(name, prefixes) in wanted}
        usual = {label.name(prefixes) for label in wanted}
        return sorted(names | usual | {name.replace(":", ": ") for name in usual})

    def _field(self, connection: str, arguments: str) -> str:
        item = "IssueItem" if connection == "issues" else "PullItem"
        page = f"page: {connection}({arguments}) {{ {PAGE} nodes {{ ...{item} }} }}"
        return repository_field(self.repo.name, page)

    def _pages(self, connection: str, only: str, expected: int) -> AsyncIterator[list[Node]]:
        def field(direction: str, paging: str) -> str:
            order = f"orderBy: {{field: CREATED_AT, direction: {direction}}}"
            return self._field(connection, f"{only}, {paging}, {order}")

        return self._batch.pages(field, expected)

    async def _recent(self, connection: str) -> AsyncIterator[list[Node]]:
        latest = f"first: {RECENT}, orderBy: {{field: UPDATED_AT, direction: DESC}}"
        yield nodes((await self._batch.ask(self._field(connection, latest), RECENT))["page"])

    async def _take_all(self, pages: AsyncIterator[list[Node]]) -> None:
        """A page's older cards travel with the request for the next page."""
        taking = []
        try:
            async for page in pages:
                taking.append(asyncio.create_task(self._take(page)))
        finally:
            await asyncio.gather(*taking)

    async def _take(self, page: list[Node]) -> None:
        app = self._watcher.app_in(self.repo)
        readings = [Reading(self.repo.name, item) for item in page]
        wanted = {id: reading for reading in readings if (id := reading.likely_card(app))}
        for comment in present(await self._batch.by_ids(list(wanted), "...Remark")):
            wanted[comment["id"]].fetched.append(comment)
        for reading in readings:
            number, snapshot = reading.item["number"], self._watcher.snapshot(self.repo, reading)
            self.snapshots[number], self.nodes[number] = snapshot, reading.item
            card = snapshot.stored.card or Card(version=FORMAT)
            self._watcher.index.put(summarise(snapshot, card, self.repo.policy))
