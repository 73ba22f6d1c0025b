"""A repository's policy. The JSON Schema and the reference are made from these descriptions."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, field_validator, model_validator

from contracts.core.base import Model
from contracts.core.refs import is_team_name
from contracts.core.text import as_code, one_line
from contracts.policy import values
from contracts.policy.values import MAX_LABEL, AnyCase, BadValue, normalised
from contracts.times.quiet_hours import NEVER, NIGHT, QuietHours, parse_hours

POLICY_PATH = ".github/wakeline.yml"


class Section(Model):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, data: Any) -> Any:
        """A setting with no value keeps its default. A misspelt one stays, to be refused."""
        if not isinstance(data, dict):
            return data
        known = cls.model_fields
        return {key: value for key, value in data.items() if value is not None or key not in known}


class Agent(Section):
    """An agent, and the accounts that it acts through."""

    accounts: values.Logins = Field(
        description="Its GitHub logins. On one that it shares, its commands need `as=`."
    )
    role: Annotated[Literal["delegate", "coordinator"], AnyCase] = Field(
        default="delegate", description="A coordinator cannot claim heavy tasks."
    )
    lanes: values.Names = Field(default=(), description="The queues that it claims work from.")
    max_claims: int = Field(
        default=1, ge=0, le=1000, description="How many tasks it may hold, across repositories."
    )

    @field_validator("accounts")
    @classmethod
    def _has_an_account(cls, accounts: tuple[str, ...]) -> tuple[str, ...]:
        if not accounts:
            raise BadValue("An agent needs an account.", "List the login that it comments as.")
        return accounts


class Person(Section):
    """What is known of a person."""

    away_until: str | None = Field(
        default=None,
        description="The day they are back, as `2027-01-15`. Until then their turns pass on.",
    )
    timezone: values.Zone | None = Field(
        default=None, description="Their IANA time zone, if it is not the policy's."
    )
    quiet: values.Hours | None = Field(
        default=None,
        description=f"When they get no message, or `never`. With a time zone, `{NIGHT}`.",
    )


_ANYONE = Person.model_construct()


class Route(Section):
    """Who owns an item that names nobody."""

    labels: values.Labels = Field(
        default=(), description="Any one of these matches. With none, every item does."
    )
    next: values.Owner = Field(description="A login, a team, an actor, a lane or `operator`.")
    wake: values.Wake | None = Field(default=None, description="When they must act, such as `3d`.")


class Review(Section):
    """What the verdict check asks for."""

    reviewers: values.Owners = Field(
        default=(), description="Who gets the turn when no review was requested."
    )
    approvals: int = Field(default=1, ge=0, le=20, description="How many approvals a head needs.")
    humans: int = Field(default=1, ge=0, le=20, description="How many must come from people.")
    self: Annotated[Literal["never", "attested"], AnyCase] = Field(
        default="never",
        description="With `attested`, someone who works alone can approve their own change.",
    )
    carry: Annotated[Literal["never", "same-change"], AnyCase] = Field(
        default="never",
        description="With `same-change`, approvals pass to a new head that makes the same change.",
    )

    @model_validator(mode="after")
    def _humans_are_among_approvals(self) -> Self:
        if self.humans > self.approvals:
            raise BadValue(
                f"`humans` is {self.humans}, but `approvals`, which includes them, "
                f"is {self.approvals}.",
                f"Set `approvals: {self.humans}` or `humans: {self.approvals}`.",
            )
        return self


class Merge(Section):
    """Who merges."""

    by: values.Owners = Field(
        default=(), description="Agents that may merge. A merge by any other agent is reported."
    )


class Ignore(Section):
    """Items that are left alone."""

    labels: values.Labels = Field(default=(), description="Items with any of these labels.")


class Priority(Section):
    """Labels that order ready work."""

    high: values.Labels = Field(
        default=("priority:high",),
        description="Labels that put an item first, the most urgent first.",
    )
    low: values.Labels = Field(
        default=("priority:low",),
        description="Labels that put an item last, the least urgent last.",
    )


class Paths(Section):
    """Folders or files whose changes need an operator's approval."""

    decisions: values.PathList = Field(
        default=(), description="A file merged here opens a decision issue."
    )
    memory: values.PathList = Field(default=(), description="Text merged here is served to agents.")


class Board(Section):
    """An organisation's project."""

    org: values.Login = Field(description="The organisation that owns the project.")
    number: int = Field(ge=1, lt=2**31, description="The number in the project's address.")

    @model_validator(mode="before")
    @classmethod
    def _not_a_users(cls, data: Any) -> Any:
        if isinstance(data, dict) and "user" in data:
            raise BadValue(
                "GitHub Apps cannot reach projects that a user owns.",
                "Use an organisation's project with `org`, or remove `board`.",
                at=("user",),
            )
        return data


class Prefixes(Section):
    """The names of the label families."""

    type: values.Prefix = Field(default="type", description="As in `type:task`.")
    state: values.Prefix = Field(default="state", description="As in `state:ready`.")
    next: values.Prefix = Field(default="next", description="As in `next:operator`.")
    wake: values.Prefix = Field(default="wake", description="As in `wake:3d`.")
    stalled: values.Label = Field(default="stalled", description="The label on stalled items.")

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = [name for _, name in self]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise BadValue(
                f"{as_code(twice)} names two label families.", "Give each its own prefix."
            )
        return self


class Commands(Section):
    """How commands are typed."""

    prefix: values.CommandPrefix = Field(
        default="", description="With `wl`, type `/wl park 2d`; `/park` is left to other bots."
    )


class Signals(Section):
    """Issues that monitors and failed runs open."""

    failed_runs: values.SwitchOrNames = Field(
        default=False, description="Whether a failed run is a signal: `true`, or workflow names."
    )
    next: values.Owner | None = Field(default=None, description="Who owns a new signal.")
    wake: values.Wake = Field(default="now", description="When they must act.")
    urgent: values.SwitchOrNames = Field(
        default=False,
        description="Which signals are told at once, even at night: `true`, or source names.",
    )

    def is_urgent(self, source: str) -> bool:
        if isinstance(self.urgent, bool):
            return self.urgent
        return normalised(source) in map(normalised, self.urgent)


def _lasting(default: str, description: str) -> Any:
    return Field(default=default, validate_default=True, description=description)


class Durations(Section):
    """Lengths of time, written as `15m`, `4h`, `3d` or `2w`, up to `365d`."""

    grace: values.Delay = _lasting("15m", "How long a gap, such as no owner, may go unreported.")
    grace_unenrolled: values.Delay = _lasting("1d", "The same, on an item that is not enrolled.")
    respond: values.Duration = _lasting(
        "1d", "How long a person has to act once woken. Weekends do not count."
    )
    respond_agent: values.Duration = _lasting("1h", "How long an agent has to act once woken.")
    respond_outsider: values.Duration = _lasting("14d", "How long an outside contributor has.")
    event_wake: values.Duration = _lasting(
        "7d", "When a wait for an event, or a draft, wakes anyway."
    )
    own: values.Duration = _lasting("1d", "When `/own` or `/research` wakes the owner.")
    backlog: values.Duration = _lasting("30d", "When a routed item in the backlog wakes.")
    lease: values.Duration = _lasting("2h", "How long a claim lasts unless it is renewed.")
    idle_lane: values.Duration = _lasting("1d", "How long a lane may leave ready work unclaimed.")
    unverified_close: values.Delay = _lasting(
        "3d",
        "How long the report lists a close without evidence, a bypassed gate or a tampered card, "
        "from when it was found.",
    )
    announce: values.Delay = _lasting("1h", "The least time between announcements of new stalls.")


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
