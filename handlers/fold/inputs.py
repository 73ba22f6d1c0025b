"""From a snapshot to the events that the fold has yet to take, in order."""

from datetime import datetime

from contracts.board.model import state_of
from contracts.ledger.card import Card, Seen
from contracts.policy.model import Policy
from contracts.snapshot import Snapshot
from contracts.workflow.events import (
    Closed,
    CommentDeleted,
    Event,
    Incidental,
    LabelChanged,
    Opened,
    Rebuilt,
    StatusMoved,
)
from contracts.workflow.labels import TERMINAL, Family, Label, read_label
from handlers.fold.corrections import corrections


def unseen(snapshot: Snapshot, policy: Policy) -> list[Event]:
    """The timeline's order decides between events of the same second."""
    events = sorted(snapshot.timeline.events, key=lambda event: event.at)
    if card := snapshot.stored.card:
        events = sorted([*events, *corrections(events, card)], key=lambda event: event.at)
        return [e for e in events if not (card.seen.covers(e) or _was_passed_over(e, card))]
    opened = Opened(
        kind="opened", id="opened", at=snapshot.subject.created_at, account=snapshot.subject.author
    )
    if lost := snapshot.stored.lost:
        return [opened, *_around_loss(events, lost, snapshot, policy)]
    return [opened, *_first_sight(events, snapshot, policy)]


def _was_passed_over(event: Event, card: Card) -> bool:
    """Older rules decided without it, and taking it now would undo what came after it."""
    return isinstance(event, Incidental) and any(
        entry.rules == 1 and event.at <= entry.recorded_at for entry in card.ledger
    )


def covers_the_unseen(snapshot: Snapshot, policy: Policy) -> bool:
    """Whether the part of the timeline in view is enough to decide by."""
    timeline, stored = snapshot.timeline, snapshot.stored
    if timeline.starts_at is None or stored.unreadable:
        return True
    if stored.card:
        return _reaches(stored.card.seen, snapshot)
    if stored.lost or _own_labels(snapshot, policy):
        return False
    if snapshot.installed_at is None:
        return True
    # Nothing older than the App is a command, but an old review is still a verdict.
    return timeline.starts_at < snapshot.installed_at and not snapshot.subject.is_pull


def _reaches(seen: Seen, snapshot: Snapshot) -> bool:
    timeline = snapshot.timeline
    if timeline.starts_at and seen.predates(timeline.starts_at):
        return True
    return any(event.id in seen.ids for event in timeline.events)


def _first_sight(events: list[Event], snapshot: Snapshot, policy: Policy) -> list[Event]:
    """With no card, the item as it stands now outranks an old or incomplete history."""
    events = [event for event in events if not _is_bygone(event, snapshot)]
    put_on = {e.name for e in events if isinstance(e, LabelChanged) and e.kind == "labeled"}
    unexplained = [name for name in _own_labels(snapshot, policy) if name not in put_on]
    events = [*_as_events(unexplained, snapshot.subject.created_at), *events]
    if snapshot.closed_at is None:
        return events
    closings = [event for event in events if isinstance(event, Closed)]
    closing = (
        closings[-1] if closings else Closed(kind="closed", id="closed", at=snapshot.closed_at)
    )
    return [*(event for event in events if event is not closing), closing]


def _is_bygone(event: Event, snapshot: Snapshot) -> bool:
    if isinstance(event, StatusMoved) and not _after_installation(event, snapshot):
        return state_of(event.status) in TERMINAL  # Installing the App closes nothing.
    if not isinstance(event, LabelChanged) or _after_installation(event, snapshot):
        return False
    return event.kind == "unlabeled" or event.name not in snapshot.labels


def _around_loss(
    events: list[Event], lost: Rebuilt, snapshot: Snapshot, policy: Policy
) -> list[Event]:
    """Today's labels come last among the restored events: they hold what deleted comments did."""
    deletions = [
        n for n, e in enumerate(events) if isinstance(e, CommentDeleted) and e.id == lost.id
    ]
    cut = deletions[0] + 1 if deletions else sum(event.at <= lost.at for event in events)
    later = {event.name for event in events[cut:] if isinstance(event, LabelChanged)}
    standing = [name for name in _own_labels(snapshot, policy) if name not in later]
    if snapshot.open:  # Such a label is left over from before the item was reopened.
        standing = [name for name in standing if not _is_terminal(name, policy)]
    return [*events[:cut], *_as_events(standing, lost.at), lost, *events[cut:]]


def _is_terminal(name: str, policy: Policy) -> bool:
    return read_label(name, policy.labels) in {Label(Family.STATE, state) for state in TERMINAL}


def _own_labels(snapshot: Snapshot, policy: Policy) -> list[str]:
    labels = ((name, read_label(name, policy.labels)) for name in snapshot.labels)
    return [name for name, label in labels if label and label.family != Family.STALLED]


def _as_events(names: list[str], at: datetime) -> list[LabelChanged]:
    return [LabelChanged(kind="labeled", id=f"label:{name}", at=at, name=name) for name in names]


def _after_installation(event: Event, snapshot: Snapshot) -> bool:
    return snapshot.installed_at is not None and event.at >= snapshot.installed_at
