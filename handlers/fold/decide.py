"""From a snapshot to the card that should stand, with no I/O."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from contracts.core.markers import hidden_size
from contracts.core.refs import Sha
from contracts.ledger.card import FORMAT, Card
from contracts.policy.model import Policy
from contracts.report.findings import Summary
from contracts.snapshot import Snapshot
from contracts.workflow.effects import Effect, Job, React, Say
from contracts.workflow.events import Commented, Event, Rebuilt
from handlers.core.context import Context, Mode
from handlers.escalation.ladder import step_is_due
from handlers.fold.comments import read_comment
from handlers.fold.fold import Fold
from handlers.fold.inputs import unseen
from handlers.fold.summary import summarise

MOST_OWED = 12_000
"""Characters of replies and reactions that a card may owe. A longer backlog takes more passes."""
MOST_ENTRIES = 500
"""For one commit. If its pages outran GitHub's limit on writes, it would start over for ever."""
MOST_TALK = 80
"""Events that changed nothing. Past this the card notes them, so that no reader pages back."""


@dataclass(frozen=True)
class Decision:
    card: Card
    summary: Summary
    changed: bool
    """The card must be committed before anything else is written."""
    writable: bool
    """The App may write on the item: it is enrolled, not ignored, and nothing is in the way."""
    owed: tuple[Effect, ...]
    """What is still to be done, once the card is committed."""
    look_again_at: datetime | None
    """The next deadline, or now if events are left to fold."""


class Deciding:
    """A decision under way. It goes on from where it stopped, so a backlog is folded only once."""

    def __init__(
        self, snapshot: Snapshot, policy: Policy, now: datetime, policy_sha: Sha | None = None
    ) -> None:
        self._snapshot = snapshot
        self._card = card = snapshot.stored.card or Card(version=FORMAT)
        self._events = [] if snapshot.stored.unreadable else unseen(snapshot, policy)
        self._taken = 0
        self._looked_at = card.record
        self._facts = dict(snapshot.facts)
        now = max([now, *(event.at for event in self._events)])
        self._fold = Fold(
            card.record,
            Context(snapshot.subject, policy, now, self._facts, catching_up=True),
            owed=(effect for effect in card.owed if not _is_done(effect, snapshot)),
            next_seq=card.next_seq,
            policy_sha=policy_sha,
            head=snapshot.head,
            reached=newest.at if (newest := card.newest) else None,
        )
        self._read: deque[Event] = deque()
        self._parts = self._parts_with_room()
        self._part = next(self._parts, None)

    def learn(self, question: str, answer: object) -> None:
        self._facts[question] = answer

    def advance(self) -> Decision | None:
        """Fold one more event, or finish. After a `MissingFact`, `learn` it and advance again."""
        if self._part is None:
            return self._finish()
        if isinstance(self._part, Commented):
            self._read.extend(read_comment(self._part, self._fold, self._snapshot))
        else:
            self._fold.take(self._part)
        self._part = self._read.popleft() if self._read else next(self._parts, None)
        return None

    def _parts_with_room(self) -> Iterator[Event]:
        """Those of as many events as one commit has room for."""
        snapshot, ctx = self._snapshot, self._fold.ctx
        mode: Mode = "live" if snapshot.installed_at else "watching"
        ctx.mode = "restoring" if snapshot.stored.lost else mode
        # A review and its text share an id, and must be seen together.
        for _, together in groupby(self._events, lambda event: event.id):
            if _is_full(self._fold):
                return
            for event in together:
                yield event
                self._taken += 1
                if isinstance(event, Rebuilt):
                    ctx.mode = mode

    def _finish(self) -> Decision:
        fold, snapshot, now = self._fold, self._snapshot, self._fold.ctx.now
        if caught_up := self._taken == len(self._events):
            self._look(now)
        noted = bool(fold.entries or (snapshot.stored.card and self._taken >= MOST_TALK))
        card = self._new_card() if noted else self._card
        summary = summarise(snapshot, card, fold.ctx.policy)
        writable = _is_ours(snapshot, summary) and summary.obstacle is None
        due = fold.next_deadline()
        if writable and step_is_due(fold.record, fold.ctx):
            summary = replace(summary, passes_on=True)
        return Decision(
            card=card,
            summary=summary,
            changed=writable and noted,
            writable=writable,
            owed=tuple(effect for effect in fold.owed.values() if not _is_done(effect, snapshot)),
            look_again_at=(due and due[0]) if caught_up else now,
        )

    def _look(self, now: datetime) -> None:
        """A push leaves no event, so silence is judged after the item has been looked at."""
        fold = self._fold
        if fold.ctx.catching_up:
            fold.pass_deadlines(now)
            fold.observe(now)
            fold.ctx.catching_up, self._looked_at = False, fold.record
        fold.pass_deadlines(now)
        if fold.record is not self._looked_at:
            fold.observe(now)

    def _new_card(self) -> Card:
        card, fold = self._card, self._fold
        return card.evolve(
            version=FORMAT,
            record=fold.record,
            seen=card.seen.including(self._events[: self._taken]),
            owed=tuple(fold.owed.values()),
            ledger=fold.appended_to(card.ledger) if fold.entries else card.ledger,
        )


def _is_full(fold: Fold) -> bool:
    if fold.ctx.mode == "live" and len(fold.entries) >= MOST_ENTRIES:
        return True
    owed = [effect for effect in fold.owed.values() if not isinstance(effect, Job)]
    return hidden_size(owed) > MOST_OWED


def _is_done(effect: Effect, snapshot: Snapshot) -> bool:
    if isinstance(effect, React):
        return effect.id not in snapshot.timeline.awaiting_reaction
    return isinstance(effect, Say) and effect.id in snapshot.timeline.said


def _is_ours(snapshot: Snapshot, summary: Summary) -> bool:
    if snapshot.installed_at is None or summary.ignored or not summary.record.enrolled:
        return False
    closed_before_us = snapshot.closed_at is not None and snapshot.closed_at < snapshot.installed_at
    return not closed_before_us or snapshot.stored.id is not None
