"""A repository's history, read by the page, newest first, for as long as the quota allows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from bot.github import Forbidden, NotFound, Unavailable, document
from bot.github.nodes import Node, absent, instant, rest_account, timeline_of
from bot.github.paging import all_nodes
from bot.github.people import writers_among
from bot.github.reader import Listing
from bot.history.pasts import past_of
from bot.reading.cache import Cache
from bot.reading.repository import Repository
from contracts.history.past import History, Past, Push
from contracts.workflow.actors import Permission
from handlers.workflow.label_origins import hidden_labels, without_changes_of

RESERVE = 500
"""Of each hourly quota. The token is a person's, who has other uses for it."""
ITEMS = Listing("any", size=50, most=50)
MOST_PUSHES = 10_000


class ReserveReached(Unavailable):
    advice = "Try again in an hour."


class HistoryReader:
    """With no `since`, the period begins with the oldest item."""

    def __init__(
        self,
        cache: Cache,
        repo: Repository,
        since: datetime | None,
        progress: Callable[[int, None], None],
    ) -> None:
        self._cache, self._gateway, self._repo = cache, cache.gateway, repo
        self._since, self._progress = since, progress
        now = self._gateway.now().replace(microsecond=0)
        self._history = History(repo.name, since or now, now)
        self._seen: set[int] = set()

    async def read(self, open_count: int) -> History:
        """What was read before a rate limit or an outage is kept, unless that is nothing."""
        history = self._history
        with suppress(Forbidden, NotFound):
            history.access = await self._writers()
        try:
            await self._read_items(replace(ITEMS, since=self._since))
            if self._since and sum(it.closed_at is None for it in history.items) < open_count:
                await self._read_items(replace(ITEMS, state="open"))
        except Unavailable as error:
            if not history.items:
                raise
            history.stopped = str(error)
        if self._since is None and history.items:
            history.since = min(past.subject.created_at for past in history.items)
        with suppress(Forbidden, NotFound, Unavailable):
            await self._read_pushes()  # Those that are not read get estimated.
        return history

    def _keep_reserve(self, resource: str) -> None:
        if (left := self._gateway.quota.get(resource)) is not None and left <= RESERVE:
            raise ReserveReached(
                f"The token's hourly quota is down to {left:,}, which is left for your other work."
            )

    async def _writers(self) -> dict[str, Permission]:
        users = self._gateway.pages("/repos/{owner}/{repo}/collaborators", repo=self._repo.name)
        return writers_among([user async for user in users])

    async def _read_items(self, listing: Listing) -> None:
        self._keep_reserve("graphql")
        async for page in self._cache.reader.pages(self._repo.node_id, listing, query="pasts"):
            for item in sorted(page, key=lambda item: timeline_of(item)["pageInfo"]["hasNextPage"]):
                await self._take(item)
            self._progress(len(self._history.items), None)
            self._keep_reserve("graphql")

    async def _take(self, item: Node) -> None:
        ended_before = self._since and item["closed"] and instant(item["closedAt"]) < self._since
        began_after = instant(item["createdAt"]) > self._history.now
        if ended_before or began_after or item["number"] in self._seen:
            return
        self._seen.add(item["number"])
        timeline = await all_nodes(timeline_of(item), partial(self._later_events, item["number"]))
        if timeline is not None:
            self._history.items.append(self._as_ours(past_of(self._repo.name, item, timeline)))

    def _as_ours(self, past: Past) -> Past:
        """Without the labels that have one of our names and another meaning."""
        policy = self._repo.policy
        hidden = hidden_labels(self._repo.labels.foreign(policy.labels), policy)
        labels = frozenset(name for name in past.labels if name.lower() not in hidden)
        return replace(past, labels=labels, events=without_changes_of(hidden, past.events))

    async def _later_events(self, number: int, after: str) -> Node | None:
        self._keep_reserve("graphql")
        variables = {"repo": self._repo.node_id, "number": number, "after": after}
        data = await self._gateway.query(document("past"), variables, tolerate=absent("item"))
        return timeline_of(data["repo"]["item"]) if data["repo"]["item"] else None

    async def _read_pushes(self) -> None:
        history, name = self._history, self._repo.name
        own = [past for past in history.items if past.pull and past.pull.head_repo == name]
        if not own:
            return
        oldest, count = min(past.subject.created_at for past in own), 0
        self._keep_reserve("core")
        async for row in self._gateway.pages("/repos/{owner}/{repo}/activity", repo=name):
            push, count = _push(row), count + 1
            history.pushes.known_from = push.at
            if push.at <= oldest or count >= MOST_PUSHES:
                return
            if row["activity_type"] in ("push", "force_push", "pr_merge"):
                branch = row["ref"].removeprefix("refs/heads/")
                history.pushes.by_branch.setdefault(branch, []).insert(0, push)
            self._keep_reserve("core")


def _push(row: Node) -> Push:
    account = rest_account(row["actor"])
    return Push(instant(row["timestamp"]), row["before"], row["after"], account)
