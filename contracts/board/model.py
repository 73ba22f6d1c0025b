"""The project board: its fields, and an item's entry on it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from contracts.workflow.labels import STATES, State

STATUS, OWNER, WAKE = "Status", "Next owner", "Wake date"


@dataclass(frozen=True)
class Option:
    """A column. Without `id` it is yet to be created."""

    name: str
    color: str
    description: str
    id: str | None = None


@dataclass(frozen=True)
class Field:
    id: str
    data_type: str
    options: tuple[Option, ...] = ()


@dataclass(frozen=True)
class Layout:
    """`fields` holds those of our three that the project has."""

    id: str
    url: str
    fields: Mapping[str, Field]


@dataclass(frozen=True)
class BoardEntry:
    """`values` are by field name, and an empty field is left out."""

    id: str
    values: Mapping[str, str] = field(default_factory=dict)
    archived: bool = False
    just_moved: bool = False
    """Its Status shows a move that the timeline does not show yet."""


def board_name(org: str, number: int) -> str:
    return f"{org.lower()}/{number}"


def state_of(column: str) -> State | None:
    """`In Progress` and `🏗 in-progress` both name `in-progress`."""
    name = "-".join(re.findall(r"[^\W_]+", column.lower()))
    return State(name) if name in STATES else None
