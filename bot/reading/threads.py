"""What was read of long timelines, so that one more comment does not mean reading them again."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile

from cachetools import TTLCache

from contracts.core.refs import ItemRef
from contracts.ledger.card import Seen
from contracts.policy.model import Policy
from contracts.snapshot import Snapshot, Timeline
from contracts.workflow.events import Commented
from handlers.fold.inputs import covers_the_unseen

MOST_CHARACTERS = 30_000_000
EVENT_CHARACTERS = 1000
"""What an event weighs besides its text."""
KEPT = timedelta(days=7)
FEW = 10
"""Events that even a page of a sweep shows."""
CLOSE = timedelta(seconds=10)
"""How long a webhook may take to announce an event."""
_INSTANT = timedelta(microseconds=1)


class Threads:
    """It keeps events and no conclusions, so a decision is the one that a full read would give."""

    def __init__(self) -> None:
        self._read: TTLCache[ItemRef, Timeline] = TTLCache(
            MOST_CHARACTERS, KEPT.total_seconds(), getsizeof=_size
        )

    def complete(self, snapshot: Snapshot, policy: Policy) -> Snapshot:
        """The snapshot, with the earlier events that join up with those in view."""
        ref, view = snapshot.subject.ref, snapshot.timeline
        if snapshot.stored.lost:
            self.forget(ref)
            return snapshot
        if view.starts_at and (earlier := self._read.get(ref)):
            timeline = _joined(earlier, view, snapshot.id)
            if card := snapshot.stored.card:
                timeline = _reacted(card.seen, timeline, view)
            snapshot = replace(snapshot, timeline=timeline)
        if snapshot.installed_at and covers_the_unseen(snapshot, policy) and not view.lagging:
            self._keep(snapshot)
        return snapshot

    def missed(self, ref: ItemRef, announced_at: datetime) -> None:
        """An announced event is not listed yet. The next read must go back to where it belongs."""
        if timeline := self._read.get(ref):
            sure = takewhile(lambda event: event.at < announced_at - CLOSE, timeline.events)
            self._read[ref] = replace(timeline, events=tuple(sure))

    def forget(self, ref: ItemRef) -> None:
        self._read.pop(ref, None)

    def _keep(self, snapshot: Snapshot) -> None:
        card = snapshot.stored.card
        timeline = _since(card.seen, snapshot.timeline) if card else snapshot.timeline
        self.forget(snapshot.subject.ref)
        if len(timeline.events) > FEW and _size(timeline) <= MOST_CHARACTERS:
            self._read[snapshot.subject.ref] = timeline


def _joined(earlier: Timeline, view: Timeline, item_id: str) -> Timeline:
    """With a gap between the two, there is only the view."""
    in_view = {event.id for event in view.events} - {item_id}
    shared = (place for place, event in enumerate(earlier.events) if event.id in in_view)
    if (joint := next(shared, None)) is None:
        return view
    before = [event for event in earlier.events[:joint] if event.id != item_id]
    ids = frozenset(event.id for event in before)
    seed = [event for event in view.events if event.id == item_id]
    return replace(
        view,
        events=(*seed, *before, *view.events[len(seed) :]),
        starts_at=earlier.starts_at and min(earlier.starts_at, view.starts_at or earlier.starts_at),
        said=earlier.said | view.said,
        awaiting_reaction=view.awaiting_reaction | (earlier.awaiting_reaction & ids),
        ids=view.ids | ids,
    )


def _reacted(seen: Seen, timeline: Timeline, view: Timeline) -> Timeline:
    """Out of view, a comment that the card has seen may have had its reaction since."""
    unseen = frozenset(event.id for event in timeline.events if not seen.covers(event))
    awaiting = view.awaiting_reaction | (timeline.awaiting_reaction & unseen)
    return replace(timeline, awaiting_reaction=awaiting)


def _since(seen: Seen, timeline: Timeline) -> Timeline:
    """Without what the card has left behind."""
    events = tuple(event for event in timeline.events if not seen.predates(event.at))
    trimmed = seen.horizon is not None and len(events) < len(timeline.events)
    return replace(
        timeline,
        events=events,
        starts_at=seen.horizon - _INSTANT if seen.horizon and trimmed else timeline.starts_at,
    )


def _size(timeline: Timeline) -> int:
    texts = (len(event.body) for event in timeline.events if isinstance(event, Commented))
    return EVENT_CHARACTERS * len(timeline.events) + sum(texts)
