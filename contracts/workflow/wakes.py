"""When the next owner must act."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from contracts.core.base import Model
from contracts.core.refs import ItemRef
from contracts.workflow.reasons import Words


class Now(Model):
    """The wake has fired. The owner's time runs from the notice, which an outage can delay."""

    kind: Literal["now"]
    since: datetime
    noticed_at: datetime
    why: Words = ""
    told: bool = False
    """The owner knows already, so no notice is posted."""
    escalates: bool | None = None
    """None on a turn that release 0.1 gave, which stays with its owner and counts every day."""


class At(Model):
    """An instant. One that came from a label such as `wake:3d` keeps that spelling."""

    kind: Literal["time"]
    since: datetime
    at: datetime
    spelling: str = "time"


class OnEvent(Model):
    kind: Literal["reply", "ci", "claim", "lease"]
    since: datetime


class OnItems(Model):
    """Waits for other items. With `linked`, `items` follows GitHub's own links."""

    kind: Literal["blockers", "pr"]
    since: datetime
    items: tuple[ItemRef, ...]
    linked: bool = False
    hidden: bool = False
    """GitHub also links items that it does not show."""

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.hidden)


class Dead(Model):
    """A wake label that cannot fire. It stays on the item, and is reported."""

    kind: Literal["dead"]
    since: datetime
    spelling: str
    why: Words


Wake = Annotated[Now | At | OnEvent | OnItems | Dead, Field(discriminator="kind")]


def label_value(wake: Wake) -> str:
    return wake.spelling if isinstance(wake, At | Dead) else wake.kind
