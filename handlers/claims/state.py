"""Who can claim what. `/claim` and the agenda ask the same functions."""

from collections.abc import Iterable
from datetime import datetime

from contracts.claims.model import Claim, Flaw, Rejection, Work
from contracts.core.refs import ItemRef
from contracts.core.text import as_code, moment
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.workflow.labels import Kind, State
from contracts.workflow.wakes import At, OnItems, Wake
from handlers.core.overdue import left_by
from handlers.core.wakes import describe
from handlers.core.wording import words
from handlers.review.gate import tally

_NO_WORK = Work()


def work_of(record: Record) -> Work:
    return record.work or _NO_WORK


def claim_on(record: Record) -> Claim | None:
    return record.work.claim if record.work else None


def with_work(record: Record, **changes: object) -> Record:
    return record.evolve(work=work_of(record).evolve(**changes))


def under_research(record: Record) -> bool:
    """An open question still counts after a label moves the item out of `research`."""
    return record.state == State.RESEARCH or bool(record.research and record.research.inquiry)


def is_a_wait(wake: Wake | None) -> bool:
    return isinstance(wake, At | OnItems) or (wake is not None and wake.kind in ("reply", "ci"))


def counted_claim(record: Record) -> Claim | None:
    """A claim that waits, as for an answer, leaves room under `max_claims` for other work."""
    claim = claim_on(record)
    return claim if claim and claim.until else None


def held_by(items: Iterable[Summary], actor: str) -> list[Summary]:
    return [it for it in items if (claim := counted_claim(it.record)) and claim.actor == actor]


def why_unclaimable(
    record: Record, ref: ItemRef, actor: str, its_turn: bool, policy: Policy
) -> str | None:
    """All that stands in the way of a claim, apart from the actor's other claims."""
    work, agent = work_of(record), policy.actors.get(actor)
    if work.claim:
        return f"{holder_of(work.claim, policy)}."
    if reason := unready(record):
        return reason
    if not (its_turn or actor in left_by(record)):
        owner = as_code(record.owner) if record.owner else "Nobody"
        return f"{owner} is next, and a claim needs {as_code(actor)} or one of its lanes to be."
    if work.edited:
        return why_held_back(work.edited)
    if work.flaw:
        return words(work.flaw.what)
    if record.wake and (work.parked or isinstance(record.wake, OnItems)):
        return f"It is waiting, and can be claimed {describe(record.wake, ref.repo, policy)}."
    if work.blocked:
        return words(work.blockage(ref.repo))
    if work.weight == "heavy" and agent and agent.role == "coordinator":
        return f"It is heavy, and {as_code(actor)} is a coordinator. Delegate it with `/next LANE`."
    return None


def why_held_back(edited: Flaw) -> str:
    what = words(edited.what)
    return f"{what} It cannot be claimed until a maintainer reads it and posts `/accept`."


def unready(record: Record) -> str | None:
    if record.kind not in (Kind.TASK, Kind.SIGNAL):
        return f"A {record.kind} cannot be claimed. Take its turn with `/own NEXT ACTION`."
    if under_research(record):
        return "It is under research, which blocks claims until `/research done`."
    if record.state == State.READY or (record.kind, record.state) == (Kind.SIGNAL, State.BACKLOG):
        return None
    return f"This item is in {record.state}, and a claim needs ready."


def over_limit(actor: str, held: int, policy: Policy) -> str | None:
    agent = policy.actors.get(actor)
    if agent is None or held < agent.max_claims:
        return None
    # The tasks go unnamed, since they may be in a private repository.
    return (
        f"{as_code(actor)} holds {held} other {'task' if held == 1 else 'tasks'}, "
        f"and its `max_claims` is {agent.max_claims}. Hand one off first."
    )


def holder_of(claim: Claim, policy: Policy) -> str:
    lease = (
        f"until {moment(claim.until, policy.zone)}" if claim.until else "with its lease suspended"
    )
    return f"{as_code(claim.actor)} holds the claim, {lease}"


def last_busy(items: Iterable[Summary], lane: str, now: datetime) -> datetime | None:
    """When the lane, or the actor of that name, last had a claim whose lease was running."""
    times = []
    for work in (item.record.work for item in items if item.record.work):
        if (claim := work.claim) and lane in (claim.lane, claim.actor):
            times.append(min(claim.until or claim.renewed_at, now))
        if (handoff := work.handoff) and lane in (handoff.claim.lane, handoff.claim.actor):
            times.append(handoff.at)
    return max(times, default=None)


def is_news(rejection: Rejection | None, pull: ItemRef, work: Work) -> bool:
    """One from before the handoff is not: the holder may have pushed a fix just now."""
    if not (rejection and work.handoff and pull in work.pulls and pull not in work.carriers):
        return False
    return rejection.at >= work.handoff.at and rejection.id != work.reworked


def rejection_of(pull: Summary | None, policy: Policy) -> Rejection | None:
    review = pull.record.review if pull and not pull.closed_at else None
    standing = tally(review, policy).rejections if review else ()
    newest = max(standing, key=lambda verdict: verdict.at, default=None)
    return Rejection(id=newest.id, at=newest.at, by=newest.by) if newest else None
