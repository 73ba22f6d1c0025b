"""An item as it stood at each moment: today's values wound back, then played forward."""

from collections import deque
from datetime import datetime, timedelta
from typing import Any

from contracts.history.past import Past, Push, Shift
from contracts.review.model import CHECK_PASSED, REMARKED
from contracts.snapshot import Snapshot, StoredCard, Timeline
from contracts.workflow import facts
from contracts.workflow.brief import Brief
from contracts.workflow.events import (
    BaseChanged,
    Closed,
    Event,
    LabelChanged,
    Merged,
    Reopened,
    Reviewed,
    is_activity,
)
from handlers.history.heads import Heads

Occurrence = Event | Shift | Push
_A_MOMENT = timedelta(microseconds=1)


class Rewound:
    """Starts as the item was opened."""

    def __init__(self, past: Past, heads: Heads | None, installed_at: datetime) -> None:
        self._past, self._installed_at = past, installed_at
        occurrences: list[Occurrence] = [
            *(heads.pushes if heads else ()),
            *past.shifts,
            *past.events,
        ]
        self.occurrences = sorted(occurrences, key=lambda occurrence: occurrence.at)
        everything = [*self.occurrences, *past.incidental]
        self._ahead = deque(sorted(everything, key=lambda occurrence: occurrence.at))
        self._labels, self._assignees = set(past.labels), set(past.assignees)
        self._requested: dict[str, None] = {}
        self._remarked: set[str] = set()
        self._pull: dict[str, Any] = dict(past.pull or {}) | {"merged": False}
        self._closed_at: datetime | None = None
        self._age = "new" if past.subject.created_at >= installed_at else "old"
        self._head_at = past.subject.created_at
        for occurrence in reversed(self.occurrences):
            self._undo(occurrence)
        if heads:
            self._pull["head"] = heads.first

    @property
    def next_at(self) -> datetime | None:
        return self._ahead[0].at if self._ahead else None

    @property
    def in_place(self) -> datetime:
        """A review that names a head in the second of its push came after that push."""
        return self._head_at - _A_MOMENT

    def advance(self, to: datetime, stored: StoredCard) -> Snapshot:
        """What the App would have read at `to`, with the events since it last looked."""
        events = []
        while self._ahead and self._ahead[0].at <= to:
            self._do(occurrence := self._ahead.popleft())
            if not isinstance(occurrence, Shift | Push):
                events.append(self._as_given(occurrence))
        return Snapshot(
            id=str(self._past.subject.ref),
            subject=self._past.subject,
            title=self._past.title,
            url=self._past.url,
            updated_at=to,
            closed_at=self._closed_at,
            labels=dict.fromkeys(sorted(self._labels), ""),
            timeline=Timeline(tuple(events)),
            stored=stored,
            facts={fact.question(): answer for fact, answer in self._facts().items()},
            head=self._pull.get("head"),
            installed_at=self._installed_at,
        )

    def _as_given(self, event: Event) -> Event:
        """A review that names a head yet to be pushed has been moved there by GitHub."""
        to_come = {each.after for each in self._ahead if isinstance(each, Push)}
        if isinstance(event, Reviewed) and event.commit in to_come:
            return event.evolve(commit=self._pull["head"])
        return event

    def _undo(self, occurrence: Occurrence) -> None:
        match occurrence:
            case LabelChanged(kind=kind, name=name):
                _set(self._labels, name, kind == "unlabeled")
            case Shift(kind="assigned" | "unassigned" as kind, whom=str(whom)):
                _set(self._assignees, whom, kind == "unassigned")
            case Shift(kind="draft" | "ready" as kind):
                self._pull["draft"] = kind == "ready"
            case BaseChanged(before=base):
                self._pull["base"] = base

    def _do(self, occurrence: Occurrence) -> None:
        is_active = isinstance(occurrence, Push) or (
            not isinstance(occurrence, Shift) and is_activity(occurrence)
        )
        if self._age == "old" and is_active and occurrence.at >= self._installed_at:
            self._age = "active"
        match occurrence:
            case Shift():
                self._shift(occurrence)
            case Push(at=at, after=head):
                self._pull["head"], self._head_at = head, at
            case LabelChanged(kind=kind, name=name):
                _set(self._labels, name, kind == "labeled")
            case BaseChanged(after=base):
                self._pull["base"] = base
            case Merged(at=at):
                self._pull["merged"], self._closed_at = True, at
            case Closed(at=at):
                self._closed_at = at
            case Reopened():
                self._closed_at = None

    def _shift(self, shift: Shift) -> None:
        match shift:
            case Shift(kind="draft" | "ready"):
                self._pull["draft"] = shift.kind == "draft"
            case Shift(kind="assigned" | "unassigned", whom=str(whom)):
                _set(self._assignees, whom, shift.kind == "assigned")
            case Shift(kind="requested", whom=str(whom)):
                self._requested[whom] = None
            case Shift(whom=str(whom)):
                self._requested.pop(whom, None)
                if shift.kind == "remarked":
                    self._remarked.add(whom)

    def _facts(self) -> dict[facts.Fact[Any], Any]:
        """What history lacks is left empty, and the backtest names that among its limits."""
        answers: dict[facts.Fact[Any], Any] = {
            facts.LABELS: tuple(sorted(self._labels)),
            facts.ASSIGNEES: tuple(sorted(self._assignees)),
            facts.AGE: self._age,
            facts.ISSUE_TYPE: None,
            facts.BRIEF: Brief(),
            facts.BLOCKERS: (),
            facts.LINKED_PULLS: (),
        }
        if self._past.pull is None:
            return answers
        return answers | {
            facts.PULL: self._pull | {"requested": tuple(self._requested)},
            REMARKED: tuple(sorted(self._remarked)),
            facts.CI: facts.Ci(state="none"),
            CHECK_PASSED: True,  # The check would have followed the verdicts, which are counted.
        }


def _set(members: set[str], name: str, present: bool) -> None:
    if present:
        members.add(name)
    else:
        members.discard(name)
