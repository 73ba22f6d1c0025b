"""All that the rules know about one item."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any, Self

from pydantic import JsonValue, TypeAdapter

from contracts.adoption.model import Adoption
from contracts.claims.model import Work
from contracts.claims.research import Research
from contracts.core.base import Model
from contracts.core.refs import ItemRef
from contracts.requests.model import Request
from contracts.review.model import Review
from contracts.runs.model import Runs
from contracts.signals.model import Signal
from contracts.workflow.actors import Standing, is_bot
from contracts.workflow.escalation import Escalation, Silence
from contracts.workflow.labels import TERMINAL, Kind, State
from contracts.workflow.part import Part
from contracts.workflow.reasons import Words
from contracts.workflow.wakes import Now, OnItems, Wake


class Subject(Model):
    """What never changes about an item."""

    ref: ItemRef
    is_pull: bool = False
    author: str | None = None
    created_at: datetime


class Ending(Model):
    """`unverified` means that an agent ended the item and pointed to nothing."""

    at: datetime
    by: str | None = None
    unverified: bool = False
    found_at: datetime | None = None
    """When the App came upon it, if that was much later. The report's time runs from then."""
    owner: str | None = None
    """Who gets it back if its reporter reopens it."""


class Contest(Model):
    """An account has undone the App's label writes this many times running."""

    account: str
    rounds: int
    since: datetime

    @property
    def conceded(self) -> bool:
        """A person may insist a few times. A script on a person's account never tires."""
        return self.rounds >= (3 if is_bot(self.account) else 6)


class Tampering(Model):
    at: datetime
    by: str | None = None
    how: str
    found_at: datetime | None = None
    """When the App came upon it, if that was much later. The report's time runs from then."""


class Record(Model):
    enrolled: bool = False
    kind: Kind = Kind.TASK
    native_kind: Kind | None = None
    state: State = State.BACKLOG
    column: str | None = None
    """A column of the board that names no state, if someone moved the item there."""
    owner: str | None = None
    standing: Standing | None = None
    wake: Wake | None = None
    action: Words = ""
    """What the owner is to do."""

    owner_since: datetime | None = None
    wake_since: datetime | None = None
    moved_at: datetime | None = None
    """The last change of state, commit or piece of evidence."""
    dispositions: tuple[datetime, ...] = ()
    """When the item was put off since it last moved; the first three times."""
    declined: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()
    """Those who were silent, away or without access when the turn was theirs."""
    lost_access: bool = False
    """The owner could write when the turn became theirs, and no longer can."""
    escalation: Escalation | None = None
    silences: tuple[Silence, ...] = ()
    given_back: bool = False
    """A stopped agent has had it back once since it last moved."""
    vouched: bool | None = None
    """Whether a writer put on the label that routes it to an agent. With None, its author did."""
    returns_to: str | None = None
    """Who gave an outsider the turn, and gets it back with their answer."""
    awaited: str | None = None
    """The outsider for whose silence it was closed, until they answer."""
    unassigned: str | None = None
    """Its owner, if that was taken off the assignees and nobody has replaced them yet."""
    told_bots: tuple[str, ...] = ()
    ending: Ending | None = None
    contest: Contest | None = None
    tampering: Tampering | None = None

    review: Review | None = None
    work: Work | None = None
    research: Research | None = None
    request: Request | None = None
    adoption: Adoption | None = None
    signal: Signal | None = None
    runs: Runs | None = None

    @property
    def terminal(self) -> bool:
        return self.state in TERMINAL

    @property
    def awaits_claim(self) -> bool:
        return self.wake is not None and self.wake.kind == "claim"

    @property
    def why_woken(self) -> Words:
        """Empty unless the wake has fired."""
        return self.wake.why if isinstance(self.wake, Now) else ""

    @property
    def waits_on(self) -> tuple[ItemRef, ...]:
        return self.wake.items if isinstance(self.wake, OnItems) else ()

    @property
    def follows(self) -> frozenset[ItemRef]:
        """Every item whose changes can change this one."""
        parts = (value for value in self.__dict__.values() if isinstance(value, Part))
        return frozenset(self.waits_on).union(*(part.follows for part in parts))

    def evolve(self, **changes: Any) -> Self:
        """A step evolves the record many times, so this validates only what changes."""
        values = self.__dict__.copy()
        for name, value in changes.items():
            values[name] = field_adapter(name).validator.validate_python(value, extra="forbid")
        return self._holding(values, self.__pydantic_extra__)

    def after(self, change: Mapping[str, JsonValue]) -> Self:
        """With a stored entry's change, which may come from a later release."""
        values, unknown = self.__dict__.copy(), dict(self.__pydantic_extra__ or {})
        for name, value in change.items():
            if name in values:
                values[name] = field_adapter(name).validator.validate_python(value)
            else:
                unknown[name] = value
        return self._holding(values, unknown or None)

    def _holding(self, values: dict[str, Any], unknown: dict[str, Any] | None) -> Self:
        """It fills pydantic's slots itself, since `model_copy` takes several times as long."""
        copy, put = object.__new__(type(self)), object.__setattr__
        put(copy, "__dict__", values)
        put(copy, "__pydantic_extra__", unknown)
        put(copy, "__pydantic_fields_set__", self.__pydantic_fields_set__)
        put(copy, "__pydantic_private__", None)
        return copy

    def moved(self, at: datetime) -> "Record":
        return self.evolve(moved_at=at, dispositions=())


@cache
def field_adapter(name: str) -> TypeAdapter[Any]:
    if name not in Record.model_fields:
        raise ValueError(f"A record has no field `{name}`.")
    return TypeAdapter(Record.model_fields[name].rebuild_annotation())
