"""The samples behind each measure of `stats`: trials for a share, and intervals for a time."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from contracts.adoption.model import Stage
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.workflow.events import Merged
from contracts.workflow.wakes import Now
from handlers.claims.state import claim_on
from handlers.history.records import RecordHistory
from handlers.review.gate import tally


class Trial(NamedTuple):
    """Counts in the denominator at `at`, and in the numerator from `hit_at`."""

    at: datetime
    hit_at: datetime | None
    group: str | None = None

    @classmethod
    def settled(cls, at: datetime, hit: bool, group: str | None = None) -> "Trial":
        return cls(at, at if hit else None, group)


class Interval(NamedTuple):
    start: datetime
    end: datetime | None
    group: str | None = None


def wakes(past: RecordHistory, _: Policy) -> Iterator[Interval]:
    def unanswered(record: Record) -> tuple[str, datetime] | None:
        wake = record.wake
        if not (record.owner and isinstance(wake, Now)):
            return None
        has_moved = record.moved_at is not None and record.moved_at > wake.since
        return None if has_moved else (record.owner, wake.since)

    for __, first, last in past.spans(unanswered):
        yield Interval(first.start, last.start if last else past.ledger.closed_at)


def approvals(past: RecordHistory, policy: Policy) -> Iterator[Interval]:
    """An approval that a push or a close overtook led to no merge, and is left out."""

    def approved_head(record: Record) -> str | None:
        review = record.review
        is_ready = review is not None and review.status == "approved" and not record.terminal
        return review.head if review and is_ready else None

    merges = (each.entry.event for each in past.versions if each.entry)
    merged_at = next((event.at for event in merges if isinstance(event, Merged)), None)
    for _, first, last in past.spans(approved_head):
        assert first.record.review is not None
        given = (verdict.at for verdict in tally(first.record.review, policy).approvals)
        if last is None or (merged_at and last.record.terminal and last.start >= merged_at):
            yield Interval(max(given, default=first.start), merged_at)


def leases(past: RecordHistory, _: Policy) -> Iterator[Trial]:
    handoffs = past.spans(lambda record: record.work.handoff if record.work else None)
    for handoff in {handoff.claim.number: handoff for handoff, _, __ in handoffs}.values():
        yield Trial.settled(handoff.at, handoff.outcome == "expired")


def heavy_claims(past: RecordHistory, _: Policy) -> Iterator[Trial]:
    def number(record: Record) -> int | None:
        return claim.number if (claim := claim_on(record)) else None

    for __, first, ___ in past.spans(number):
        if (work := first.record.work) and work.claim:
            yield Trial.settled(work.claim.since, work.weight == "heavy", work.claim.lane)


def bare_closes(past: RecordHistory, policy: Policy) -> Iterator[Trial]:
    for ending, _, __ in past.spans(lambda record: record.ending):
        if ending.unverified or (ending.by in policy.actors and not past.ledger.subject.is_pull):
            yield Trial.settled(ending.at, ending.unverified)


def reopenings(past: RecordHistory, _: Policy) -> Iterator[Trial]:
    for ending, __, last in past.spans(lambda record: record.ending):
        if ending.unverified:
            yield Trial(ending.at, last.start if last else None)


def stages(past: RecordHistory, _: Policy) -> Iterator[Trial]:
    """A change counts from its merge, or from its first evidence if that came sooner."""
    adoptions = [each.record.adoption for each in past.versions if each.record.adoption]
    proofs = [proof for adoption in adoptions for proof in adoption.proofs]
    times = [*(proof.at for proof in proofs), *(a.merged_at for a in adoptions if a.merged_at)]
    for stage in Stage if times else ():
        shown = (proof.at for proof in proofs if proof.stage == stage)
        yield Trial(min(times), min(shown, default=None), stage)
