"""What can happen to an item: the inputs of the fold."""

from datetime import datetime
from typing import Annotated, Literal, TypeGuard

from pydantic import Field, JsonValue

from contracts.core.base import Model
from contracts.core.refs import ItemRef, Sha
from contracts.workflow.actors import is_bot
from contracts.workflow.commands import CommandLine


class Happening(Model):
    """`account` is None for a deleted account and for the App's own observations."""

    id: str
    at: datetime
    account: str | None = None
    url: str | None = None


class Opened(Happening):
    kind: Literal["opened"]


class LabelChanged(Happening):
    """`undoes` marks a change that reverses what the App did just before."""

    kind: Literal["labeled", "unlabeled"]
    name: str
    undoes: bool = False


class Commented(Happening):
    """A comment or a review's text. The fold sees it as `Commanded` or `Talked`."""

    kind: Literal["commented"]
    body: str
    edited: bool = False
    edited_at: datetime | None = None


class Commanded(Happening):
    """One command. `comment` is the node that holds it."""

    kind: Literal["command"]
    comment: str
    line: CommandLine
    fault: (
        Literal[
            "edited", "too-many", "too-complex", "misspelt", "misplaced", "corrected", "doubtful"
        ]
        | None
    ) = None
    vouched: bool = False
    """The App relayed it for the person behind `account`, from a way that agents do not have."""


class Talked(Happening):
    """A comment with no command. `said` is what its writer typed, if that is a yes or a no."""

    kind: Literal["talk"]
    said: str = ""


class Closed(Happening):
    """`closer` is the pull request, and `commit` the commit, that closed an issue."""

    kind: Literal["closed"]
    planned: bool = True
    closer: ItemRef | None = None
    commit: Sha | None = None
    said: str = ""
    """The sentences in which the closer names the issue, if both are in one repository."""
    original: ItemRef | None = None
    """The issue that it was closed as a duplicate of."""


class Reopened(Happening):
    kind: Literal["reopened"]


class Merged(Happening):
    kind: Literal["merged"]


class Reviewed(Happening):
    """`commit` is what GitHub says now, which need not be what the reviewer saw."""

    kind: Literal["review"]
    state: Literal["approved", "changes_requested", "dismissed"]
    commit: Sha | None = None
    comments: int = 0
    """On lines."""


class Remarked(Happening):
    """A review with no verdict. GitHub makes one of each lone line comment, and of each reply."""

    kind: Literal["remarked"]
    comments: int = 0
    """On lines."""
    reply: bool = False
    """It answers in a thread that was there."""
    commit: Sha | None = None


class ReviewRequested(Happening):
    """`reviewer` is an account, or a team such as `acme/core`. None is hidden or deleted."""

    kind: Literal["review-requested", "review-unrequested"]
    reviewer: str | None = None
    team: bool = False


class Assigned(Happening):
    kind: Literal["assigned", "unassigned"]
    assignee: str | None = None


class DraftChanged(Happening):
    kind: Literal["ready", "drafted"]


class QueueChanged(Happening):
    """`reason` is GitHub's for a removal from the merge queue, in lower case."""

    kind: Literal["enqueued", "dequeued"]
    reason: str = ""


class Dismissed(Happening):
    kind: Literal["dismissed"]
    review: str | None = None


class ForcePushed(Happening):
    kind: Literal["force-push"]
    before: Sha | None = None
    after: Sha | None = None


class BaseChanged(Happening):
    kind: Literal["base-change"]
    before: str
    after: str


class StatusMoved(Happening):
    """The item was moved on the board `project`, such as `acme/1`."""

    kind: Literal["status"]
    project: str
    status: str
    automated: bool = False


class CommentDeleted(Happening):
    """Someone else deleted one of the App's comments."""

    kind: Literal["comment-deleted"]


class Relayed(Happening):
    """A message from outside that the App vouches for, such as a signal or a phone answer."""

    kind: Literal["relay"]
    topic: str
    data: dict[str, JsonValue] = Field(default_factory=dict)


class Rebuilt(Happening):
    """The card was lost, and the events before this one were folded again to restore it."""

    kind: Literal["rebuilt"]
    how: Literal["edited", "deleted"]


class Observed(Happening):
    """A look at what leaves no event: assignees, the head, the brief, other items."""

    kind: Literal["observed"]


class Due(Happening):
    """A deadline passed."""

    kind: Literal["due"]
    deadline: str


Incidental = Remarked | ReviewRequested | Assigned | DraftChanged | QueueChanged
"""Events that enrol nothing, and that the first revision of the rules did not read."""


def is_command(event: Happening, *names: str) -> TypeGuard[Commanded]:
    return isinstance(event, Commanded) and event.line.name in names


def is_activity(event: Happening) -> bool:
    """Whether it shows that an older item is alive. A bot's comments and labels do not."""
    is_chatter = isinstance(event, Commented | LabelChanged) and is_bot(event.account or "")
    return not (is_chatter or isinstance(event, Incidental))


Event = Annotated[
    Opened
    | LabelChanged
    | Commented
    | Commanded
    | Talked
    | Closed
    | Reopened
    | Merged
    | Reviewed
    | Remarked
    | ReviewRequested
    | Assigned
    | DraftChanged
    | QueueChanged
    | Dismissed
    | ForcePushed
    | BaseChanged
    | StatusMoved
    | CommentDeleted
    | Relayed
    | Rebuilt
    | Observed
    | Due,
    Field(discriminator="kind"),
]
