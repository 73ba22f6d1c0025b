"""What a rule may ask about the world. The ledger keeps each answer, so that replay needs none."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from pydantic import TypeAdapter

from contracts.core.base import Model
from contracts.core.refs import ItemRef, Sha
from contracts.workflow.actors import Permission
from contracts.workflow.brief import Brief

Answer = TypeVar("Answer")

Facts = Mapping[str, Any]
"""Answers by question, such as `permission:dev`, as models or as the JSON that a ledger holds."""

Part = Literal["blockers", "pr", "checks", "reviewers"]
"""What GitHub can hide of an item."""


@dataclass(frozen=True)
class Fact(Generic[Answer]):
    """A kind of question, and the type of its answer."""

    name: str
    answer: Any

    def question(self, about: object = "") -> str:
        return f"{self.name}:{about}" if about else self.name

    @cached_property
    def adapter(self) -> TypeAdapter[Answer]:
        return TypeAdapter(self.answer)


class MissingFact(Exception):
    """A rule asked what nobody has looked up. The engine fetches it and decides again."""

    def __init__(self, question: str) -> None:
        super().__init__(question)
        self.question = question
        self.name, _, self.about = question.partition(":")


class OtherItem(Model):
    """Another issue or pull request. `missing` is deleted, transferred or hidden."""

    ref: ItemRef
    status: Literal["open", "completed", "not-planned", "merged", "unmerged", "missing"]
    closed_at: datetime | None = None
    hidden: bool = False
    """It, or its whole repository, does not show, so it may well be there and open."""
    author: str | None = None
    """A pull request's account."""
    original: ItemRef | None = None
    """The issue that it was closed as a duplicate of."""
    side_branch: bool = False
    """It was merged into a branch that is not the default one."""
    onward: ItemRef | None = None
    """That side branch's own open pull request. Only the fact `ITEM` looks for it."""

    def open_at(self, moment: datetime) -> bool:
        return self.status == "open" or (self.closed_at is not None and self.closed_at > moment)


class Pull(Model):
    """A pull request as it stands now. `requested` holds reviewers' accounts, and no teams."""

    head: Sha
    branch: str
    base: str
    head_repo: str | None = None
    draft: bool = False
    merged: bool = False
    requested: tuple[str, ...] = ()
    queued_as: Sha | None = None
    teams: tuple[str, ...] = ()
    """Those asked for a review, as `acme/core`."""
    hidden_team: bool = False
    """A team is asked that GitHub does not name."""
    mergeable: Literal["mergeable", "conflicting", "unknown"] = "unknown"
    auto_merge: bool = False
    queued: bool = False
    """It is in the merge queue, which may not have made its commit yet."""
    stacked_on: ItemRef | None = None
    """The open pull request whose branch is this one's base, unless that is the default branch."""
    closes: tuple[ItemRef, ...] = ()
    """The issues of this repository that it is linked to."""


CheckState = Literal["failed", "held", "cancelled", "running", "missing", "passed"]
"""Worst first. `held` waits for a maintainer's permission to run; `missing` has not reported."""


class Check(Model):
    """`at` is when it ended, or else when it started."""

    name: str
    state: CheckState
    at: datetime | None = None


class Ci(Model):
    """The head's checks other than the App's own. `unknown` depends on what is hidden.

    `state` and `finished_at` cover them all. Those that count are the ones that the base branch
    requires, or all if it requires none. Lists hold the worst and oldest few.
    """

    state: Literal["none", "running", "passed", "failed", "unknown"]
    finished_at: datetime | None = None
    required: bool = False
    """The base branch requires checks other than the App's."""
    blocking: tuple[Check, ...] = ()
    """Those that count, and have not passed."""
    optional: tuple[Check, ...] = ()
    """Those that do not count, and have failed."""

    @property
    def standing(self) -> CheckState | Literal["none", "unknown"]:
        """How the checks that count stand: as the worst of them does."""
        if self.blocking:
            return self.blocking[0].state
        return "passed" if self.required and self.state != "unknown" else self.state


# About the item itself. Every snapshot answers these.
LABELS = Fact[tuple[str, ...]]("labels", tuple[str, ...])
ASSIGNEES = Fact[tuple[str, ...]]("assignees", tuple[str, ...])
ISSUE_TYPE = Fact[str | None]("issue-type", str | None)
BRIEF = Fact[Brief]("brief", Brief)
BLOCKERS = Fact[tuple[OtherItem, ...]]("blockers", tuple[OtherItem, ...])
LINKED_PULLS = Fact[tuple[OtherItem, ...]]("linked-pulls", tuple[OtherItem, ...])
PULL = Fact[Pull]("pull", Pull)
CI = Fact[Ci]("ci", Ci)
HIDDEN = Fact[tuple[Part, ...]]("hidden", tuple[Part, ...])
"""The parts of which GitHub hides some or all."""
AGE = Fact[Literal["new", "active", "old"]]("age", Literal["new", "active", "old"])
"""Opened since the App was installed, only touched since, or neither."""

TRACKER = Fact[bool]("tracker", bool)
"""Its body marks it as standing for an item elsewhere. Only such a snapshot has this."""

# Fetched when asked for.
PERMISSION = Fact[Permission]("permission", Permission)
ITEM = Fact[OtherItem]("item", OtherItem)
WAITS_ON = Fact[tuple[ItemRef, ...]]("waits-on", tuple[ItemRef, ...])
"""Every item that the given one waits for, directly or not."""
HEALTHY = Fact[bool]("healthy", bool)
"""Whether the App watches the given item, and finds an owner, a wake and no stall on it."""
RENAMES = Fact[dict[str, str]]("renames", dict[str, str])
"""Today's names for agents and lanes that the item may know by others. Absent if there are none."""
