"""What the App owes the world after a step. Each has a stable id, so that it is done once."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from contracts.core.base import Model


class React(Model):
    """A 👍 on the comment whose node id is `id`."""

    kind: Literal["react"]
    id: str


class Say(Model):
    """A comment in Markdown. `to` is the owner whom a notice of release 0.1 is to mention."""

    kind: Literal["reply", "notice"]
    id: str
    text: str
    to: str | None = None


class Job(Model):
    """Work beyond this item, such as opening an issue. It is owed until a step settles it."""

    kind: Literal["errand"]
    id: str
    topic: str
    data: dict[str, JsonValue] = Field(default_factory=dict)


Effect = Annotated[React | Say | Job, Field(discriminator="kind")]
