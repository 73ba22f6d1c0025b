"""What the index keeps of an item: enough for findings, timers and agendas."""

from contracts.core.refs import ItemRef
from contracts.ledger.card import Card
from contracts.policy.model import Policy
from contracts.report.findings import Obstacle, Summary
from contracts.runs.model import PAUSE_LABEL
from contracts.snapshot import Snapshot
from contracts.workflow.events import BaseChanged
from contracts.workflow.facts import PULL
from contracts.workflow.labels import slug
from handlers.escalation.acts import acts_on
from handlers.notifications.attention import attention_on


def summarise(snapshot: Snapshot, card: Card, policy: Policy) -> Summary:
    since, installed_at = snapshot.closed_at or snapshot.subject.created_at, snapshot.installed_at
    return Summary(
        subject=snapshot.subject,
        title=snapshot.title,
        url=snapshot.url,
        record=card.record,
        closed_at=snapshot.closed_at,
        predates_app=installed_at is not None and since < installed_at,
        ignored=snapshot.is_report or policy.ignores(snapshot.labels),
        obstacle=_obstacle(snapshot, card),
        acts=acts_on(snapshot, card, policy),
        attention=attention_on(snapshot, card, policy),
        priority=policy.rank(snapshot.labels),
        pauses=snapshot.open and any(slug(name) == PAUSE_LABEL for name in snapshot.labels),
        links=closed_by(snapshot),
        former_bases=tuple(
            it.event.before for it in card.ledger if isinstance(it.event, BaseChanged)
        ),
    )


def closed_by(snapshot: Snapshot) -> tuple[ItemRef, ...]:
    """The issues that a pull request says it closes."""
    pull = snapshot.facts.get(PULL.question())
    return PULL.adapter.validate_python(pull).closes if pull else ()


def _obstacle(snapshot: Snapshot, card: Card) -> Obstacle | None:
    if why := snapshot.stored.unreadable:
        fix = "Upgrade Wakeline, or delete the card to have it rebuilt."
        return Obstacle(snapshot.updated_at, why, fix)
    if snapshot.locked and card.record.enrolled:
        why = "The conversation is locked, so the App cannot write on it."
        return Obstacle(snapshot.updated_at, why, "Unlock the conversation, or close the item.")
    return None
