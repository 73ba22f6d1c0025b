"""Who knows of a turn already, by the item's events."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from contracts.ledger.card import Card, Entry
from contracts.notifications.told import Attention
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot
from contracts.workflow.actors import PEOPLE, is_bot
from contracts.workflow.events import (
    Assigned,
    Commanded,
    Happening,
    Observed,
    Remarked,
    Reviewed,
    ReviewRequested,
    Talked,
)
from contracts.workflow.wakes import Now

CLOSE = timedelta(minutes=10)
"""GitHub's own mail tells of a turn that begins this close to it."""
BRIEF = timedelta(minutes=3)
"""The App sees what an act led to within this time. A shorter turn was never really there."""


def attention_on(snapshot: Snapshot, card: Card, policy: Policy) -> Attention | None:
    record, wake = card.record, card.record.wake
    if record.terminal:
        return _late_answer(card)
    if not (record.enrolled and isinstance(wake, Now) and record.standing in PEOPLE):
        return None
    events = [*(entry.event for entry in card.ledger), *snapshot.timeline.events]
    looked = _looked(events, record, policy)
    cause = _cause(card, policy)
    author = snapshot.subject.author
    maker = None if policy.agents_on(author or "") else author
    knows = {*_told_by_github(events, maker, card, looked)}
    if cause and _took_it(card, cause):
        knows.add(cause)
    if record.owner and wake.told and _is_in_conversation(record):
        knows.add(record.owner)
    if record.review and record.review.reviewer:
        cause = cause or maker  # Opening and pushing leave no actor in the ledger.
    return Attention(tuple(sorted(knows)), cause, tuple(looked.items()))


def _person(event: Happening, policy: Policy) -> str | None:
    """On an account that agents share, only a command says that its person acted."""
    account = event.account
    if account is None or is_bot(account):
        return None
    is_signed = isinstance(event, Commanded) and (
        event.vouched or event.line.options.get("as", "").lower() == account
    )
    return account if is_signed or not policy.agents_on(account) else None


def _looked(events: Sequence[Happening], record: Record, policy: Policy) -> dict[str, datetime]:
    """Asking for a review is no look at the change."""
    acts = [(it.at, _person(it, policy)) for it in events if not isinstance(it, ReviewRequested)]
    acts += [(it.at, it.by) for it in (record.review.verdicts if record.review else ())]
    return {login: at for at, login in sorted(it for it in acts if it[1]) if login}


def _since_the_turn(card: Card) -> list[Entry]:
    """The entry that gave the turn, and those before it, newest first."""
    entries = list(reversed(card.ledger))
    start = next((n for n, it in enumerate(entries) if "wake" in it.change), len(entries))
    return entries[start:]


def _cause(card: Card, policy: Policy) -> str | None:
    if not (entries := _since_the_turn(card)):
        return None
    began = entries[0].event.at
    for entry in entries:
        if began - entry.event.at > BRIEF or entry.revision != entries[0].revision:
            return None
        if not isinstance(entry.event, Observed):
            return _person(entry.event, policy)
    return None


def _took_it(card: Card, login: str) -> bool:
    event = _since_the_turn(card)[0].event
    return event.account == login and not (isinstance(event, Commanded) and event.vouched)


def _is_in_conversation(record: Record) -> bool:
    """`told` also marks a turn that is back from a wait, which its owner may never have seen."""
    review = record.review
    if review is None or review.turn is None:
        return False
    has_remarked = review.remark is not None and review.remark.by == record.owner
    return review.turn.row in ("remark", "rejected") or has_remarked


def _told_by_github(
    events: Sequence[Happening], author: str | None, card: Card, looked: dict[str, datetime]
) -> Iterator[str]:
    assert card.record.wake is not None
    began, earlier = card.record.wake.since, list(_earlier_reviews(card))
    for event in events:
        if (login := _addressee(event, author)) in (None, event.account):
            continue
        assert login is not None
        has_looked = login in looked and event.at <= looked[login] <= began
        starts = [began, *(at for owner, at in earlier if owner == login)]
        if not has_looked and any(abs(event.at - start) <= CLOSE for start in starts):
            yield login


def _addressee(event: Happening, author: str | None) -> str | None:
    if isinstance(event, ReviewRequested) and event.kind == "review-requested":
        return event.reviewer
    if isinstance(event, Assigned) and event.kind == "assigned":
        return event.assignee
    return author if isinstance(event, Reviewed | Remarked) else None


def _earlier_reviews(card: Card) -> Iterator[tuple[object, datetime]]:
    """Who had the turn before, and from when, if pushes have only put off the same review."""
    review, owner, began = card.record.review, None, None
    if not (review and review.reviewer):
        return
    for entry in card.ledger:
        if "wake" in entry.change:
            if began and entry.event.at - began >= BRIEF:
                yield owner, began
            wake = entry.change["wake"]
            began = entry.event.at if isinstance(wake, dict) and wake["kind"] == "now" else None
        owner = entry.change.get("owner", owner)


def _late_answer(card: Card) -> Attention | None:
    last = card.ledger[-1] if card.ledger else None
    if last and isinstance(last.event, Talked) and last.change == {"awaited": None}:
        return Attention(answered_at=last.event.at, answered_by=last.event.account)
    return None
