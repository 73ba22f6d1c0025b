"""What people have been told, and the messages that have yet to be written down."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from contracts.core.refs import ItemRef
from contracts.notifications.told import Telling
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Finding
from handlers.interruptions.memory import Memory

REPORT = 0
"""The number that stands for a repository's report, among the places that record messages."""


@dataclass(frozen=True)
class Unrecorded:
    """With a `mention`, nobody has been told yet: the pass that records it also posts it."""

    tellings: tuple[Telling, ...]
    mention: str = ""
    to: tuple[str, ...] = ()
    record: Record | None = None
    """The item's, as the mention found it."""


@dataclass(frozen=True)
class Audience:
    """Who is told for one owner."""

    policy: Policy | None
    """That it was read under. None has it read again."""
    names: Sequence[str]
    members: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()
    """Members of a team, whom a public repository must not name."""


@dataclass
class Interruptions:
    memory: Memory = field(default_factory=Memory)
    stalls: dict[int, list[Finding]] = field(default_factory=dict)
    """By repository id, as its report last listed them."""
    silenced: dict[int, list[Finding]] = field(default_factory=dict)
    """Those that closing the report has taken off it."""
    audiences: dict[tuple[str, str], Audience] = field(default_factory=dict)
    """By repository and owner. Each is read again just before a message goes to it."""
    unrecorded: defaultdict[ItemRef, list[Unrecorded]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def waiting_at(self, place: ItemRef) -> list[Unrecorded]:
        return list(self.unrecorded.get(place, ()))

    def settle(self, place: ItemRef, done: Sequence[Unrecorded]) -> None:
        if left := [it for it in self.unrecorded.pop(place, ()) if it not in done]:
            self.unrecorded[place] = left

    def about_to_hear(self) -> set[str]:
        return {name for each in self.unrecorded.values() for it in each for name in it.to}
