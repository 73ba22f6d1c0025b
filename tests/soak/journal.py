"""What the soak's users did, and so what the App owes them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from bot.demo.people import Item


class Command(NamedTuple):
    item: Item
    comment: dict


class Wake(NamedTuple):
    """One notice to `owner`, not before `due`."""

    item: Item
    owner: str
    due: datetime


class Verdict(NamedTuple):
    """A `clean` one leaves no doubt of the commit that it is about."""

    pull: Item
    sha: str
    by: str
    approves: bool
    clean: bool
    at: datetime


@dataclass
class Journal:
    commands: list[Command] = field(default_factory=list)
    forbidden: list[Command] = field(default_factory=list)
    """Those of the commands that have to be refused."""
    wakes: list[Wake] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    revisions: dict[Item, list[str]] = field(default_factory=dict)
    questions: dict[str, Command] = field(default_factory=dict)
    """Each `/ask`, by its text, which is unique."""
    signals: dict[str, set[str]] = field(default_factory=dict)
    """Each signal that was sent, with the issues that its acknowledgements named."""
    resolved: set[str] = field(default_factory=set)
