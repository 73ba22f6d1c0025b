"""What the index does not hold about an item, since no rule needs it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.engine.state.merging import Merging
from bot.github import Priority
from contracts.core.refs import Sha
from contracts.report.findings import Finding, Summary
from contracts.snapshot import Snapshot
from contracts.workflow.facts import CI

RECENT, OLD = timedelta(minutes=10), timedelta(days=1)
SLOWER = 20
"""Between the two, a check is looked at again after this fraction of its age."""

Awaited = tuple[Sha | None, bool]
"""The head whose checks run, and whether the item is parked on them."""


@dataclass(slots=True)
class Tracked:
    writable: bool = False
    has_stalled_label: bool = False
    found: tuple[Finding, ...] = ()
    found_is_current: bool = False
    """Whether `found` is of the summary that is now indexed."""
    reconciled_at: float = 0.0
    wakes: Priority = Priority.WAKE
    checks: Priority = Priority.WAKE
    """As in `Cause`."""
    poll_at: datetime | None = None
    """Checks finish and merge queues move without touching the item, so sweeps must look."""
    waits_since: datetime | None = None
    waits_for: Awaited | None = None
    """Only a change in this starts a new wait. A comment, such as our own reminder, does not."""
    merging: Merging = field(default_factory=Merging)

    def follow_checks(self, snapshot: Snapshot, summary: Summary, now: datetime) -> None:
        ci, wake = snapshot.facts.get(CI.question()), summary.record.wake
        parked = bool(wake and wake.kind == "ci")
        running = ci is not None and (ci.state == "running" or parked)
        is_waiting = snapshot.open and (snapshot.queued or (self.writable and running))
        awaited = (snapshot.head, parked) if is_waiting else None
        if self.waits_since is None:
            self.waits_since = snapshot.updated_at
        elif awaited != self.waits_for:
            self.waits_since = now
        self.waits_for = awaited
        if not is_waiting:
            self.poll_at = None
        else:
            self.poll_at = now if snapshot.queued else next_poll(self.waits_since, now)


def next_poll(since: datetime, now: datetime) -> datetime | None:
    """None leaves it to full sweeps, as any idle item is."""
    age = now - since
    return None if age > OLD else now + max(age - RECENT, timedelta(0)) / SLOWER
