"""Finding what closed in an outage that outlasted the days through which a full sweep looks back.

The App keeps no heartbeat, so its newest mark on an item tells when it last ran.
"""

from collections.abc import Iterable
from datetime import datetime

from bot.github.nodes import AppIdentity, Node, instant, nodes, timeline_of
from bot.github.timeline import actor_node, time_of
from contracts.policy.model import Policy
from contracts.workflow.labels import read_label

MOST_UNMARKED = 500
"""Of the items to go through in search of a mark."""


class CatchUp:
    """Takes closed items by the page, the most recently changed first."""

    def __init__(self, app: AppIdentity, policy: Policy, recent_from: datetime) -> None:
        self._app, self._policy, self._recent_from = app, policy, recent_from
        self._last_mark: datetime | None = None
        self._older: list[Node] = []

    def note_marks(self, items: Iterable[Node]) -> None:
        """Recent ones prove nothing: a catch-up that was cut short leaves them too."""
        events = (event for item in items for event in nodes(timeline_of(item)))
        times = (time_of(event) for event in events if self._app.is_app(actor_node(event)))
        marks = [at for at in (self._last_mark, *times) if at and at < self._recent_from]
        self._last_mark = max(marks, default=None)

    def take(self, page: list[Node]) -> list[Node]:
        """Returns the recent items, and keeps those of the others that the App would write on."""
        self.note_marks(page)
        self._older += [it for it in page if not self._is_recent(it) and self._concerns_us(it)]
        return [item for item in page if self._is_recent(item)]

    def goes_past(self, page: list[Node]) -> bool:
        kinds = (
            [it for it in page if it["__typename"] == kind] for kind in ("Issue", "PullRequest")
        )
        return any(self._goes_past(items) for items in kinds if items)

    def missed(self) -> list[Node]:
        """With no mark, the repository may be new to the App, and its past is left in peace."""
        if self._last_mark is None:
            return [item for item in self._older if _merged_after_rejection(item)]
        return [item for item in self._older if self._is_after_the_mark(item)]

    def _goes_past(self, items: list[Node]) -> bool:
        if self._is_recent(items[-1]):
            return True
        if self._last_mark is None and len(self._older) >= MOST_UNMARKED:
            return False
        return self._is_after_the_mark(items[-1]) and any(map(self._concerns_us, items))

    def _is_recent(self, item: Node) -> bool:
        return instant(item["updatedAt"]) >= self._recent_from

    def _is_after_the_mark(self, item: Node) -> bool:
        return self._last_mark is None or instant(item["updatedAt"]) > self._last_mark

    def _concerns_us(self, item: Node) -> bool:
        policy, labels = self._policy, [label["name"] for label in nodes(item["labels"])]
        if item["__typename"] == "PullRequest" and policy.enrol == "active":
            return True
        is_labelled = any(read_label(name, policy.labels) for name in labels)
        return is_labelled or policy.route_for(labels) is not None


def _merged_after_rejection(item: Node) -> bool:
    events = nodes(timeline_of(item))
    states = (event.get("state") for event in reversed(events))
    last = next((state for state in states if state in ("APPROVED", "CHANGES_REQUESTED")), None)
    return last == "CHANGES_REQUESTED" and any(it["__typename"] == "MergedEvent" for it in events)
