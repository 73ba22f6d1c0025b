"""Who is left to take a person's turn, or a review."""

from contracts.core.refs import is_team_name
from contracts.record import Record
from handlers.core.actors import is_operator
from handlers.core.context import Context
from handlers.core.teams import STAFFED, access_of, away, named_operators
from handlers.review.reviewers import next_reviewers


def awaits_review(record: Record) -> bool:
    return bool(record.review and record.review.reviewer)


def has_successor(record: Record, ctx: Context) -> bool:
    if _an_operator_is_left(record, ctx):
        return True
    others = next_reviewers(record, ctx) if awaits_review(record) else ()
    return any(not (name in away(ctx) or ctx.policy.is_agent_or_lane(name)) for name in others)


def _an_operator_is_left(record: Record, ctx: Context) -> bool:
    """One who is away is still better than an owner who can never act."""
    owner = record.owner or ""
    if not (operators := named_operators(ctx)):
        return is_team_name(owner) or not is_operator(owner, ctx)
    spent = {owner, *record.passed_over, *(() if record.lost_access else away(ctx))}
    others = (name for name in operators if name not in spent)
    return any(not is_team_name(it) or access_of(it, ctx, spent) in STAFFED for it in others)


def next_reviewer(record: Record, ctx: Context) -> str | None:
    return next((name for name in next_reviewers(record, ctx) if name not in away(ctx)), None)


def with_reviewer(record: Record, name: str) -> Record:
    """So that the pull request's own rules find the turn where they would put it."""
    review = record.review
    assert review and review.turn
    return record.evolve(review=review.evolve(turn=review.turn.model_copy(update={"owner": name})))
