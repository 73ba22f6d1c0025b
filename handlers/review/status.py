"""How a pull request stands with the gate, while it is open and as it is merged."""

from contracts.record import Record
from contracts.review.model import CHANGES, CHECK_PASSED, NO_POLICY, Bypass, Review, Status
from contracts.workflow.events import Merged, Observed
from contracts.workflow.facts import PULL
from handlers.core.actors import actor_of, acts_for, owner_named
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.review.approvers import with_approver
from handlers.review.authors import is_stranded, knows_pushers, with_pushers
from handlers.review.gate import Tally, is_current, protected_paths, tally
from handlers.review.reviewers import review_turn_on_head


def assess(record: Record, _: Observed, ctx: Context) -> Outcome:
    review = record.review
    if review is None or record.terminal:
        return Outcome(record)
    # A personal token may not see who has access, and the card knows better.
    if ctx.mode != "watching":
        if not knows_pushers(review) and _authors_matter(record, review, ctx):
            review = with_pushers(review, ctx)
        review = review.evolve(
            verdicts=tuple(with_approver(v, review, ctx) for v in review.verdicts)
        )
    review = _with_changes(review, record.enrolled and ctx.mode != "watching", ctx)
    review = review.evolve(no_policy=NO_POLICY.name in ctx.facts and ctx.fact(NO_POLICY))
    count = tally(review, ctx.policy)
    review = review.evolve(status=_status(count, ctx))
    if ctx.mode != "watching":
        review = review.evolve(
            stranded=review.status == "waiting" and is_stranded(review, count, ctx)
        )
    return Outcome(record if review == record.review else record.evolve(review=review))


def _authors_matter(record: Record, review: Review, ctx: Context) -> bool:
    """They cost a request, so they wait for an approval to judge or a reviewer to choose."""
    if any(verdict.approves and is_current(verdict, review) for verdict in review.verdicts):
        return True
    if not record.enrolled or ctx.fact(PULL).draft or tally(review, ctx.policy).rejections:
        return False
    return review_turn_on_head(review) is None or review.pushers_of is not None


def _with_changes(review: Review, has_card: bool, ctx: Context) -> Review:
    """With no card to keep the answer, the files are read only once they can matter."""
    paths = protected_paths(ctx.policy)
    if review.changes and review.guarded == paths:
        return review
    if has_card or tally(review, ctx.policy).has_approvals:
        return review.evolve(changes=ctx.fact(CHANGES, review.head), guarded=paths)
    return review.evolve(changes=None)


def _status(count: Tally, ctx: Context) -> Status:
    if count.fails:
        return "rejected"
    if ctx.fact(PULL).draft:
        return "draft"
    return "approved" if count.passes else "waiting"


def judge_merge(record: Record, event: Merged, ctx: Context) -> Outcome:
    if (review := record.review) is None:
        return Outcome(record)
    actor = actor_of(event, ctx)
    by = actor and actor.name
    if not ctx.fact(CHECK_PASSED) or _check_was_stale(review, ctx):
        bypass, reason = Bypass(at=event.at, by=by, how="unchecked"), "The gate had not passed."
    elif actor and actor.kind == "agent":
        if any(acts_for(actor, owner_named(name, ctx), ctx) for name in ctx.policy.merge.by):
            return Outcome(record)
        bypass, reason = Bypass(at=event.at, by=by, how="by-agent"), "That agent may not merge."
    else:
        return Outcome(record)
    return Outcome(record.evolve(review=review.evolve(bypass=bypass)), reason)


def _check_was_stale(review: Review, ctx: Context) -> bool:
    """An outage can leave a check passing over a rejection, or with no approval left.

    Too few approvals prove nothing, since the merge itself may have changed the policy.
    """
    count = tally(review, ctx.policy)
    unapproved = not (count.has_approvals or count.approvals or count.unheard)
    return bool(count.rejections) or (unapproved and ctx.mode != "restoring")
