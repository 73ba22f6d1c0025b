"""What `wakeline backtest` finds, as `--json` prints it."""

from datetime import datetime
from typing import Literal

from contracts.core.base import Model
from contracts.core.refs import Sha
from contracts.report.findings import StallCode

Approval = Literal["approved", "unconfirmed", "stale", "rejected", "too-few", "none", "unknown"]
"""`unconfirmed` names the merged head, but no push record shows that it did so at the time."""


class About(Model):
    item: str
    title: str
    url: str


class Stall(About):
    """With no `next_action_at` it is still stalled, and `sooner_seconds` runs until now."""

    code: StallCode
    owner: str
    reported_at: datetime
    next_action_at: datetime | None
    sooner_seconds: int


class Merge(About):
    merged_at: datetime
    head: Sha
    approval: Approval
    approved_by: str | None = None
    approved_sha: Sha | None = None
    """For a stale approval, if it is known and is not the head."""


class Notices(Model):
    """Comments that would have mentioned someone, and the cards, which mention nobody."""

    turns: int
    by_owner: dict[str, int]
    announcements: int
    by_person: dict[str, int]
    """How often each would have been mentioned, in both kinds of comment."""
    cards: int


class Backtest(Model):
    version: int = 1
    repo: str
    since: datetime
    until: datetime
    stopped_early: str | None
    issues: int
    pulls: int
    stalls: list[Stall]
    """The longest wait first."""
    unlabelled: int
    """New items that the team had taken up, and that are `no-owner` for want of a label."""
    inherited: int
    """Older items that name no owner. The report folds them away and announces none."""
    merges: list[Merge]
    notices: Notices
    limits: list[str]
    """What history cannot show, in plain sentences."""
