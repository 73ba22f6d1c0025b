"""An actor's open items, and the trackers of those that the App cannot write on."""

from datetime import datetime
from typing import Literal, get_args

from pydantic import ConfigDict, Field, computed_field

from contracts.core.base import Model

LINEAR = "Linear"
SEARCH = "GitHub search"
UNNAMED = "your repositories"
TRACKER_LABEL = "wakeline-tracker"

System = Literal["github", "linear"]
Reason = Literal[
    "turn", "lane", "claim", "author", "reviewer", "asker", "assigned", "tracker", "stall"
]
Status = Literal["overdue", "due", "no-disposition", "claimable", "waiting"]
STATUSES: tuple[Status, ...] = get_args(Status)
"""From the most urgent to the least."""


class Outside(Model):
    """A Linear issue, or an item in a repository without the App. `id` is opaque."""

    system: System
    id: str
    name: str
    title: str
    url: str
    private: bool
    open: bool = True
    reason: Reason = "tracker"


class Tracked(Model):
    """A tracker's marker. It holds no name, since the tracker may be public and its source not."""

    model_config = ConfigDict(extra="ignore")

    version: int
    system: System
    id: str


class OpenItem(Model):
    """`title`, `action` and `note` hold what others typed."""

    item: str
    title: str
    url: str
    reasons: tuple[Reason, ...]
    status: Status
    state: str | None = None
    next: str | None = None
    wake: str | None = None
    action: str = ""
    note: str = ""
    since: datetime | None = None
    overdue_at: datetime | None = None
    tracker: str | None = None
    command: str | None = None
    new: bool = False
    held_in: str | None = Field(default=None, exclude=True)
    """The session in which the actor's lease on it runs. Empty if that has no name."""
    left_to: str | None = Field(default=None, exclude=True)
    """The person whose decision it awaits, if the reader must leave it to them."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def due(self) -> bool:
        return self.status in ("overdue", "due")

    @property
    def pressing(self) -> bool:
        """A wake that has fired has used up its disposition."""
        return self.due or self.status == "no-disposition"


class Unreachable(Model):
    source: str
    why: str


class Memory(Model):
    name: str
    text: str


class OpenWork(Model):
    actor: str | None
    at: datetime
    items: tuple[OpenItem, ...] = ()
    gone: tuple[str, ...] = ()
    unreachable: tuple[Unreachable, ...] = ()
    of_an_agent: bool = Field(default=False, exclude=True)

    @property
    def incomplete(self) -> bool:
        """Outside any repository there is nothing to miss."""
        return any(each.source != UNNAMED for each in self.unreachable)
