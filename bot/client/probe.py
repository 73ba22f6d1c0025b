"""Asking whether a repository has changed. GitHub charges nothing while the answer is no.

An edit of a card does not move its item's update time, so the comments are probed beside the items.
Checks, conflicts and links move neither, and are seen when the App writes them on the card.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import product

from bot.github import Forbidden, Gateway, NotFound
from bot.github.http.messages import Reply
from bot.github.nodes import Node, instant
from contracts.core.refs import ItemRef
from contracts.policy.model import POLICY_PATH

ITEMS = "/repos/{owner}/{repo}/issues"
COMMENTS = "/repos/{owner}/{repo}/issues/comments"
ROWS = 30
LATEST_FIRST = {"sort": "updated", "direction": "desc", "per_page": ROWS}


@dataclass
class Changes:
    items: set[ItemRef] = field(default_factory=set)
    everything: bool = False
    """There were more than a probe shows, or the policy is another."""

    def add(self, other: "Changes") -> None:
        self.items |= other.items
        self.everything |= other.everything


class ListProbe:
    """Rows are compared whole and not by time, since lists lag and times are in whole seconds.

    The first look has nothing to compare with, and names what was updated `since`.
    """

    def __init__(self, gateway: Gateway, repo: str, route: str, since: datetime) -> None:
        self._gateway, self._repo, self._route, self._since = gateway, repo, route, since
        self._etag: str | None = None
        self._rows: dict[int, int] = {}

    async def changes(self) -> Changes:
        reply = await self._ask()
        if reply.unchanged:
            return Changes()
        if self._etag is None:
            old = (row for row in reply.data if instant(row["updated_at"]) < self._since)
            self._rows = _items_by_hash(old)
        before, rows = self._rows, _items_by_hash(reply.data)
        self._etag, self._rows = reply.headers.get("etag", ""), rows
        new = [number for row, number in rows.items() if row not in before]
        refs = {ItemRef(self._repo, number) for number in (*new, *_deleted(before, rows))}
        return Changes(refs, everything=len(new) == ROWS)

    async def _ask(self) -> Reply:
        gateway, etag, repo = self._gateway, self._etag, self._repo
        if self._route == ITEMS:
            return await gateway.get_if_changed(ITEMS, etag, repo=repo, state="all", **LATEST_FIRST)
        return await gateway.get_if_changed(COMMENTS, etag, repo=repo, **LATEST_FIRST)


class PolicyProbe:
    """`repo` holds the file, and `sha` is the version that was read."""

    def __init__(self, gateway: Gateway, repo: str, sha: str) -> None:
        self._gateway, self._repo, self._sha = gateway, repo, sha
        self._etag: str | None = None

    async def changes(self) -> Changes:
        route = "/repos/{owner}/{repo}/contents/{path}"
        reply = await self._gateway.get_if_changed(
            route, self._etag, repo=self._repo, path=POLICY_PATH
        )
        self._etag = reply.headers.get("etag")
        return Changes(everything=not reply.unchanged and reply.fields.get("sha") != self._sha)


class Probes:
    """Those of some repositories and their policies. `seen` gathers what they find."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._probes: dict[tuple[str, str], ListProbe | PolicyProbe] = {}
        self._refused: set[tuple[str, str]] = set()
        self.seen = Changes()

    def follow(self, repos: Iterable[str], policies: Mapping[str, str], since: datetime) -> None:
        """`policies` has each file's blob, by the repository that holds it."""
        wanted: dict[tuple[str, str], ListProbe | PolicyProbe] = {}
        for repo, route in product(repos, (ITEMS, COMMENTS)):
            wanted[repo, route] = ListProbe(self._gateway, repo, route, since)
        for repo, sha in policies.items():
            wanted[repo, sha] = PolicyProbe(self._gateway, repo, sha)
        self._probes = {key: self._probes.get(key, new) for key, new in wanted.items()}

    def try_the_refused_again(self) -> None:
        self._refused.clear()

    async def look(self) -> None:
        """A refusal costs quota, so it counts as one change and is not asked for again."""
        for key, probe in self._probes.items():
            if key not in self._refused:
                try:
                    self.seen.add(await probe.changes())
                except (NotFound, Forbidden):
                    self._refused.add(key)
                    self.seen.everything = True


def _items_by_hash(rows: Iterable[Node]) -> dict[int, int]:
    return {hash(repr(row)): row.get("number") or _item_of_comment(row) for row in rows}


def _deleted(before: dict[int, int], rows: dict[int, int]) -> list[int]:
    """A row that leaves the end of a full page was only pushed off."""
    last_kept = max((place for place, row in enumerate(before) if row in rows), default=0)
    above = list(before.items())[: last_kept if len(rows) == ROWS else None]
    return [number for row, number in above if row not in rows]


def _item_of_comment(comment: Node) -> int:
    return int(comment["issue_url"].rpartition("/")[2])
