"""Reading items, singly and by the page."""

import logging
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from bot.github.board import is_about_a_board
from bot.github.http.documents import document
from bot.github.http.errors import Forbidden, TooSlow
from bot.github.http.gateway import Gateway
from bot.github.http.hidden import Hidden
from bot.github.nodes import AppIdentity, Node, absent, instant, nodes, other_item, present
from bot.github.page_sizes import PageSizes
from bot.github.people import is_about_people
from bot.github.snapshots import Reading
from bot.github.suites import SuiteApps
from contracts.core.refs import ItemRef, Sha
from contracts.policy.model import POLICY_PATH
from contracts.workflow.facts import OtherItem

POLICY_EXPRESSION = f"HEAD:{POLICY_PATH}"
EVENTS_OF_ONE = 100
EVENTS_IN_A_PAGE = 20
SMALLEST_PAGE = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SingleRead:
    """It also says whether the repository's name and policy are still what we think."""

    reading: Reading | None
    repo: str
    policy_sha: Sha | None
    lists: Node
    """The repository's `labels` and `collaborators`, if they were asked for."""


@dataclass(frozen=True)
class Listing:
    """Which items to page through. With `since` they come newest first, and stop there."""

    state: Literal["open", "closed", "any"]
    since: datetime | None = None
    labels: Sequence[str] | None = None
    size: int = 100
    """Of the first page. Later ones hold `most`."""
    most: int = 100

    def variables(self) -> dict[str, Any]:
        issues = {"open": ["OPEN"], "closed": ["CLOSED"], "any": None}
        pulls = {"open": ["OPEN"], "closed": ["CLOSED", "MERGED"], "any": None}
        # Creation order does not shift under us as the items that were paged get handled.
        field, direction = ("UPDATED_AT", "DESC") if self.since else ("CREATED_AT", "ASC")
        return {
            "issueStates": issues[self.state],
            "pullStates": pulls[self.state],
            "labels": self.labels,
            "order": {"field": field, "direction": direction},
            "events": EVENTS_IN_A_PAGE,
        }

    def wants(self, item: Node) -> bool:
        return self.since is None or instant(item["updatedAt"]) >= self.since


class Reader:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._suites = SuiteApps(gateway)
        self._sizes = PageSizes()

    async def item(
        self,
        repo_id: str,
        number: int,
        card: str | None = None,
        before: str | None = None,
        board: bool = False,
        *,
        labels: bool = False,
        people: bool = False,
    ) -> SingleRead:
        variables = {
            "repo": repo_id,
            "number": number,
            "cards": [card] if card else [],
            "policy": POLICY_EXPRESSION,
            "events": EVENTS_OF_ONE,
            "before": before,
            "labels": labels,
            "people": people,
        }
        data = await self._gateway.query(
            document("item", board),
            variables,
            tolerate=lambda it: (
                is_about_a_board(it) or is_about_people(it) or absent("item", "cards")(it)
            ),
        )
        repo, name = data["repo"], data["repo"]["nameWithOwner"].lower()
        await self._suites.fill_in(present([repo["item"]]))
        reading = repo["item"] and Reading(name, repo["item"], card, present(data["cards"]))
        return SingleRead(reading, name, repo["policy"] and repo["policy"]["oid"], repo)

    async def read_older(self, repo_id: str, reading: Reading, board: bool) -> bool:
        """Add a page of older events. False if the item has gone meanwhile."""
        number = reading.item["number"]
        earlier = (await self.item(repo_id, number, before=reading.older, board=board)).reading
        if earlier:
            reading.prepend(earlier)
        return earlier is not None

    async def pages(
        self, repo_id: str, listing: Listing, query: str = "page", board: bool = False
    ) -> AsyncIterator[list[Node]]:
        cursors: dict[str, str | None] = {"issues": None, "pulls": None}
        page, key = document(query, board), (repo_id, query)
        most = self._sizes.most(key, listing.most, self._gateway.now())
        size, shrunk = min(listing.size, most), False
        while cursors:
            variables = listing.variables() | {"repo": repo_id, "size": size}
            for name in ("issues", "pulls"):
                variables |= {name: name in cursors, f"{name}After": cursors.get(name)}
            try:
                data = await self._gateway.query(page, variables, tolerate=is_about_a_board)
            except TooSlow:
                if size <= SMALLEST_PAGE:
                    raise
                size, most, shrunk = size // 2, size // 2, True
                continue
            if shrunk:
                self._sizes.reduce(key, size, self._gateway.now())
            repo, size, shrunk = data["repo"], most, False
            items = [item for name in cursors for item in _shown(repo[name]) if listing.wants(item)]
            await self._suites.fill_in(items)
            yield items
            cursors = {
                name: repo[name]["pageInfo"]["endCursor"]
                for name in cursors
                if repo[name]["pageInfo"]["hasNextPage"]
                and all(map(listing.wants, nodes(repo[name])))
            }

    async def fetch_cards(self, readings: Sequence[Reading], app: AppIdentity) -> None:
        """Fetch, by id, the cards that lie before the events in view."""
        wanted = [(reading, id) for reading in readings if (id := reading.likely_card(app))]
        for start in range(0, len(wanted), 100):
            batch = wanted[start : start + 100]
            variables = {"ids": [id for _, id in batch]}
            data = await self._gateway.query(
                document("comments"), variables, tolerate=absent("cards")
            )
            for (reading, _), comment in zip(batch, data["cards"], strict=True):
                reading.fetched += present([comment])

    async def mergeability(self, repo_id: str, base: str) -> dict[int, str]:
        """Of the open pull requests on a branch, by number."""
        data = await self._gateway.query(document("mergeability"), {"repo": repo_id, "base": base})
        return {it["number"]: it["mergeable"].lower() for it in nodes(data["repo"]["pullRequests"])}

    async def other_item(self, ref: ItemRef) -> OtherItem:
        try:
            repository = await self._repository_with(ref)
        except Forbidden as refusal:
            if refusal.status != 200:
                raise
            return OtherItem(ref=ref, status="open", hidden=True)
        if repository and repository["item"]:
            return other_item(repository["item"])
        return OtherItem(ref=ref, status="missing", hidden=repository is None)

    async def other_node(self, ref: ItemRef) -> Node | None:
        repository = await self._repository_with(ref)
        return repository["item"] if repository else None

    async def _repository_with(self, ref: ItemRef) -> Node | None:
        owner, name = ref.repo.split("/")
        variables = {"owner": owner, "name": name, "number": ref.number}
        data = await self._gateway.query(
            document("other_item"), variables, tolerate=absent("repository", "item")
        )
        repository: Node | None = data["repository"]
        return repository


def _shown(page: Node) -> list[Node]:
    for item in page["nodes"]:
        if isinstance(item, Hidden):
            log.warning("an item is hidden, and left out", extra={"field": item.field})
    return nodes(page)
