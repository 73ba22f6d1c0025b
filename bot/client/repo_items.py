"""Reading the items of a repository that could be an actor's, as the App would decide them."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from bot.client.batch import LIGHT, PAGE, literal
from bot.client.client import Client, RepoAccess, repository_field
from bot.github.nodes import Node, instant, nodes, present
from bot.github.snapshots import Reading
from bot.reading.cache import texts_of
from bot.reading.evaluate import evaluate
from contracts.core.refs import ItemRef
from contracts.ledger.card import Card, Entry
from contracts.openwork.model import TRACKER_LABEL, Tracked
from contracts.report.findings import Summary
from contracts.runs.model import PAUSE_LABEL
from contracts.snapshot import Snapshot
from contracts.workflow.actors import OPERATOR, Permission, Standing, is_bot
from contracts.workflow.facts import PULL
from contracts.workflow.labels import Family, Kind, Label, State, read_label
from handlers.agenda.reasons import PullDetails
from handlers.fold.inputs import covers_the_unseen
from handlers.fold.summary import summarise
from handlers.openwork.trackers import tracker_of

HELD = (State.IN_PROGRESS, State.RESEARCH, State.IN_REVIEW, State.PENDING)
"""In these states a claim or a request can be an actor's while the turn is not."""
RECENT = 20
"""The latest issues are all read: labels trail the card, and closed tasks show a lane's work."""
_LIGHT = "id number labels(first: 100) { nodes { name } }"
_ROLE_OF: dict[Standing | None, Permission] = {
    "person": "write",
    "outsider": "read",
    "unknown": "missing",
}


