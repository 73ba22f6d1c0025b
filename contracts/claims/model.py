"""Claims on a task, and the handoffs that end them."""

from datetime import datetime
from typing import Literal, NamedTuple

from contracts.core.base import Model
from contracts.core.refs import ItemRef
from contracts.workflow.brief import Weight
from contracts.workflow.evidence import Evidence
from contracts.workflow.facts import Fact, OtherItem
from contracts.workflow.part import Part
from contracts.workflow.reasons import Reason, Words, because

MOST_EXPIRIES = 3
"""After this many leases have run out, the task goes to the operators."""

Result = Literal["done", "failed", "blocked", "released", "expired", "closed", "moved"]
"""The holder writes the first four. The App writes the others."""


class Claim(Model):
    """`number` counts an item's claims from 1. `lane` is the owner that it was claimed from."""

    number: int
    actor: str
    lane: str
    since: datetime
    renewed_at: datetime
    until: datetime | None = None
    """None while the lease is suspended."""
    session: str = ""
    replaced: tuple[str, ...] = ()
    """Sessions that a later one took over from."""


class Handoff(Model):
    """How `claim` ended. `summary` is as typed."""

    claim: Claim
    at: datetime
    outcome: Result
    summary: str = ""
    evidence: tuple[Evidence, ...] = ()


class Flaw(Model):
    """What keeps a brief from being claimed."""

    since: datetime
    what: Words


class Edit(Model):
    """`account` is None for one that has been deleted."""

    part: Literal["title", "body"]
    at: datetime
    account: str | None = None


class Blocking(Model):
    """An issue's "blocked by" and sub-issues, less the names that its readers may not know."""

    items: tuple[OtherItem, ...] = ()
    private: int = 0
    """How many more are open, in private repositories."""
    hidden: bool = False
    """There is one that GitHub does not show, open or not."""
    sub_issues: tuple[ItemRef, ...] = ()
    """Those of `items` that are its sub-issues, and open."""


class Work(Part):
    claim: Claim | None = None
    handoff: Handoff | None = None
    """The latest. The ledger has the earlier ones."""
    former_holders: tuple[str, ...] = ()
    """The actors of the claims before the latest."""
    weight: Weight | None = None
    flaw: Flaw | None = None
    accepted_at: datetime | None = None
    """When it was first made ready, or a writer last accepted its author's edits."""
    accepted_edits: tuple[Edit, ...] = ()
    """Those in the second of `accepted_at` that are known to have come before it."""
    edited: Flaw | None = None
    """Its author, who has no write access, has changed it since."""
    held_for: tuple[Edit, ...] = ()
    """The last edits that were in view when it was held back."""
    parked: bool = False
    """Someone put it off on purpose, so it cannot be claimed before its wake fires."""
    lapses: int = 0
    pulls: tuple[ItemRef, ...] = ()
    """Pull requests that were handed off, and have yet to merge."""
    carriers: tuple[ItemRef, ...] = ()
    """Those of `pulls` that only carry the work onward, from a side branch that it merged into."""
    blockers: tuple[ItemRef, ...] = ()
    """What is open of the "blocked by" of a task that could otherwise be claimed."""
    private_blockers: int = 0
    hidden_since: datetime | None = None
    """When the App found a blocker that it cannot see."""
    sub_issues: tuple[ItemRef, ...] = ()
    """The open ones."""
    reworked: str | None = None
    """The id of the last rejection that led to rework."""

    @property
    def follows(self) -> tuple[ItemRef, ...]:
        return (*self.pulls, *self.blockers, *self.sub_issues)

    @property
    def blocked(self) -> bool:
        return bool(self.blockers or self.private_blockers or self.hidden_since)

    def blockage(self, repo: str) -> Reason:
        names = " ".join(ref.seen_from(repo) for ref in self.blockers)
        private = self.private_blockers + bool(self.hidden_since)
        return because("blocked", items=names, private=private)

    @property
    def latest(self) -> Claim | None:
        """The claim that is held, or else the last that was."""
        return self.claim or (self.handoff.claim if self.handoff else None)


class Claimant(NamedTuple):
    actor: str
    at: datetime

    def __str__(self) -> str:
        return f"{self.actor} {self.at.isoformat()}"

    @classmethod
    def parse(cls, spelt: str) -> "Claimant":
        """Reads what `str` wrote."""
        actor, at = spelt.split()
        return cls(actor, datetime.fromisoformat(at))


class Rejection(Model):
    id: str
    at: datetime
    by: str


class PushesTo(NamedTuple):
    """Those to a pull request: all, or those up to a time."""

    pull: ItemRef
    until: datetime | None = None

    def __str__(self) -> str:
        return f"{self.pull} {self.until.isoformat()}" if self.until else str(self.pull)

    @classmethod
    def parse(cls, spelt: str) -> "PushesTo":
        """Reads what `str` wrote."""
        pull, _, until = spelt.partition(" ")
        return cls(ItemRef.parse(pull), datetime.fromisoformat(until) if until else None)


EDITS = Fact[tuple[Edit, ...]]("edits", tuple[Edit, ...])
"""The latest to an issue's title and to its body, oldest first. Only an issue's snapshot has it."""
HELD_FOR = Fact[tuple[Edit, ...]]("held-for", tuple[Edit, ...])
"""The stored card's `held_for`: edits that the App saw before any event that is new to it."""
SUB_ISSUES = Fact[tuple[OtherItem, ...]]("sub-issues", tuple[OtherItem, ...])
"""It may name private repositories, so rules ask `BLOCKING`, which a ledger can keep."""
IS_PARENT = Fact[bool]("parent", bool)
"""Only the snapshot of an issue with sub-issues has these two."""
BLOCKING = Fact[Blocking]("blocking", Blocking)
HELD = Fact[int]("held", int)
"""About a `Claimant`: how many other tasks it holds, in all repositories."""
LAST_BUSY = Fact[datetime | None]("last-busy", datetime | None)
"""When the given lane or actor last had a live claim."""
REJECTION = Fact[Rejection | None]("rejection", Rejection | None)
"""The newest that stands against the given pull request's head."""
LAST_PUSHES = Fact[dict[str, datetime]]("last-pushes", dict[str, datetime])
"""About `PushesTo`: when each account last pushed, by GitHub's own clock."""
