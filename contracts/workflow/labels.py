"""The four label families, and how their names are read and written."""

from enum import StrEnum
from typing import NamedTuple

from contracts.policy.sections import Prefixes


class Kind(StrEnum):
    TASK = "task"
    REQUEST = "request"
    DECISION = "decision"
    SIGNAL = "signal"
    REPORT = "report"


class State(StrEnum):
    BACKLOG = "backlog"
    RESEARCH = "research"
    READY = "ready"
    IN_PROGRESS = "in-progress"
    IN_REVIEW = "in-review"
    ADOPTING = "adopting"
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    RESOLVED = "resolved"


KINDS = frozenset(Kind)
STATES = frozenset(State)
TERMINAL = frozenset({State.DONE, State.FAILED, State.CANCELLED, State.RESOLVED})
OPEN = STATES - TERMINAL


class Family(StrEnum):
    TYPE = "type"
    STATE = "state"
    NEXT = "next"
    WAKE = "wake"
    STALLED = "stalled"


class Label(NamedTuple):
    family: Family
    value: str = ""

    def name(self, prefixes: Prefixes) -> str:
        prefix: str = getattr(prefixes, self.family)
        return f"{prefix}:{self.value}" if self.value else prefix


STALLED = Label(Family.STALLED)

_CLOSED_SETS: dict[Family, frozenset[str]] = {Family.TYPE: KINDS, Family.STATE: STATES}


def read_label(name: str, prefixes: Prefixes) -> Label | None:
    """The label that `name` spells, or None if it is someone else's, such as `type: bug`."""
    prefix, colon, value = map(str.strip, name.lower().partition(":"))
    if not colon:
        return STALLED if prefix == prefixes.stalled else None
    for family in (Family.TYPE, Family.STATE, Family.NEXT, Family.WAKE):
        if prefix == getattr(prefixes, family) and value:
            known = _CLOSED_SETS.get(family)
            if known is None:
                return Label(family, value.removeprefix("@"))
            return Label(family, slug(value)) if slug(value) in known else None
    return None


def slug(words: str) -> str:
    """`In Progress` and `in_progress` both name `in-progress`."""
    return "-".join(words.lower().replace("_", " ").split())