class RepoItems:
    def __init__(self, client: Client, access: RepoAccess) -> None:
        self.access, self.repo = access, access.repo
        self._client, self._cache, self._batch = client, client.cache, client.batch
        self.snapshots: dict[int, Snapshot] = {}
        self.tracked: dict[int, Tracked | None] = {}
        """What each item tracks, if it is a tracker."""
        self.cards: dict[int, Card] = {}
        """Of the items that `bring_up_to_date` has decided."""
        self.deadlines: dict[int, datetime | None] = {}
        """When time alone will change each of those."""

    @property
    def has_app(self) -> bool:
        """A person's token cannot list installations, so this goes by the App's traces."""
        traces = (
            each.stored.id or each.check or each.is_report for each in self.snapshots.values()
        )
        return bool(self.repo.own_policy_sha or any(traces))

    async def fill(self, *, stalls: bool = True) -> None:
        """With `stalls`, an operator also gets the items of others, and those closed lately."""
        everyones = stalls and self.access.me.is_operator
        issues, pulls = (
            self.access.node[name]["totalCount"] for name in ("issues", "pullRequests")
        )
        lists = [self._pages("pullRequests", "states: OPEN", pulls)] if pulls else []
        if issues > 100:
            await self.learn_teams(self._possible_owners())
        labelled = f", labels: {literal(self._labels(everyones))}" if issues > 100 else ""
        lists += [self._pages("issues", f"states: OPEN{labelled}", issues), self._recent("issues")]
        if everyones:
            lists.append(self._closed_lately("issues", "CLOSED", "closedIssues"))
            lists.append(self._closed_lately("pullRequests", "[CLOSED, MERGED]", "closedPulls"))
        more = [self._add_assigned()] if labelled else []
        reading = asyncio.gather(*map(self._take_all, lists), *more)
        roles, _ = await asyncio.gather(self._client.roles(self.access), reading)
        for login, level in (self._roles_on_cards() | roles).items():
            self.repo.people.know(login, level)

    async def learn_teams(self, owners: Iterable[str | None]) -> list[str]:
        """Tell the actor which of these are its teams. Returns those that the token cannot read."""
        me = self.access.me
        if me.actor.kind != "person":
            return []
        teams = sorted({name for name in owners if name and self.repo.policy.is_team(name)})
        found = dict(zip(teams, await asyncio.gather(*map(self.repo.members, teams)), strict=True))
        me.learn_teams({team: me.actor.account in (found[team] or ()) for team in teams})
        return [team for team in teams if found[team] is None]

    def _possible_owners(self) -> list[str]:
        policy = self.repo.policy
        labels = (read_label(it["name"], policy.labels) for it in nodes(self.access.node["labels"]))
        named = [label.value for label in labels if label and label.family == Family.NEXT]
        return [*named, *(route.next for route in policy.routes)]

    async def sample(self) -> None:
        """Read enough to tell whether the App is here."""
        await asyncio.gather(*(self._take_all(self._recent(c)) for c in ("issues", "pullRequests")))

    async def add_trackers(self) -> None:
        """Closed ones too: they keep an item that was given up off the list."""
        await self._take_all(self._pages("issues", f"labels: {literal([TRACKER_LABEL])}", 20))

    async def add(self, number: int) -> None:
        """Read one item, or read it again. One that is gone is forgotten."""
        item = f"other: issueOrPullRequest(number: {number}) {{ ...IssueItem ...PullItem }}"
        found = await self._batch.ask(repository_field(self.repo.name, item))
        await self._take(present([found["other"]]))
        self.cards.pop(number, None)
        self.deadlines.pop(number, None)
        if not found["other"]:
            self.snapshots.pop(number, None)
            self._cache.forget([self.repo.ref(number)])

    def _is_enrolled(self, snapshot: Snapshot) -> bool:
        """Whether it has a card, or labels that stand in for one."""
        labels = (read_label(name, self.repo.policy.labels) for name in snapshot.labels)
        return snapshot.stored.id is not None or any(labels)

    def now(self) -> datetime:
        return self._cache.gateway.now()

    async def bring_up_to_date(self, snapshot: Snapshot) -> Summary:
        """Apply the App's rules to the card, in case the App is behind or down."""
        if not self._is_enrolled(snapshot):
            return self.repo.as_stored(snapshot)
        if not covers_the_unseen(snapshot, self.repo.policy):
            snapshot = await self._cache.read(self.repo, snapshot.subject.ref.number) or snapshot
        snapshot = replace(snapshot, facts={**self._client.facts, **snapshot.facts})
        decision = await evaluate(self._cache, self.repo, snapshot)
        number = snapshot.subject.ref.number
        self.cards[number], self.deadlines[number] = decision.card, decision.look_again_at
        return summarise(snapshot, decision.card, self.repo.policy)

    def ledger(self, snapshot: Snapshot) -> Sequence[Entry]:
        card = self.cards.get(snapshot.subject.ref.number) or snapshot.stored.card
        return card.ledger if card else ()

    def pull_details(self) -> dict[ItemRef, PullDetails]:
        return {
            snapshot.subject.ref: PullDetails(
                pull.requested,
                {e.actor for e in self.ledger(snapshot) if e.actor and not e.refused},
                pull.teams,
            )
            for snapshot in self.snapshots.values()
            if (pull := snapshot.facts.get(PULL.question()))
        }

    def _roles_on_cards(self) -> dict[str, Permission]:
        """The App has asked about these owners, so that each reader need not."""
        cards = (each.stored.card for each in self.snapshots.values() if each.stored.card)
        levels = ((card.record.owner, _ROLE_OF.get(card.record.standing)) for card in cards)
        mine = self.access.me.actor.account
        return {owner: level for owner, level in levels if owner and level and owner != mine}

    async def _add_assigned(self) -> None:
        """Where no label names the owner, the assignee does. The first look is a light one."""
        if is_bot(account := self.access.me.actor.account):
            return
        only = f"filterBy: {{states: OPEN, assignee: {literal(account)}}}"
        expected, numbers = self.access.node["issues"]["totalCount"], []
        async for page in self._pages("issues", only, expected, light=True):
            numbers += [issue["number"] for issue in page if self._lacks_an_owner(issue)]
        await asyncio.gather(*(self.add(n) for n in numbers if n not in self.snapshots))

    def _lacks_an_owner(self, issue: Node) -> bool:
        labels = (read_label(it["name"], self.repo.policy.labels) for it in nodes(issue["labels"]))
        families = {label.family for label in labels if label}
        return bool(families) and Family.NEXT not in families

    def _labels(self, everyones: bool) -> list[str]:
        """A route can supply the owner of any enrolled issue that names none."""
        prefixes, me = self.repo.policy.labels, self.access.me
        names_of_me = {*me.owners, me.actor.account}
        wanted = {Label(Family.NEXT, owner) for owner in names_of_me}
        wanted |= {Label(Family.TYPE, Kind.REQUEST), *(Label(Family.STATE, it) for it in HELD)}
        if me.actor.kind == "agent":  # The operators keep what it left while it was silent.
            wanted.add(Label(Family.NEXT, OPERATOR))
        routes = [route for route in self.repo.policy.routes if route.next in names_of_me]
        existing = (label["name"] for label in nodes(self.access.node["labels"]))
        ours = {name: label for name in existing if (label := read_label(name, prefixes))}
        if not all(route.labels for route in routes):
            wanted |= {label for label in ours.values() if label.family != Family.NEXT}
        names = {name for name, label in ours.items() if everyones or label in wanted}
        names |= {name for route in routes for name in route.labels} | {PAUSE_LABEL}
        usual = {label.name(prefixes) for label in wanted}
        return sorted(names | usual | {name.replace(":", ": ") for name in usual})

    def _field(self, connection: str, arguments: str, *, light: bool = False) -> str:
        item = _LIGHT if light else "...IssueItem" if connection == "issues" else "...PullItem"
        page = f"page: {connection}({arguments}) {{ {PAGE} nodes {{ {item} }} }}"
        return repository_field(self.repo.name, page)

    def _pages(
        self, connection: str, only: str, expected: int, *, light: bool = False
    ) -> AsyncIterator[list[Node]]:
        def field(direction: str, paging: str) -> str:
            order = f"orderBy: {{field: CREATED_AT, direction: {direction}}}"
            return self._field(connection, f"{only}, {paging}, {order}", light=light)

        return self._batch.pages(field, expected, LIGHT if light else 1)

    async def _recent(self, connection: str) -> AsyncIterator[list[Node]]:
        latest = f"first: {RECENT}, orderBy: {{field: UPDATED_AT, direction: DESC}}"
        yield nodes((await self._batch.ask(self._field(connection, latest), RECENT))["page"])

    async def _closed_lately(
        self, connection: str, states: str, count: str
    ) -> AsyncIterator[list[Node]]:
        """For as long as a stall on a closed item lasts."""
        since = self.now() - self.repo.policy.durations.unverified_close
        only = f"states: {states}, orderBy: {{field: UPDATED_AT, direction: DESC}}"
        if not (expected := min(self.access.node[count]["totalCount"], RECENT)):
            return
        async for page in self._batch.pages(
            lambda _, paging: self._field(connection, f"{only}, {paging}"), expected
        ):
            yield (recent := [item for item in page if instant(item["updatedAt"]) >= since])
            if len(recent) < len(page):
                return

    async def _take_all(self, pages: AsyncIterator[list[Node]]) -> None:
        """A page's older cards travel with the request for the next page."""
        taking = []
        try:
            async for page in pages:
                taking.append(asyncio.create_task(self._take(page)))
        finally:
            await asyncio.gather(*taking)

    async def _take(self, page: list[Node]) -> None:
        app = self._cache.possible_app(self.repo)
        readings = [Reading(self.repo.name, item) for item in page]
        wanted = {id: reading for reading in readings if (id := reading.likely_card(app))}
        for comment in present(await self._batch.by_ids(list(wanted), "...Remark")):
            wanted[comment["id"]].fetched.append(comment)
        await self._cache.recognise(self.repo, texts_of(readings))
        for reading in readings:
            number, snapshot = reading.item["number"], self._cache.snapshot(self.repo, reading)
            self.snapshots[number] = snapshot
            self.tracked[number] = tracker_of(reading.item.get("body"), snapshot.labels)
            self._cache.index.put(self.repo.as_stored(snapshot))
