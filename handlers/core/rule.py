"""The shapes that rules come in."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, IntEnum, auto
from typing import Any, Literal, NamedTuple

from contracts.record import Record
from contracts.workflow.actors import Actor
from contracts.workflow.effects import Effect, Say
from contracts.workflow.events import Commanded, Due, Event, Happening
from contracts.workflow.labels import OPEN, State
from handlers.core.context import Context


class Outcome(NamedTuple):
    """`Outcome(record)` says that nothing happened. `reason` is safe Markdown."""

    record: Record
    reason: str = ""
    effects: tuple[Effect, ...] = ()
    settles: tuple[str, ...] = ()
    """Ids of jobs that are no longer owed."""
    refused: bool = False

    def adding(self, sentence: str) -> "Outcome":
        return self.then(Outcome(self.record, sentence))

    def then(self, later: "Outcome") -> "Outcome":
        if later.record is self.record and not (
            later.reason or later.effects or later.settles or later.refused
        ):
            return self  # Most rules have nothing to add.
        return Outcome(
            later.record,
            f"{self.reason} {later.reason}".strip(),
            self.effects + later.effects,
            self.settles + later.settles,
            self.refused or later.refused,
        )


class Call(NamedTuple):
    """A command, and the actor who gave it."""

    event: Commanded
    actor: Actor

    @property
    def at(self) -> datetime:
        return self.event.at

    @property
    def text(self) -> str:
        return self.event.line.text

    def option(self, name: str) -> str | None:
        return self.event.line.options.get(name)

    def split(self) -> tuple[str, str]:
        """The first word in lower case, and the rest as typed."""
        word, *rest = self.text.split(maxsplit=1) or [""]
        return word.lower().rstrip(",:"), "".join(rest)


def reply(event: Event, text: str) -> Say:
    """Answers to the commands of one comment share an id, and are posted as one."""
    node = event.comment if isinstance(event, Commanded) else event.id
    return Say(kind="reply", id=f"reply:{node}", text=text)


class Authority(Enum):
    OWNER = "the next owner, people with write access, and agents"
    WRITER = "people with write access, and agents"


@dataclass(frozen=True)
class Command:
    """A row of the table that yields the fold's commands, `/help`, the CLI and the reference.

    `run` refuses by raising `InputError` with the reason.
    """

    name: str
    arguments: str
    summary: str
    run: Callable[[Record, Call, Context], Outcome]
    authority: Authority = Authority.WRITER
    states: frozenset[State] = OPEN
    on: Literal["issues", "pull requests"] | None = None
    options: tuple[str, ...] = ()
    offered: Callable[[Record], object] = lambda _: True
    """Whether `/help` lists it. Where it does not, `run` has the reason for refusing."""
    survives_edits: bool = False
    """It runs even from an edited comment, since leaving it out is the greater risk."""

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.arguments}".strip()


@dataclass(frozen=True)
class Deadline:
    """`then` runs once the time that `when` gives has passed, and must change that time."""

    name: str
    when: Callable[[Record, Context], datetime | None]
    then: Callable[[Record, Due, Context], Outcome]


Reaction = Callable[[Record, Any, Context], Outcome]
"""Answers one type of event."""

Consequence = Callable[[Record, Record, Event, Context], Outcome | None]
"""Follows any change, given the record before and after it. None means that it does not apply."""

Guard = Callable[[Record, Call, Context], None]
"""May refuse any command, by raising `InputError`."""


class Phase(IntEnum):
    """The order in which rules see an event, and in which their consequences follow a change."""

    STANDING = auto()
    """What sort of owner it has is brought up to date, before any rule can name a new one."""
    ENROLMENT = auto()
    MOVES = auto()
    """What people did by command, label or board is taken as they did it."""
    VERDICTS = auto()
    TURNS = auto()
    """A pull request, a request or a signal gives the turn to whoever it now needs."""
    RESEARCH = auto()
    CLAIMS = auto()
    QUEUES = auto()
    """With the claim settled, a task waits for the next one, or for its pull requests."""
    ADOPTION = auto()
    """A merge that would end the item may keep it open."""
    WAKES = auto()
    DEFAULTS = auto()
    """Routes fill what the other rules left empty."""
    ENDINGS = auto()
    OUTSIDERS = auto()
    """Whichever rule gave an agent the turn, an outsider must not be the cause."""
    ESCALATION = auto()
    RUNS = auto()
    """With the claim and the turn settled, a run may have ended."""
    BOOKKEEPING = auto()
    """The turn is final, so it is dated and its owner is told."""
    NOTIFICATIONS = auto()


@dataclass(frozen=True)
class Rules:
    """One subject's rules. Those of one phase must not depend on which of them runs first."""

    name: str
    phase: Phase
    commands: tuple[Command, ...] = ()
    guards: tuple[Guard, ...] = ()
    reactions: tuple[tuple[type[Happening], Reaction], ...] = ()
    deadlines: tuple[Deadline, ...] = ()
    consequences: tuple[Consequence, ...] = ()
