"""The cases behind each measure, taken from the lives of items."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from contracts.adoption.model import Stage
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.workflow.events import Merged
from contracts.workflow.wakes import Now
from handlers.claims.state import claim_on
from handlers.history.life import Life
from handlers.review.gate import tally


class Case(NamedTuple):
    """Counts in the denominator at `at`, and in the numerator from `hit_at`."""

    at: datetime
    hit_at: datetime | None
    group: str | None = None

    @classmethod
    def settled(cls, at: datetime, hit: bool, group: str | None = None) -> "Case":
        return cls(at, at if hit else None, group)


class Interval(NamedTuple):
    start: datetime
    end: datetime | None
    group: str | None = None


def wakes(life: Life, _: Policy) -> Iterator[Interval]:
    def unanswered(record: Record) -> tuple[str, datetime] | None:
        wake = record.wake
        if not (record.owner and isinstance(wake, Now)):
            return None
        has_moved = record.moved_at is not None and record.moved_at > wake.since
        return None if has_moved else (record.owner, wake.since)

    for __, first, last in life.runs(unanswered):
        yield Interval(first.start, last.start if last else life.ledger.closed_at)


def approvals(life: Life, policy: Policy) -> Iterator[Interval]:
    """An approval that a push or a close overtook led to no merge, and is left out."""

    def approved_head(record: Record) -> str | None:
        review = record.review
        is_ready = review is not None and review.status == "approved" and not record.terminal
        return review.head if review and is_ready else None

    merges = (each.entry.event for each in life.stretches if each.entry)
    merged_at = next((event.at for event in merges if isinstance(event, Merged)), None)
    for _, first, last in life.runs(approved_head):
        assert first.record.review is not None
        given = (verdict.at for verdict in tally(first.record.review, policy).approvals)
        if last is None or (merged_at and last.record.terminal and last.start >= merged_at):
            yield Interval(max(given, default=first.start), merged_at)


def leases(life: Life, _: Policy) -> Iterator[Case]:
    handoffs = life.runs(lambda record: record.work.handoff if record.work else None)
    for handoff in {handoff.claim.number: handoff for handoff, _, __ in handoffs}.values():
        yield Case.settled(handoff.at, handoff.outcome == "expired")


def heavy_claims(life: Life, _: Policy) -> Iterator[Case]:
    def number(record: Record) -> int | None:
        return claim.number if (claim := claim_on(record)) else None

    for __, first, ___ in life.runs(number):
        if (work := first.record.work) and work.claim:
            yield Case.settled(work.claim.since, work.weight == "heavy", work.claim.lane)


def bare_closes(life: Life, policy: Policy) -> Iterator[Case]:
    for ending, _, __ in life.runs(lambda record: record.ending):
        if ending.unverified or (ending.by in policy.actors and not life.ledger.subject.is_pull):
            yield Case.settled(ending.at, ending.unverified)


def reopenings(life: Life, _: Policy) -> Iterator[Case]:
    for ending, __, last in life.runs(lambda record: record.ending):
        if ending.unverified:
            yield Case(ending.at, last.start if last else None)


def stages(life: Life, _: Policy) -> Iterator[Case]:
    """A change counts from its merge, or from its first evidence if that came sooner."""
    adoptions = [each.record.adoption for each in life.stretches if each.record.adoption]
    proofs = [proof for adoption in adoptions for proof in adoption.proofs]
    times = [*(proof.at for proof in proofs), *(a.merged_at for a in adoptions if a.merged_at)]
    for stage in Stage if times else ():
        shown = (proof.at for proof in proofs if proof.stage == stage)
        yield Case(min(times), min(shown, default=None), stage)
