"""Revisions of a pull request, and the verdicts bound to them."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Literal

from pydantic import Field

from contracts.core.base import Model
from contracts.core.refs import Sha
from contracts.policy.model import PolicyProblem
from contracts.workflow.actors import Permission
from contracts.workflow.facts import Fact
from contracts.workflow.part import Part

Status = Literal["draft", "waiting", "rejected", "approved"]

ApproverKind = Literal["person", "attested", "agent", "author", "shared", "nobody"]
"""Who gave a verdict, under today's policy. An approval counts in the first three only."""

Doubt = Literal["unproven", "force-push", "base-change", "rebuilt"]

Duty = Literal["finish", "fix", "answer", "permit", "review", "merge", "wait", "resume"]


class Verdict(Model):
    """An actor's latest approval or rejection. `id` is the review or comment that holds it."""

    id: str
    at: datetime
    by: str
    account: str
    via: Literal["review", "command", "answer"]
    approves: bool
    sha: Sha | None = None
    base: str
    url: str | None = None
    void: Doubt | None = None
    """Why this approval can never count."""
    voice: ApproverKind = "nobody"
    operator: bool = False
    carried: tuple[Sha, ...] = ()
    """Heads that it was bound to before `sha`. The first is the one that the reviewer read."""
    compared: str | None = None
    """The revision that was found to be another change, so that it is not compared again."""


class Changes(Model):
    """What the gate needs to know of a revision's files."""

    protected: str | None = None
    """The first path that needs an operator."""
    too_many: bool = False
    problems: tuple[PolicyProblem, ...] = ()
    """What is wrong with the policy file, as the revision leaves it."""


class ForcePush(Model):
    at: datetime
    to: Sha | None = None


class Turn(Model):
    """The turn as it last passed by itself. People may have passed it on since."""

    to: Duty
    owner: str
    head: Sha
    row: str | None = None
    """The row of the table that gave it. The first revision of the rules had no table."""
    cause: str = ""
    """The id of what the owner is to answer, so that a second one passes the turn again."""
    since: datetime | None = None
    """When a wait for checks began."""

    def predates_table(self, head: Sha) -> bool:
        """Such a turn lasts as long as its head, so that an upgrade moves nothing."""
        return self.row is None and self.head == head


class Remark(Model):
    """A reviewer's words with no verdict. The author owes an answer while it is `open`."""

    id: str
    at: datetime
    by: str
    head: Sha
    open: bool = True


class Ejection(Model):
    """The merge queue threw this head out."""

    id: str
    head: Sha
    reason: str


class Holders(Model):
    """Who has worked on the tasks that a pull request is linked to."""

    maker: str | None = None
    """The one among them whose work it is, if it comes from that actor's account."""
    all: tuple[str, ...] = ()


class Bypass(Model):
    at: datetime
    by: str | None = None
    how: Literal["unchecked", "by-agent"]


class Review(Part):
    status: Status = "waiting"
    head: Sha
    base: str
    seen_at: datetime
    """When the App first saw this head, after the last force-push that it knows of."""
    earlier: tuple[Sha, ...] = ()
    """Former heads, oldest first."""
    forced: ForcePush | None = None
    verdicts: tuple[Verdict, ...] = ()
    pushers: tuple[str, ...] = ()
    """The accounts that pushed changes, other than the one that opened it. They are authors too."""
    pushers_of: str | None = None
    """The revision that `pushers` was read for."""
    stranded: bool = False
    """Too few people are left whose approval counts."""
    changes: Changes | None = None
    """None until the files of this head and base have been read."""
    guarded: tuple[str, ...] = ()
    """The protected paths that `changes` was read for."""
    no_policy: bool = False
    """The policy file has never been valid, so who may approve is unknown."""
    maker: str | None = None
    """The actor whose work it is, where several share the account that opened it."""
    holder: str | None = None
    """The maker according to its task, which `/own` outranks until the task changes hands."""
    holders: tuple[str, ...] = ()
    """On a shared account, every actor that has been its maker or has held its task."""
    remark: Remark | None = None
    asked: dict[str, datetime] = Field(default_factory=dict)
    """When each reviewer was last asked, if that was on a draft or after somebody's review."""
    invited: dict[str, Sha] = Field(default_factory=dict)
    """The head of an outsider's pull request that a writer has asked each agent to review."""
    conflict: bool = False
    """As GitHub last knew it."""
    ejection: Ejection | None = None
    failing: tuple[str, ...] = ()
    """Checks that failed, and that the branch does not require."""
    turn: Turn | None = None
    interrupted: Turn | None = None
    """The turn that a wait or a remark put on hold. Its owner need not be told of it again."""
    bypass: Bypass | None = None

    @property
    def reviewer(self) -> str | None:
        """Who was given the turn to review it, if that is what it waits for."""
        return self.turn.owner if self.turn and self.turn.to == "review" else None


@dataclass(frozen=True, slots=True)
class Check:
    """What the check should show. Anything but `success` must block, so it is never neutral."""

    pulls: tuple[int, ...]
    conclusion: Literal["success", "failure"] | None
    title: str
    summary: str
    url: str

    @property
    def passes(self) -> bool:
        return self.conclusion == "success"

    @property
    def external_id(self) -> str:
        """Such as `1:12,15:9f86d081`: the format, the pull requests, and a fingerprint."""
        text = f"{self.conclusion}\n{self.title}\n{self.summary}"
        return f"1:{','.join(map(str, self.pulls))}:{sha256(text.encode()).hexdigest()[:16]}"

    @staticmethod
    def was_for(external_id: str, number: int) -> bool:
        return str(number) in external_id.removeprefix("1:").partition(":")[0].split(",")


# Every snapshot of a pull request answers these.
CHECK_PASSED = Fact[bool]("check-passed", bool)
"""Whether the App's check on the head shows success."""
REMARKED = Fact[tuple[str, ...]]("remarked", tuple[str, ...])
"""Accounts that lately left a review with no verdict, which ends GitHub's request for one."""

NO_POLICY = Fact[bool]("no-policy", bool)
"""Whether the policy file has never been valid. Backtests and older ledgers leave it out."""

# Fetched when asked for.
IN_PLACE = Fact[datetime | None]("in-place", datetime | None)
"""The earliest time, after the given one, at which GitHub shows the head in place."""
CHANGES = Fact[Changes]("changes", Changes)
"""What the given head changes."""
PUSHERS = Fact[tuple[str, ...]]("pushers", tuple[str, ...])
"""Who pushed changes up to the given revision, other than the account that opened it."""
WRITERS = Fact[dict[str, Permission]]("writers", dict[str, Permission])
"""The people with write access. Empty if they are hidden, or too many to list."""
HOLDERS = Fact[Holders]("holders", Holders)
"""Of the tasks that the pull request is linked to, or was handed off from."""
