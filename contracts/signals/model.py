"""A signal: as a monitor sends it, as a marker records it, and as the record keeps it."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from contracts.core.base import Model
from contracts.core.refs import REPO_NAME
from contracts.core.text import one_line
from contracts.workflow.part import Part

TOPIC = "signal"
LONGEST_NAME = 200
LONGEST_BODY = 8000
"""Characters that an issue shows. A longer body is cut, since refusing it would lose the signal."""

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)
]
Link = Annotated[str, StringConstraints(pattern=r"^https?://\S+$", max_length=2000)]
Status = Annotated[Literal["firing", "resolved"], BeforeValidator(lambda s: str(s).strip().lower())]


class Incoming(Model):
    """One signal, as a monitor sends it. `source` and `id` are its identity in `repo`."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    repo: Name
    source: Name
    id: Name
    status: Status = "firing"
    title: Annotated[str, AfterValidator(one_line)] = Field(default="", validate_default=True)
    body: str = ""
    group: Name | None = None
    url: Link | None = None

    @property
    def resolved(self) -> bool:
        return self.status == "resolved"

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        return {name: value for name, value in sent.items() if value not in (None, "")}

    @field_validator("repo")
    @classmethod
    def _owner_and_name(cls, repo: str) -> str:
        if not re.fullmatch(REPO_NAME, repo, re.ASCII):
            raise ValueError("Expected owner/name")
        return repo.lower()

    @field_validator("title")
    @classmethod
    def _needed_to_fire(cls, title: str, info: ValidationInfo) -> str:
        if not title and info.data.get("status") == "firing":
            raise ValueError("Field required")
        return title


class Batch(Model):
    """Signals for one repository."""

    signals: tuple[Incoming, ...] = Field(min_length=1)

    @property
    def repo(self) -> str:
        return self.signals[0].repo


class Receipt(Model):
    """The answer to a batch. It is `taken` only once all of it is on GitHub."""

    outcome: Literal["opened", "taken", "refused", "later"]
    items: tuple[str | None, ...] = ()
    """For each signal, its issue. None for the end of a signal that was never heard of."""
    reason: str = ""
    retry_after: int = 0


class Note(Model):
    """What an issue's body or a later comment records, as the data of its relay marker."""

    version: int = 1
    source: str
    group: str | None = None
    fired: tuple[str, ...] = ()
    resolved: tuple[str, ...] = ()
    all_resolved: bool = False
    opens: bool = False


class Signal(Part):
    source: str
    count: int = 0
    resolved_at: datetime | None = None
    taken: bool = False
    """Someone has said `/own`, which counts as a claim."""
