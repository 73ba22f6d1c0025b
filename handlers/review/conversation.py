"""Noting what is said and asked on a pull request with no verdict and no command."""

from contracts.record import Record
from contracts.review.model import Ejection, Remark, Review
from contracts.workflow.actors import AGENTS, Actor, is_bot
from contracts.workflow.events import (
    DraftChanged,
    Event,
    QueueChanged,
    Remarked,
    ReviewRequested,
    Talked,
)
from contracts.workflow.facts import PULL
from contracts.workflow.wakes import Now
from handlers.core.actors import actor_of, acts_for, can_write, owner_named, standing_of
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.review.authors import authors
from handlers.review.gate import COUNTED
from handlers.review.makers import author_of, is_outsiders
from handlers.review.reviewers import critics, requested, without_invitation
from handlers.review.revisions import follow_head, was_in_place

_NO_FAULT = ("merge", "merged", "already_merged", "manual", "queue_cleared")
"""Reasons for leaving the merge queue that give the author nothing to do."""


def open_remark(review: Review) -> Remark | None:
    """A push answers it. So does its writer's verdict, or an approval that lets it merge."""
    remark = review.remark
    if remark is None or not remark.open or remark.head != review.head:
        return None
    later = [verdict for verdict in review.verdicts if verdict.at >= remark.at]
    approved = review.status == "approved" and any(v.voice in COUNTED for v in later)
    return None if approved or any(v.by == remark.by for v in later) else remark


def remarked(record: Record, event: Remarked, ctx: Context) -> Outcome:
    """A review that is only a text is talk, and comes as that next."""
    actor = actor_of(event, ctx)
    if record.terminal or not event.comments or actor is None:
        return Outcome(record)
    followed = follow_head(record, event, ctx)
    record, review = followed.record, followed.record.review
    if review is None:
        return followed
    if _is_answer(event, actor, record, review, ctx):
        return followed.then(_answered(record, review))
    # Comments on a head that has since been replaced were answered by that push.
    is_on_head = event.commit == review.head or review.seen_at <= event.at
    if is_on_head and _needs_answer(event, actor, record, review, ctx):
        return followed.then(_noted(record, review, event, actor))
    return followed


def talked(record: Record, event: Talked, ctx: Context) -> Outcome:
    review = record.review
    if review is None or record.terminal or (actor := actor_of(event, ctx)) is None:
        return Outcome(record)
    if _is_authors(actor, record, review, ctx):
        return _answered(record, review)
    # What is `said` answers a request by its code, and is not meant for the author.
    if not event.said and _is_reviewers_word(actor, record, review, ctx):
        return _noted(record, review, event, actor)
    return Outcome(record)


def _is_authors(actor: Actor, record: Record, review: Review, ctx: Context) -> bool:
    if actor.account in authors(review, ctx):
        return True
    return _is_by_unlisted_bot(ctx) and acts_for(actor, author_of(record, review, ctx), ctx)


def _is_by_unlisted_bot(ctx: Context) -> bool:
    account = ctx.subject.author or ""
    return is_bot(account) and not ctx.policy.agents_on(account)


def _is_answer(event: Remarked, actor: Actor, record: Record, review: Review, ctx: Context) -> bool:
    """Line comments carry no `as=`. On an agent's shared account, a new thread is a review."""
    if actor.shared and review.maker in ctx.policy.actors and not event.reply:
        return False
    return _is_authors(actor, record, review, ctx)


def _needs_answer(
    event: Remarked, actor: Actor, record: Record, review: Review, ctx: Context
) -> bool:
    if actor.kind == "bot":
        return False
    if can_write(actor, ctx):
        return not (event.reply and review.status == "approved")
    if event.reply or review.status == "approved" or open_remark(review):
        return False
    is_agents = bool(ctx.policy.agents_on(ctx.subject.author or ""))
    return not is_agents and standing_of(author_of(record, review, ctx), ctx) not in AGENTS


