"""Whose change a pull request is, and whether that leaves anyone to approve it."""

from contracts.review.model import PUSHERS, WRITERS, Review
from handlers.core.actors import standing_of
from handlers.core.context import Context
from handlers.core.teams import access_of, named_operators
from handlers.review.gate import Tally


def revision_of(review: Review) -> str:
    """A head can be left and come back, but only by a force-push."""
    forced = f"{review.forced.at:%Y%m%dT%H%M%S}" if review.forced else ""
    return f"{review.head}:{review.base}:{forced}"


def with_pushers(review: Review, ctx: Context) -> Review:
    revision = revision_of(review)
    return review.evolve(pushers=ctx.fact(PUSHERS, revision), pushers_of=revision)


def knows_pushers(review: Review) -> bool:
    return review.pushers_of == revision_of(review)


def authors(review: Review, ctx: Context) -> set[str]:
    """Their accounts."""
    return set(filter(None, [ctx.subject.author, *review.pushers]))


def agent_authors(review: Review, ctx: Context) -> set[str]:
    """The agents whose approval cannot count.

    GitHub does not tell those on one account apart, so that takes their word and a known maker.
    """
    opening = set(ctx.policy.agents_on(ctx.subject.author or ""))
    if review.maker and ctx.policy.review.self == "attested":
        makers = {review.maker, *review.holders}
        if not any(_is_gone(name, ctx) for name in makers):
            opening &= makers
    return opening.union(*map(ctx.policy.agents_on, review.pushers))


def _is_gone(name: str, ctx: Context) -> bool:
    """An agent that has left the policy may be any of today's, under a new name."""
    is_known = name == ctx.subject.author or name in ctx.policy.operators
    return not is_known and standing_of(name, ctx) in ("unknown", "outsider")


def possible_approvers(review: Review, count: Tally, ctx: Context) -> list[str]:
    """The people whose review would add an approval."""
    spent = unable_to_approve(review, count, ctx)
    return [login for login in ctx.fact(WRITERS) if login not in spent]


def an_operator_can_approve(review: Review, count: Tally, ctx: Context) -> bool:
    people = possible_approvers(review, count, ctx)
    if not (operators := named_operators(ctx)):
        return any(ctx.fact(WRITERS)[login] == "admin" for login in people)
    spent, teams = unable_to_approve(review, count, ctx), ctx.policy.operator_teams
    return any(login in operators for login in people) or any(
        access_of(team, ctx, spent) == "write" for team in teams
    )


def unable_to_approve(review: Review, count: Tally, ctx: Context) -> set[str]:
    """Those whose review would add no person's approval."""
    agents = (account for agent in ctx.policy.actors.values() for account in agent.accounts)
    return {*authors(review, ctx), *agents, *(verdict.account for verdict in count.approvals)}


def is_stranded(review: Review, count: Tally, ctx: Context) -> bool:
    """Whether pushes have left too few people whose approval counts."""
    if not review.pushers or count.passes or ctx.policy.review.self == "attested":
        return False
    if not ctx.fact(WRITERS):
        return False
    people = possible_approvers(review, count, ctx)
    agents = ctx.policy.actors.keys() - agent_authors(review, ctx) - {v.by for v in count.approvals}
    return (
        len(people) < count.people_missing
        or len(people) + len(agents) < count.people_missing + count.others_missing
        or (count.operator_missing and not an_operator_can_approve(review, count, ctx))
    )
