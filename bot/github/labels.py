"""A repository's labels: found whatever their case, and created when first needed."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.github.http.documents import Mutation, document
from bot.github.http.errors import Invalid, Unclear
from bot.github.http.gateway import PAGE_SIZE, Gateway
from bot.github.http.pacing import Priority
from bot.github.nodes import Node, instant, nodes
from contracts.policy.sections import Prefixes
from contracts.workflow.labels import Label, read_label
from handlers.workflow.label_colours import appearance
from handlers.workflow.label_origins import Listed, foreign_labels

FRESH_FOR = timedelta(minutes=30)
SETTLED_AFTER = timedelta(minutes=1)
"""Until then, a list that was asked for earlier may still arrive without a change."""


class RepoLabel(NamedTuple):
    id: str
    name: str


def relabelling(item_id: str, add: Sequence[str], remove: Sequence[str]) -> list[Mutation]:
    """All are node ids."""
    both = [
        Mutation("addLabelsToLabelable", {"labelableId": item_id, "labelIds": add}),
        Mutation("removeLabelsFromLabelable", {"labelableId": item_id, "labelIds": remove}),
    ]
    return [mutation for mutation in both if mutation.input["labelIds"]]


def _labels_on(page: Node) -> dict[str, Listed]:
    return {label["id"]: _listed(label) for label in nodes(page)}


def _listed(label: Node) -> Listed:
    made = instant(label["createdAt"]) if label.get("createdAt") else None
    return Listed(label["name"], label.get("description") or "", label.get("color", ""), made)


class LabelCatalog:
    def __init__(self, gateway: Gateway, repo_id: str) -> None:
        self._gateway = gateway
        self._repo_id = repo_id
        self._labels: dict[str, Listed] = {}
        self._judged: tuple[Prefixes, frozenset[str]] | None = None
        self._read_at: datetime | None = None
        self._changed_at: datetime | None = None
        self.changes = 0
        """How many the App has made or heard of."""
        self._lock = asyncio.Lock()

    @property
    def _is_stale(self) -> bool:
        return self._read_at is None or self._gateway.now() - self._read_at > FRESH_FOR

    @property
    def wants_list(self) -> bool:
        """Whether a first page is worth bringing along with another read."""
        return self._is_stale and len(self._labels) <= PAGE_SIZE

    def forget(self) -> None:
        self._read_at = None
        self._note_change()

    def _note_change(self) -> None:
        self._changed_at, self._judged = self._gateway.now(), None
        self.changes += 1

    def know(self, page: Node | None) -> None:
        """For a first page that came with another request. It counts if it is the only one."""
        if self._changed_at is None or self._gateway.now() - self._changed_at >= SETTLED_AFTER:
            self.know_unless_changed(page, self.changes)

    def know_unless_changed(self, page: Node | None, changes: int) -> None:
        """`changes` is the count from before the page was asked for."""
        if page and not page["pageInfo"]["hasNextPage"] and changes == self.changes:
            self.know_all(page)

    def know_all(self, connection: Node) -> None:
        """For a reader that has followed every page itself."""
        self._labels, self._judged = _labels_on(connection), None
        self._read_at = self._gateway.now()

    async def learn(self, names: Iterable[str], prefixes: Prefixes) -> None:
        """Read the list, if that is needed to tell whose these labels are."""
        spelt_as_ours = {name for name in names if read_label(name, prefixes)}
        known = {label.name for label in self._labels.values()}
        if spelt_as_ours - known or (spelt_as_ours and self._read_at is None):
            await self._read()

    async def load(self) -> None:
        if self._read_at is None:
            await self._read()

    async def listed(self) -> list[Listed]:
        await self.load()
        return list(self._labels.values())

    def foreign(self, prefixes: Prefixes) -> frozenset[str]:
        """The names, in lower case, that read as ours and mean something else here."""
        if self._judged is None or self._judged[0] != prefixes:
            self._judged = prefixes, foreign_labels(list(self._labels.values()), prefixes)
        return self._judged[1]

    def taken(self, prefixes: Prefixes) -> frozenset[Label]:
        """Those that the App must do without, as a foreign label has the very name."""
        meanings = ((name, read_label(name, prefixes)) for name in self.foreign(prefixes))
        return frozenset(it for name, it in meanings if it and it.name(prefixes) == name)

    async def existing(self, prefixes: Prefixes) -> dict[Label, RepoLabel]:
        if self._is_stale:
            await self._read()
        return self.last_read(prefixes)

    def last_read(self, prefixes: Prefixes) -> dict[Label, RepoLabel]:
        foreign = self.foreign(prefixes)
        return {
            meaning: RepoLabel(id, label.name)
            for id, label in reversed(self._labels.items())
            if (meaning := read_label(label.name, prefixes)) and label.name.lower() not in foreign
        }

    async def ensure(
        self, repo: str, labels: Iterable[Label], prefixes: Prefixes, priority: Priority
    ) -> list[RepoLabel]:
        """A label whose name is taken is left out."""
        found: list[RepoLabel | None] = []
        for label in labels:
            async with self._lock:
                known = (await self.existing(prefixes)).get(label)
                if known or label not in self.taken(prefixes):
                    found.append(known or await self._create(repo, label, prefixes, priority))
        return [label for label in found if label]

    async def _create(
        self, repo: str, label: Label, prefixes: Prefixes, priority: Priority
    ) -> RepoLabel | None:
        colour, description = appearance(label)
        wanted = {"name": label.name(prefixes), "color": colour, "description": description}
        route = "/repos/{owner}/{repo}/labels"
        try:
            made = await self._gateway.write(
                "POST", route, wanted, priority=priority, creates=True, repo=repo
            )
        except (Invalid, Unclear):
            # Names are unique, so whoever made it first has settled what it means.
            self.forget()
            known = (await self.existing(prefixes)).get(label)
            if known or label in self.taken(prefixes):
                return known
            raise
        self._note_change()
        self._labels[made["node_id"]] = Listed(made["name"], description, colour, self._changed_at)
        return RepoLabel(made["node_id"], made["name"])

    async def _read(self) -> None:
        labels: dict[str, Listed] = {}
        page = {"hasNextPage": True, "endCursor": None}
        while page["hasNextPage"]:
            variables = {"repo": self._repo_id, "after": page["endCursor"]}
            data = await self._gateway.query(document("labels"), variables)
            connection = data["repo"]["labels"]
            labels |= _labels_on(connection)
            page = connection["pageInfo"]
        self._labels, self._read_at, self._judged = labels, self._gateway.now(), None
