"""An export: JSON Lines that hold ledgers and the policy texts that they were decided under."""

import zlib
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field
from pydantic_core import to_json

from contracts.base import Model
from contracts.card import Entry
from contracts.policy import Policy
from contracts.record import Record, Subject
from contracts.refs import Sha

EXPORT_FORMAT = 1


class Line(Model):
    sum: str = ""
    """A checksum of this line and all before it. It finds accidents, and is no signature."""


class Header(Line):
    kind: Literal["export"]
    version: int
    of: str
    at: AwareDatetime


class PolicyText(Line):
    """`text` is None if GitHub no longer has the file."""

    kind: Literal["policy"]
    sha: Sha
    text: str | None


class ItemHeading(Line):
    """The entries that follow are this item's. `former` ones are from before a rebuild."""

    kind: Literal["item"]
    subject: Subject
    title: str
    url: str
    closed_at: datetime | None = None
    record: Record | None = None
    former: bool = False
    doubts: tuple[str, ...] = ()


class EntryLine(Entry, Line):
    kind: Literal["entry"]


class End(Line):
    kind: Literal["end"]
    items: int
    entries: int


AnyLine = Annotated[
    Header | PolicyText | ItemHeading | EntryLine | End, Field(discriminator="kind")
]


@dataclass(frozen=True)
class Case:
    """One item's entries, with all that a replay needs."""

    item: ItemHeading
    entries: list[Entry]
    lines: dict[int, int]
    """The line of each entry by its `seq`, and that of the heading as 0."""
    policies: dict[Sha | None, Policy]
    """Those that can be read. None names the defaults."""
    exported_at: datetime


def checksum(fields: dict[str, Any], previous: str) -> str:
    """Taken over the values, so that line endings, spacing and escapes do not matter."""
    return f"{zlib.crc32(to_json(fields), int(previous or '0', 16)):08x}"


class Sealer:
    """Writes the lines of one export."""

    def __init__(self) -> None:
        self._sum = ""

    def seal(self, line: Line) -> bytes:
        dumped = line.model_dump(mode="json", exclude_defaults=True, exclude={"sum"})
        fields = {"kind": dumped["kind"]} | dumped
        self._sum = checksum(fields, self._sum)
        return to_json(fields | {"sum": self._sum}) + b"\n"