def _is_reviewers_word(actor: Actor, record: Record, review: Review, ctx: Context) -> bool:
    """A comment in place of a review, by the one whose turn it is and who owes GitHub none."""
    turn = review.turn
    if turn is None or turn.row is None or turn.to not in ("review", "answer"):
        return False
    if not isinstance(record.wake, Now) or _is_by_unlisted_bot(ctx) or actor.name in requested(ctx):
        return False
    if record.standing == "team" and record.owner in requested(ctx):
        return False
    is_anyones = record.standing == "operator" and actor.kind == "person" and not requested(ctx)
    return (is_anyones or acts_for(actor, record.owner, ctx)) and can_write(actor, ctx)


def _noted(record: Record, review: Review, event: Event, by: Actor) -> Outcome:
    """More of the same adds nothing while the author is at it."""
    turn = review.turn
    is_at_it = turn and record.owner == turn.owner and isinstance(record.wake, Now)
    if is_at_it and open_remark(review):
        return Outcome(record)
    remark = Remark(id=event.id, at=event.at, by=by.name, head=review.head)
    noted = without_invitation(review, by.name).evolve(remark=remark)
    return Outcome(record.evolve(review=noted) if open_remark(noted) else record)


def _answered(record: Record, review: Review) -> Outcome:
    if (remark := open_remark(review)) is None:
        return Outcome(record)
    return Outcome(record.evolve(review=review.evolve(remark=remark.evolve(open=False))))


def review_requested(record: Record, event: ReviewRequested, ctx: Context) -> Outcome:
    if record.terminal or event.kind != "review-requested" or event.reviewer is None:
        return Outcome(record)
    followed, name = follow_head(record, event, ctx), owner_named(event.reviewer, ctx)
    record, review = followed.record, followed.record.review
    if review is None or (is_bot(name) and name not in ctx.policy.actors):
        return followed
    actor = actor_of(event, ctx)
    if name in ctx.policy.actors and not (actor and (actor.kind == "bot" or can_write(actor, ctx))):
        return followed.then(_kept_from(name, record, ctx))
    noted = review
    if critics(review) or ctx.fact(PULL).draft:
        noted = noted.evolve(asked=review.asked | {name: event.at})
    if name in ctx.policy.actors and _is_invitation(event, review, ctx):
        noted = noted.evolve(invited=review.invited | {name: review.head})
    passed_over = tuple(each for each in record.passed_over if each != name)
    asked = record.evolve(review=noted, passed_over=passed_over)
    return followed.then(_answered(record if asked == record else asked, noted))


def _kept_from(agent: str, record: Record, ctx: Context) -> Outcome:
    """The role Triage can request reviews. On an outsider's own, an agent needs an invitation."""
    if is_outsiders(ctx) or agent in (record.owner, *record.passed_over):
        return Outcome(record)
    return Outcome(record.evolve(passed_over=(*record.passed_over, agent)))


def _is_invitation(event: ReviewRequested, review: Review, ctx: Context) -> bool:
    actor = actor_of(event, ctx)
    by_writer = actor is not None and is_outsiders(ctx) and can_write(actor, ctx)
    return by_writer and was_in_place(review, event.at, ctx)


def drafted(record: Record, event: DraftChanged, _: Context) -> Outcome:
    """GitHub keeps the requests of a pull request that goes back to being a draft."""
    review = record.review
    if review is None or event.kind != "drafted" or not review.asked:
        return Outcome(record)
    return Outcome(record.evolve(review=review.evolve(asked={})))


def queue_changed(record: Record, event: QueueChanged, _: Context) -> Outcome:
    """A push takes it out of the queue too, and is the answer to that already."""
    if (review := record.review) is None or record.terminal:
        return Outcome(record)
    is_fault = event.kind == "dequeued" and event.reason not in _NO_FAULT
    is_on_head = review.seen_at.replace(microsecond=0) <= event.at
    ejection = Ejection(id=event.id, head=review.head, reason=event.reason)
    noted = review.evolve(ejection=ejection if is_fault and is_on_head else None)
    return Outcome(record if noted == review else record.evolve(review=noted))
