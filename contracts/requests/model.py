"""A question put to someone, and what became of it."""

from datetime import datetime
from typing import Literal

from contracts.core.base import Model
from contracts.core.refs import ItemRef
from contracts.workflow.actors import OPERATOR
from contracts.workflow.facts import Fact
from contracts.workflow.part import Part

LONGEST_QUESTION = 200
LONGEST_ANSWER = 2000
"""As long as a command or a message, so that no answer loses its condition."""
QUOTED_ANSWER = 300
"""What the item that asked keeps of each answer. The request has all of it."""
MOST_ASKS = 5

# Topics of jobs and relays.
OPEN_REQUEST = "open-request"
FIND_REQUEST = "find-request"
NEW_REQUEST = "request"
RELAYED_ANSWER = "answer"


class Answer(Model):
    """`text` is as typed, and empty where it may not be shown."""

    by: str
    at: datetime
    text: str = ""


class Question(Model):
    """On the request itself. One opened by hand has no `origin`, and its title is its text."""

    code: str = ""
    text: str = ""
    asker: str = OPERATOR
    asked: str = OPERATOR
    origin: ItemRef | None = None
    answer: Answer | None = None
    consumed_at: datetime | None = None
    resolution: str = ""
    inferred: bool = False
    """`consumed_at` was read from what the asker did on `origin`, and not from `/consume`."""
    settled_by: datetime | None = None
    """When the asker did what resolved it on `origin`."""
    asked_back: bool = False
    """The one who was asked has a question of their own, which the asker has yet to answer."""

    @property
    def transport(self) -> Literal["asked", "answered", "consumed"]:
        """How far the message has come. It says nothing of whether the matter is settled."""
        return "consumed" if self.consumed_at else "answered" if self.answer else "asked"


class Use(Model):
    """What an agent did with an answer, on the item that asked. `how` says how that settled it."""

    answered_at: datetime
    consumed_at: datetime
    settled_at: datetime | None = None
    how: str = ""


class Uptake(Model):
    """What a request learns from the item that asked."""

    use: Use | None = None
    at_work: bool = False


class Ask(Model):
    """On the item that asks. `key` is the request's identity, and `request` its issue."""

    key: str
    code: str
    asked: str
    home: str
    stand_in: datetime
    """Until the request exists there is nothing to wait on, so the item waits for this time."""
    request: ItemRef | None = None
    answer: Answer | None = None
    by: str | None = None
    """The asker, if that was not the owner. Otherwise the answer is for whoever has the turn."""
    use: Use | None = None
    restored: bool = False
    """The card was rebuilt, so the request has to be found again."""


class Request(Part):
    question: Question | None = None
    asks: tuple[Ask, ...] = ()
    """The open requests that this item has made."""

    @property
    def follows(self) -> tuple[ItemRef, ...]:
        requests, own = tuple(ask.request for ask in self.asks if ask.request), self.question
        in_use = own and own.answer and not own.resolution and own.origin
        return (*requests, in_use) if in_use else requests

    @property
    def codes(self) -> tuple[str, ...]:
        own = (self.question.code,) if self.question else ()
        return (*own, *(ask.code for ask in self.asks))


class RequestJob(Model):
    """The data of the jobs that open and find a request."""

    key: str
    home: str
    question: Question | None = None


class Opening(Model):
    """The result of those jobs. With no `request`, there is none to be found."""

    key: str
    request: ItemRef | None = None


class RelayedAnswer(Model):
    """An answer that reached the App by a way that only the person behind `account` has."""

    account: str
    text: str


class Home(Model):
    """Where a request goes: nowhere, if `repo` is None. `why_not` explains a fallback."""

    repo: str | None = None
    why_not: str = ""


FREE_CODE = Fact[str | None]("free-code", str | None)
"""About a seed and then the codes to avoid. None means that every code is taken."""
HOME = Fact[Home]("home", Home)
"""About the names that must be able to act on the request."""
ANSWER = Fact[Answer | None]("answer", Answer | None)
"""The standing answer to the given request."""
UPTAKE = Fact[Uptake]("uptake", Uptake)
"""About the item that made this request, and then its asker."""
