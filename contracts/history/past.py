"""What GitHub remembers of a repository that the App never watched."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from contracts.core.refs import Sha
from contracts.record import Subject
from contracts.workflow.actors import Permission
from contracts.workflow.events import Event
from contracts.workflow.facts import Pull

ShiftKind = Literal[
    "assigned", "unassigned", "requested", "unrequested", "reviewed", "remarked", "draft", "ready"
]


class Shift(NamedTuple):
    """A change that is no event to the rules, which see only how it leaves the item."""

    at: datetime
    kind: ShiftKind
    account: str | None
    whom: str | None = None


class Push(NamedTuple):
    at: datetime
    before: Sha
    after: Sha
    account: str | None = None


class Commit(NamedTuple):
    """`dated` is whatever the committer's machine said."""

    sha: Sha
    dated: datetime


@dataclass(frozen=True)
class Past:
    """One item. `labels`, `assignees` and `pull` are today's; the rest says how they came about."""

    subject: Subject
    title: str
    url: str
    closed_at: datetime | None
    labels: frozenset[str]
    assignees: frozenset[str]
    pull: Pull | None
    events: tuple[Event, ...]
    shifts: tuple[Shift, ...]
    commits: tuple[Commit, ...]
    members: frozenset[str]
    """Authors here who can push today, or whom GitHub calls members or collaborators."""
    incidental: tuple[Event, ...] = ()
    """Events for the rules alone. Statistics go by `shifts`."""


@dataclass
class Pushes:
    """The repository's activity list, oldest first. It is whole from `known_from` on."""

    by_branch: dict[str, list[Push]] = field(default_factory=dict)
    known_from: datetime | None = None


@dataclass
class History:
    repo: str
    since: datetime
    now: datetime
    items: list[Past] = field(default_factory=list)
    pushes: Pushes = field(default_factory=Pushes)
    access: Mapping[str, Permission] | None = None
    """Today's collaborators. None if the token may not list them."""
    stopped: str | None = None
    """Why the reading ended early."""
