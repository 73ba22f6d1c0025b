"""What approval a merge went in on, by the gate's own count."""

from contracts.core.text import one_line
from contracts.history.backtest import Approval, Merge
from contracts.policy.model import Policy
from contracts.review.model import Review, Verdict
from contracts.workflow.actors import is_bot
from contracts.workflow.events import Dismissed, Merged, Reviewed
from handlers.history.simulation import Simulation
from handlers.review.gate import COUNTED, tally


def merge_of(sim: Simulation, policy: Policy) -> Merge | None:
    merged = next((event for event in sim.past.events if isinstance(event, Merged)), None)
    if merged is None or (review := sim.record.review) is None:
        return None
    approval, stale = _judged(sim, review, merged, policy)
    return Merge(
        item=str(sim.past.subject.ref),
        title=one_line(sim.past.title, 256),
        url=sim.past.url,
        merged_at=merged.at,
        head=review.head,
        approval=approval,
        approved_by=stale and stale.by,
        approved_sha=stale.sha if stale and stale.sha != review.head else None,
    )


def _judged(
    sim: Simulation, review: Review, merged: Merged, policy: Policy
) -> tuple[Approval, Verdict | None]:
    review = review.evolve(verdicts=tuple(v for v in review.verdicts if v.at <= merged.at))
    count = tally(review, policy)
    if count.rejections:
        return "rejected", None
    if count.has_approvals:
        is_sure = not count.approvals or (sim.heads and sim.heads.proven)
        return "approved" if is_sure else "unconfirmed", None
    lapsed = [verdict for verdict in count.stale if verdict.approves and verdict.voice in COUNTED]
    if stale := [verdict for verdict in lapsed if _was_outdated(verdict, review, sim)]:
        return "stale", stale[-1]
    if lapsed or _may_have_had_access(sim, review, merged):
        return "unknown", None
    return "too-few" if count.approvals else "none", None


def _was_outdated(verdict: Verdict, review: Review, sim: Simulation) -> bool:
    """Only SHAs and GitHub's own times count: an estimated push never accuses a merge."""
    if verdict.void in ("force-push", "base-change") or verdict.sha not in (None, review.head):
        return True
    pushes = sim.heads.pushes if sim.heads and sim.heads.proven else ()
    return any(push.at > verdict.at for push in pushes)


def _may_have_had_access(sim: Simulation, review: Review, merged: Merged) -> bool:
    """The rules passed over an approval, but they went by who has write access today."""
    events = [event for event in sim.past.events if event.at <= merged.at]
    dismissed = {event.review for event in events if isinstance(event, Dismissed)}
    heard = {verdict.account for verdict in review.verdicts}
    latest = {event.account: event for event in events if isinstance(event, Reviewed)}
    return any(
        event.state == "approved" and event.id not in dismissed
        for account, event in latest.items()
        if account not in heard and not (account and is_bot(account))
    )
