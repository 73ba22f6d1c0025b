"""Pull requests, commits and runs that a text points to, and what GitHub knows of them."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from contracts.core.base import Model
from contracts.core.refs import REPO_NAME, ItemRef, short
from contracts.workflow.facts import Fact

MOST_LINKS = 20
"""In one command. Each costs a request."""

_NUMBER = r"[1-9]\d{0,8}"
_SHA = r"[0-9a-f]{7,40}"
_LINK = re.compile(
    rf"""https?://[^/\s]+/(?P<linked>{REPO_NAME})/(?:
            (?:pull/\d+/)?commits?/(?P<linked_commit>{_SHA})
          | (?:pull|issues)/(?P<linked_item>{_NUMBER})
          | actions/runs/(?P<linked_run>[1-9]\d{{0,17}})
        )\b[^\s)>\],]*
      | https?://\S+
      | (?<![\w/&.-])(?P<named>{REPO_NAME})?\#(?P<named_item>{_NUMBER})\b
      | (?<![\w/&.#@-])(?:(?P<holder>{REPO_NAME})@|(?P<called>commit:?\ `?))?
        (?P<named_commit>{_SHA})(?![\w-])
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_KINDS: tuple[Literal["item", "commit", "run"], ...] = ("item", "commit", "run")


class Link(NamedTuple):
    """`bare` marks hexadecimal digits that stand alone, and so may be no commit at all."""

    kind: Literal["item", "commit", "run"]
    repo: str
    id: str
    bare: bool = False

    def __str__(self) -> str:
        return f"{self.kind}:{self.repo}:{self.id}"

    @classmethod
    def parse(cls, spelt: str) -> "Link":
        """Reads what `str` wrote."""
        kind, repo, id = spelt.split(":")
        return cls(next(each for each in _KINDS if each == kind), repo, id)


class Evidence(Model):
    """What GitHub knows of a link. `id` is a number, a full SHA or a run's id."""

    kind: Literal["pull", "issue", "commit", "run"]
    repo: str
    id: str
    exists: bool = True
    outside: bool = False
    """The repository is not in the installation, so nothing was read."""
    merged: bool = False
    twin: str | None = None
    """The same change by its other name: a pull request's merge commit, or a commit's request."""
    closed_at: datetime | None = None
    conclusion: str | None = None
    """A run's, such as `success`. None while it is under way."""
    url: str | None = None
    """Of a commit or a run. A link to an item would leave a trace on that item."""
    author: str | None = None
    """A pull request's account."""
    onward: ItemRef | None = None
    """The open pull request of the side branch that this one was merged into."""

    @property
    def ref(self) -> ItemRef:
        """Of a pull request or an issue."""
        return ItemRef(self.repo, int(self.id))

    def is_same_change(self, other: "Evidence") -> bool:
        if {self.kind, other.kind} == {"pull", "commit"}:
            return self.repo == other.repo and (self.twin == other.id or other.twin == self.id)
        return (self.kind, self.repo, self.id) == (other.kind, other.repo, other.id)

    def seen_from(self, repo: str) -> str:
        """Such as `#12`, `acme/lib@1a2b3c4` or `run 77`."""
        where = "" if repo == self.repo else self.repo
        if self.kind == "commit":
            return f"{where}@{short(self.id)}".removeprefix("@")
        return f"{where} run {self.id}".strip() if self.kind == "run" else f"{where}#{self.id}"


EVIDENCE = Fact[Evidence]("evidence", Evidence)
"""Asked about a `Link`. An item that does not exist counts as a pull request."""


def find_links(text: str, here: str) -> list[Link]:
    """Addresses, `#12`, `acme/lib#3`, `acme/lib@SHA` and bare SHAs, in order, with SHAs last."""
    links = dict.fromkeys(_links(text, here))
    return sorted(links, key=lambda link: link.bare)


def find_items(text: str, here: str) -> list[ItemRef]:
    links = find_links(text, here)
    return [ItemRef(link.repo, int(link.id)) for link in links if link.kind == "item"]


def _links(text: str, here: str) -> Iterator[Link]:
    for found in map(re.Match.groupdict, _LINK.finditer(text)):
        repo = found["linked"] or found["named"] or found["holder"]
        for kind in _KINDS:
            if id := found[f"linked_{kind}"] or found.get(f"named_{kind}"):
                bare = kind == "commit" and not (repo or found["called"])
                yield Link(kind, (repo or here).lower(), id.lower(), bare)
