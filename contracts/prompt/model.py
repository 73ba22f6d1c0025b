"""What is read from GitHub to write an agent's prompt."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from contracts.core.refs import ItemRef
from contracts.ledger.card import Entry
from contracts.record import Record
from contracts.requests.model import Answer
from contracts.workflow.facts import Pull

Origin = Literal["writer", "accepted", "outsider", "edited"]
"""Of a title and body. `accepted` is an outsider's that a writer took up, until it is `edited`."""


@dataclass(frozen=True)
class Comment:
    """A comment, a review, or with `path` a comment on a line."""

    author: str | None
    at: datetime
    body: str
    url: str
    verdict: str = ""
    commit: str | None = None
    path: str = ""
    line: int | None = None


@dataclass(frozen=True)
class FailedCheck:
    name: str
    url: str
    output: str
    job: int | None = None
    """Its job in GitHub Actions."""


@dataclass(frozen=True)
class Exchange:
    """A question that an item asked."""

    question: str
    asked: str
    request: ItemRef | None
    answer: Answer | None


@dataclass(frozen=True)
class Item:
    ref: ItemRef
    url: str
    title: str
    body: str
    author: str | None
    origin: Origin
    record: Record
    open: bool = True
    ledger: tuple[Entry, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    comments: tuple[Comment, ...] = ()
    writers: frozenset[str] = frozenset()
    """The accounts among its commenters that can write, or that the policy lists as agents."""
    pull: Pull | None = None
    checks: tuple[FailedCheck, ...] = ()
    unread: tuple[str, ...] = ()
    """What GitHub hid, or there was too much of, such as `some checks`."""


@dataclass(frozen=True)
class Branch:
    """Where the work goes. `head` is None until something is pushed."""

    name: str
    base: str
    head: str | None = None


@dataclass(frozen=True)
class Situation:
    """`related` holds a task's pull requests, a pull request's tasks, or a request's origin."""

    item: Item
    branch: Branch
    related: tuple[Item, ...] = ()
    unread: tuple[ItemRef, ...] = ()
    """Related items that were not read."""

    @property
    def pull(self) -> Item | None:
        """The pull request that the branch is the head of."""
        pulls = (it for it in (self.item, *self.related) if it.pull and it.open)
        return next((it for it in pulls if it.pull and it.pull.branch == self.branch.name), None)


@dataclass(frozen=True)
class Prompt:
    """`vouched` is False if an outsider has edited the brief, which the text then withholds."""

    text: str
    title: str
    url: str
    body: str
    vouched: bool
