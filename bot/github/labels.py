"""A repository's labels: found whatever their case, and created when first needed."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.github.http.documents import Mutation, document
from bot.github.http.errors import Invalid, Unclear
from bot.github.http.gateway import Gateway
from bot.github.http.pacing import Priority
from bot.github.nodes import Node, nodes
from contracts.policy.model import Prefixes
from contracts.workflow.labels import Label, read_label
from handlers.workflow.label_colours import appearance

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


def _labels_on(page: Node) -> list[RepoLabel]:
    return [RepoLabel(label["id"], label["name"]) for label in nodes(page)]


class LabelCatalog:
    def __init__(self, gateway: Gateway, repo_id: str) -> None:
        self._gateway = gateway
        self._repo_id = repo_id
        self._labels: list[RepoLabel] = []
        self._read_at: datetime | None = None
        self._changed_at: datetime | None = None
        self._lock = asyncio.Lock()

    def forget(self) -> None:
        self._read_at, self._changed_at = None, self._gateway.now()

    def know(self, page: Node | None) -> None:
        """For a first page that came with another request. It counts if it is the only one."""
        now = self._gateway.now()
        is_changing = self._changed_at is not None and now - self._changed_at < SETTLED_AFTER
        if page and not (page["pageInfo"]["hasNextPage"] or is_changing):
            self._labels, self._read_at = _labels_on(page), now

    async def existing(self, prefixes: Prefixes) -> dict[Label, RepoLabel]:
        if self._read_at is None or self._gateway.now() - self._read_at > FRESH_FOR:
            await self._read()
        return self.last_read(prefixes)

    def last_read(self, prefixes: Prefixes) -> dict[Label, RepoLabel]:
        meanings = ((read_label(label.name, prefixes), label) for label in reversed(self._labels))
        return {meaning: label for meaning, label in meanings if meaning}

    async def ensure(
        self, repo: str, labels: Iterable[Label], prefixes: Prefixes, priority: Priority
    ) -> list[RepoLabel]:
        found = []
        for label in labels:
            async with self._lock:
                known = (await self.existing(prefixes)).get(label)
                found.append(known or await self._create(repo, label, prefixes, priority))
        return found

    async def _create(
        self, repo: str, label: Label, prefixes: Prefixes, priority: Priority
    ) -> RepoLabel:
        colour, description = appearance(label)
        wanted = {"name": label.name(prefixes), "color": colour, "description": description}
        route = "/repos/{owner}/{repo}/labels"
        try:
            made = await self._gateway.write(
                "POST", route, wanted, priority=priority, creates=True, repo=repo
            )
        except (Invalid, Unclear):
            # Names are unique, so whoever made it first made the one that we want.
            self.forget()
            if known := (await self.existing(prefixes)).get(label):
                return known
            raise
        self._labels.append(RepoLabel(made["node_id"], made["name"]))
        self._changed_at = self._gateway.now()
        return self._labels[-1]

    async def _read(self) -> None:
        labels: list[RepoLabel] = []
        page = {"hasNextPage": True, "endCursor": None}
        while page["hasNextPage"]:
            variables = {"repo": self._repo_id, "after": page["endCursor"]}
            data = await self._gateway.query(document("labels"), variables)
            connection = data["repo"]["labels"]
            labels += _labels_on(connection)
            page = connection["pageInfo"]
        self._labels, self._read_at = labels, self._gateway.now()
