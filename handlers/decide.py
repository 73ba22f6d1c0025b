"""From a snapshot to the card that should stand, with no I/O."""

from dataclasses import dataclass
from datetime import datetime

from contracts.card import FORMAT, Card
from contracts.effects import Effect, Errand, React, Say
from contracts.events import Event, Rebuilt
from contracts.facts import Facts
from contracts.findings import Obstacle, Summary
from contracts.policy import Policy
from contracts.refs import Sha
from contracts.snapshot import Snapshot
from handlers.context import Context, Mode
from handlers.fold import Fold
from handlers.inputs import expand, unseen

MOST_OWED = 16_000
"""Characters of replies and reactions that a card may owe. A longer backlog takes more passes."""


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


def decide(
    snapshot: Snapshot, facts: Facts, policy: Policy, now: datetime, policy_sha: Sha | None = None
) -> Decision:
    """Raises `MissingFact` if a rule asks for what `facts` lacks."""
    card = snapshot.stored.card or Card(version=FORMAT)
    events = [] if snapshot.stored.unreadable else unseen(snapshot, policy)
    now = max([now, *(event.at for event in events)])
    fold = Fold(
        card.record,
        Context(snapshot.subject, policy, now, {**facts, **snapshot.facts}),
        owed=(effect for effect in card.owed if not _is_done(effect, snapshot)),
        next_seq=card.next_seq,
        policy_sha=policy_sha,
        head=snapshot.head,
        reached=card.ledger[-1].event.at if card.ledger else None,
    )
    taken = _take(fold, events, snapshot)
    if fold.entries:
        card = card.evolve(
            record=fold.record,
            seen=card.seen.including(events[:taken]),
            owed=tuple(fold.owed.values()),
            ledger=fold.appended_to(card.ledger),
        )
    summary = summarise(snapshot, card, policy)
    writable = _is_ours(snapshot, summary) and summary.obstacle is None
    due = fold.next_deadline()
    return Decision(
        card=card,
        summary=summary,
        changed=writable and bool(fold.entries),
        writable=writable,
        owed=tuple(effect for effect in fold.owed.values() if not _is_done(effect, snapshot)),
        look_again_at=now if taken < len(events) else due and due[0],
    )


def _take(fold: Fold, events: list[Event], snapshot: Snapshot) -> int:
    """Fold as many of the events as the card has room to answer, and say how many that is."""
    ctx = fold.ctx
    mode: Mode = "live" if snapshot.installed_at else "watching"
    ctx.mode = "restoring" if snapshot.stored.lost else mode
    for taken, event in enumerate(events):
        # A review and its text share an id, and must be seen together.
        if _owes_too_much(fold) and (taken == 0 or events[taken - 1].id != event.id):
            return taken
        for part in expand(event, snapshot, ctx.policy):
            fold.take(part)
        if isinstance(event, Rebuilt):
            ctx.mode = mode
    fold.pass_deadlines(ctx.now)
    fold.observe(ctx.now)
    return len(events)


def _owes_too_much(fold: Fold) -> bool:
    owed = (effect for effect in fold.owed.values() if not isinstance(effect, Errand))
    return sum(len(effect.model_dump_json()) for effect in owed) > MOST_OWED


def summarise(snapshot: Snapshot, card: Card, policy: Policy) -> Summary:
    created_at, installed_at = snapshot.subject.created_at, snapshot.installed_at
    return Summary(
        subject=snapshot.subject,
        title=snapshot.title,
        url=snapshot.url,
        record=card.record,
        closed_at=snapshot.closed_at,
        predates_app=installed_at is not None and created_at < installed_at,
        ignored=snapshot.is_report or policy.ignores(snapshot.labels),
        obstacle=_obstacle(snapshot, card),
    )


def _is_done(effect: Effect, snapshot: Snapshot) -> bool:
    if isinstance(effect, React):
        return effect.id not in snapshot.timeline.awaiting_reaction
    return isinstance(effect, Say) and effect.id in snapshot.timeline.said


def _is_ours(snapshot: Snapshot, summary: Summary) -> bool:
    if snapshot.installed_at is None or summary.ignored or not summary.record.enrolled:
        return False
    closed_before_us = snapshot.closed_at is not None and snapshot.closed_at < snapshot.installed_at
    return not closed_before_us or snapshot.stored.id is not None


def _obstacle(snapshot: Snapshot, card: Card) -> Obstacle | None:
    if why := snapshot.stored.unreadable:
        mend = "Upgrade Wakeline, or delete the card to have it rebuilt."
        return Obstacle(snapshot.updated_at, why, mend)
    if snapshot.locked and card.record.enrolled:
        why = "The conversation is locked, so the App cannot write on it."
        return Obstacle(snapshot.updated_at, why, "Unlock the conversation, or close the item.")
    return None
