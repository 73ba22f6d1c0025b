"""A policy's sections. The JSON Schema and the reference are made from these descriptions."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from contracts.core.base import Model
from contracts.core.text import as_code
from contracts.policy import values
from contracts.policy.values import AnyCase, BadValue, normalised
from contracts.times.quiet_hours import NIGHT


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
