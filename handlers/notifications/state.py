"""Which turn a notification is about, which are still owed, and what a code may approve."""

from hashlib import sha256

from contracts.notifications.model import NOTIFY
from contracts.record import Record
from contracts.review.model import Review
from contracts.workflow.effects import Effect, Job
from handlers.claims.state import unready, work_of

_OF_A_TURN = {"kind", "since", "noticed_at", "why", "at", "spelling", "items", "linked"}
"""Owed notifications and approval codes rest on these, so a wake's later fields must stay out."""


def under_review(record: Record) -> Review | None:
    review = record.review
    return review if review and review.reviewer and not record.terminal else None


def turn_of(record: Record) -> str:
    """It changes with the owner, the wake, and the revision that is to be reviewed."""
    review = under_review(record)
    revision = (review.head, review.base, review.seen_at.timestamp()) if review else ()
    wake = record.wake and record.wake.model_dump_json(include=_OF_A_TURN)
    return sha256(repr((record.owner, wake, revision)).encode()).hexdigest()[:16]


def is_on_offer(record: Record) -> bool:
    """It waits for a claim, and nothing stands in the way of one."""
    work = work_of(record)
    is_free = not (unready(record) or work.flaw or work.edited or work.blocked)
    return is_free and record.awaits_claim


def is_outdated(effect: Effect, record: Record) -> bool:
    """A notification expires with its turn, so those for a dead channel cannot pile up."""
    if not (isinstance(effect, Job) and effect.topic == NOTIFY):
        return False
    is_withdrawn = record.awaits_claim and not is_on_offer(record)
    return is_withdrawn or effect.data["turn"] != turn_of(record)


def approval_terms(record: Record, account: str) -> str | None:
    """What an approval code is bound to. A push changes it, and so does using the code."""
    if (review := under_review(record)) is None:
        return None
    spoken = [verdict.id for verdict in review.verdicts if verdict.account == account]
    return " ".join([account, review.head, turn_of(record), *spoken])
