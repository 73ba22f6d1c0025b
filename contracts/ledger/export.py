"""An export: JSON Lines that hold ledgers and the policy texts that they were decided under."""

import zlib
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field
from pydantic_core import to_json

from contracts.core.base import Model
from contracts.core.refs import Sha
from contracts.ledger.card import Entry
from contracts.policy.model import Policy
from contracts.record import Record, Subject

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


def with_sum(compact: bytes, previous: str) -> tuple[bytes, str]:
    """A line's compact JSON with its checksum as the last field, and that checksum."""
    sum = f"{zlib.crc32(compact, int(previous or '0', 16)):08x}"
    return b'%b,"sum":"%b"}' % (compact[:-1], sum.encode()), sum


def is_as_written(text: bytes, previous: str) -> bool:
    return with_sum(text.rpartition(b',"sum":')[0] + b"}", previous)[0] == text


class Sealer:
    """Writes the lines of one export."""

    def __init__(self) -> None:
        self._sum = ""

    def seal(self, line: Line) -> bytes:
        dumped = line.model_dump(mode="json", exclude_defaults=True, exclude={"sum"})
        text, self._sum = with_sum(to_json({"kind": dumped["kind"]} | dumped), self._sum)
        return text + b"\n"
