"""A repository's policy. The JSON Schema and the reference are made from these descriptions."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator, model_validator

from contracts.core.base import Model
from contracts.core.refs import is_team_name
from contracts.core.text import as_code, one_line
from contracts.policy import values
from contracts.policy.sections import (
    Agent,
    Board,
    Commands,
    Durations,
    Ignore,
    Merge,
    Paths,
    Person,
    Prefixes,
    Priority,
    Review,
    Route,
    Section,
    Signals,
)
from contracts.policy.values import MAX_LABEL, AnyCase, BadValue, normalised
from contracts.times.quiet_hours import NEVER, NIGHT, QuietHours, parse_hours

POLICY_PATH = ".github/wakeline.yml"
_ANYONE = Person.model_construct()


class Policy(Section):
    """The settings in `.github/wakeline.yml`. Each is optional, and so is the file."""

    version: int = Field(default=1, ge=1, le=1, description="The format of this file.")
    app_id: int | None = Field(
        default=None,
        ge=1,
        description="Your Wakeline App's ID, by which commands tell its cards from another App's.",
    )
    timezone: values.Zone = Field(
        default="UTC",
        description="The IANA time zone for reading and showing times. It makes nights quiet.",
    )
    operators: values.LoginsOrTeams = Field(
        default=(),
        description="The logins and teams that `operator` stands for. With none, the admins.",
    )
    actors: dict[values.Name, Agent] = Field(default={}, description="The agents, by name.")
    people: dict[values.Login, Person] = Field(default={}, description="People, by login.")
    routes: Annotated[tuple[Route, ...], values.one_or_many(Route)] = Field(
        default=(), description="Who owns an item that names nobody. The first match wins."
    )
    review: Review = Field(default_factory=Review, description="What the check asks for.")
    merge: Merge = Field(default_factory=Merge, description="Which agents may merge.")
    gate: Annotated[Literal["required", "advisory"], AnyCase] = Field(
        default="required",
        description="With `advisory`, a branch that does not require the check is not reported.",
    )
    enrol: Annotated[Literal["active", "labelled"], AnyCase] = Field(
        default="active",
        description="Which pull requests are written on: all with new activity, or labelled ones.",
    )
    ignore: Ignore = Field(default_factory=Ignore, description="Which items to leave alone.")
    priority: Priority = Field(default_factory=Priority, description="Which labels order the work.")
    paths: Paths = Field(default_factory=Paths, description="Where decisions and memory are kept.")
    home: values.Repo | None = Field(
        default=None, description="The repository for requests and trackers of outside work."
    )
    board: Board | None = Field(default=None, description="The project that mirrors each state.")
    labels: Prefixes = Field(default_factory=Prefixes, description="The label families' names.")
    commands: Commands = Field(default_factory=Commands, description="The prefix for commands.")
    signals: Signals = Field(default_factory=Signals, description="Issues that monitors open.")
    durations: Durations = Field(default_factory=Durations, description="How long things may take.")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def lanes(self) -> frozenset[str]:
        return frozenset(lane for agent in self.actors.values() for lane in agent.lanes)

    def agents_on(self, login: str) -> tuple[str, ...]:
        """The agents that act through this account, in the policy's order."""
        account = normalised(login)
        return tuple([name for name, agent in self.actors.items() if account in agent.accounts])

    def agents_for(self, owner: str) -> tuple[str, ...]:
        """The agent of this name, or those that serve the lane."""
        return tuple(name for name, it in self.actors.items() if owner in (name, *it.lanes))

    def is_agent_or_lane(self, name: str) -> bool:
        return normalised(name) in self.actors or normalised(name) in self.lanes

    def is_team(self, name: str) -> bool:
        """An actor or a lane may have a slash in its name too."""
        return is_team_name(name) and not self.is_agent_or_lane(name)

    @property
    def operator_teams(self) -> tuple[str, ...]:
        return tuple(filter(is_team_name, self.operators))

    def back_at(self, login: str) -> datetime | None:
        """When this person's absence ends, if they have one."""
        until = self.people[login].away_until if login in self.people else None
        return values.instant_of(until, self.timezone) if until else None

    def is_away(self, login: str, now: datetime) -> bool:
        return now < (self.back_at(login) or now)

    def zone_of(self, login: str) -> ZoneInfo:
        return ZoneInfo(self.people.get(login, _ANYONE).timezone or self.timezone)

    def quiet_hours(self, login: str) -> QuietHours | None:
        """Where nobody has named a time zone, it is not known when the night is."""
        person = self.people.get(login, _ANYONE)
        has_zone = person.timezone or "timezone" in self.model_fields_set
        hours = parse_hours(person.quiet or (NIGHT if has_zone else NEVER))
        return QuietHours(*hours, self.zone_of(login)) if hours else None

    def rank(self, labels: Iterable[str]) -> int:
        """Lower comes first. An item with no priority label has 0."""
        present, high = _spellings(labels), self.priority.high
        ranks = (*enumerate(high, -len(high)), *enumerate(self.priority.low, 1))
        return next((rank for rank, name in ranks if present & _spellings([name])), 0)

    def route_for(self, labels: Iterable[str]) -> Route | None:
        present = _spellings(labels)
        for route in self.routes:
            if not route.labels or present & _spellings(route.labels):
                return route
        return None

    def ignores(self, labels: Iterable[str]) -> bool:
        return bool(_spellings(labels) & _spellings(self.ignore.labels))

    @field_validator("actors", "people", mode="before")
    @classmethod
    def _no_twins(cls, named: Any) -> Any:
        seen: dict[str, object] = {}
        for name in named if isinstance(named, dict) else ():
            if seen.setdefault(normalised(str(name)), name) != name:
                fix = "Merge the two; letter case does not tell names apart."
                raise BadValue(f"{as_code(name)} is listed twice.", fix, at=(name,))
        return named

    @model_validator(mode="after")
    def _absences_end(self) -> Self:
        for login in self.people:
            try:
                self.back_at(login)
            except BadValue as bad:
                raise BadValue(bad.message, bad.fix, ("people", login, "away_until")) from None
        return self

    @model_validator(mode="after")
    def _owners_fit_a_label(self) -> Self:
        room = MAX_LABEL - len(f"{self.labels.next}:")
        for name, at in self._owners():
            if len(name) > room:
                message = f"{as_code(name)} does not fit a label of {MAX_LABEL} characters."
                raise BadValue(message, f"Shorten it to {room}.", at)
        return self

    def _owners(self) -> Iterator[tuple[str, tuple[str | int, ...]]]:
        for name, agent in self.actors.items():
            yield name, ("actors", name)
            yield from ((lane, ("actors", name, "lanes")) for lane in agent.lanes)
        for index, route in enumerate(self.routes):
            yield route.next, ("routes", index, "next")
        yield from ((name, ("review", "reviewers")) for name in self.review.reviewers)
        yield self.signals.next or "", ("signals", "next")


def _spellings(labels: Iterable[str]) -> set[str]:
    return {re.sub(r" ?: ?", ":", normalised(label)) for label in labels}


class PolicyProblem(Model):
    """One fault in a policy file. `message` and `fix` are safe Markdown."""

    path: str
    line: int
    """0 for a fault of the file as a whole."""
    message: str
    fix: str

    def __str__(self) -> str:
        line = f":{self.line}" if self.line else ""
        return f"{one_line(self.path)}{line}: {self.message} Fix: {self.fix}"
