"""An item's runs, and what the rules ask of other items about them."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import Field, JsonValue

from contracts.core.base import Model
from contracts.core.refs import ItemRef, Sha
from contracts.workflow.facts import Fact
from contracts.workflow.part import Part

PAUSE_LABEL = "pause-runners"
PAUSE_MEANING = "On any open item, it stops every `wakeline run` in this repository"
MOST_RUNS = 5
MOST_FAILURES = 3
"""With no person acting. After either, the item goes to the operators."""
BACK_OFF = (timedelta(minutes=1), timedelta(minutes=5))
"""After the first failure, and after the second."""

Result = Literal["done", "waiting", "failed", "lapsed", "limit", "setup", "stopped"]
FAILURES: tuple[Result, ...] = ("failed", "lapsed")


class Usage(Model):
    """As the agent's client reported it."""

    seconds: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None


class Run(Model):
    """`number` counts an item's runs from 1. `reason` is as typed."""

    number: int
    actor: str
    session: str
    since: datetime
    until: datetime
    """When it lapses, unless a claim's lease is running. That one decides then."""
    claim: int | None = None
    """The number of the claim that it runs under."""
    woken_at: datetime | None = None
    head: Sha | None = None
    """With `woken_at`, the turn that it found. A run that leaves both as they were has failed."""
    ended_at: datetime | None = None
    outcome: Result | None = None
    reason: str = ""
    usage: Usage | None = None


class Tally(Model):
    """When runs started and failed since a person last acted."""

    started: tuple[datetime, ...] = ()
    failed: tuple[datetime, ...] = ()
    person_at: datetime | None = None


class Excuse(Model):
    """The agents' time ran out while they could not start. One of the two says for how long."""

    item: ItemRef | None = None
    """It pauses the runners, or has the run that this item waits for."""
    until: datetime | None = None


class Runs(Part):
    current: Run | None = None
    last: Run | None = None
    """The latest that has ended. The ledger has the earlier ones."""
    tally: Tally = Field(default_factory=Tally)
    rests: dict[str, datetime] = Field(default_factory=dict)
    """Until when each actor that met its usage limit here rests, in the whole repository."""
    excuse: Excuse | None = None

    @property
    def follows(self) -> tuple[ItemRef, ...]:
        return (self.excuse.item,) if self.excuse and self.excuse.item else ()


class Holds(Model):
    """What, outside an item, keeps runs from starting on it."""

    paused_by: ItemRef | None = None
    running: ItemRef | None = None
    """Its task or its pull request, if that has a run."""
    rests: dict[str, datetime] = Field(default_factory=dict)


HOLDS = Fact[Holds]("holds", Holds)
HOLDS_AT_START = Fact[Holds]("holds-at-start", Holds)
"""The same, and it stays true until the commit."""
RELATED_RUNS = Fact[Tally]("related-runs", Tally)
"""Those of a task's open pull requests, or of a pull request's tasks."""

BEFORE_RUNS: dict[str, JsonValue] = {it.name: {} for it in (HOLDS, HOLDS_AT_START, RELATED_RUNS)}
"""The answers where there are no runs to know of."""
