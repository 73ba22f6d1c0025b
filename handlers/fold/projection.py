"""What GitHub should show for a record, and the least that must be written to get there."""

from collections.abc import Sequence
from dataclasses import dataclass

from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Finding
from contracts.snapshot import Snapshot
from contracts.workflow.labels import STALLED, Family, Kind, Label, read_label
from contracts.workflow.wakes import label_value


@dataclass(frozen=True)
class Desired:
    labels: frozenset[Label] | None
    """None when the App has stopped contesting the labels with another bot."""
    open: bool


@dataclass(frozen=True)
class Difference:
    add: tuple[Label, ...] = ()
    remove: tuple[str, ...] = ()
    close: bool = False
    reopen: bool = False

    def __bool__(self) -> bool:
        return bool(self.add or self.remove or self.close or self.reopen)


def project(record: Record, found: Sequence[Finding]) -> Desired:
    if record.contest and record.contest.conceded:
        return Desired(None, not record.terminal)
    labels = {Label(Family.TYPE, record.kind), Label(Family.STATE, record.state)}
    if record.owner:
        labels.add(Label(Family.NEXT, record.owner))
    if record.wake:
        labels.add(Label(Family.WAKE, label_value(record.wake)))
    if found and not record.terminal:
        labels.add(STALLED)
    return Desired(frozenset(labels), not record.terminal)


def difference(desired: Desired, record: Record, snapshot: Snapshot, policy: Policy) -> Difference:
    close, reopen = snapshot.open and not desired.open, desired.open and not snapshot.open
    if desired.labels is None:
        return Difference(close=close, reopen=reopen)
    ours = {name: label for name in snapshot.labels if (label := read_label(name, policy.labels))}
    # An untyped item is a task, and a native type needs no label to repeat it.
    implied = Label(Family.TYPE, record.native_kind or Kind.TASK)
    lacking = sorted(desired.labels - {implied, *ours.values()})
    return Difference(
        add=tuple(it for it in lacking if it.name(policy.labels) not in snapshot.taken_labels),
        remove=tuple(name for name, label in ours.items() if label not in desired.labels),
        close=close,
        reopen=reopen,
    )
