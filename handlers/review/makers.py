"""Whose work a pull request is, and so who fixes it and who merges it."""

from contracts.record import Record
from contracts.review.model import HOLDERS, Review
from contracts.workflow.actors import AGENTS, OPERATOR, Actor, is_bot
from contracts.workflow.events import Event, Observed, is_command
from contracts.workflow.facts import ASSIGNEES
from handlers.core.actors import actor_of, acts_for, owner_named, standing_of
from handlers.core.context import Context
from handlers.core.rule import Outcome


def is_available(name: str, record: Record, ctx: Context) -> bool:
    return name not in record.declined and standing_of(name, ctx) != "unknown"


def is_outsiders(ctx: Context) -> bool:
    """An App that opens pull requests was installed by an admin. A deleted account is unknown."""
    author = ctx.subject.author
    if author is None:
        return True
    if is_bot(author) or ctx.policy.agents_on(author):
        return False
    return standing_of(author, ctx) != "person"


def author_of(record: Record, review: Review, ctx: Context) -> str:
    """Its maker, or else its account. For one that takes no turns, such as a bot, an assignee."""
    own = review.maker or (ctx.subject.author and owner_named(ctx.subject.author, ctx))
    if own and is_available(own, record, ctx):
        return own
    assignees = (owner_named(name, ctx) for name in ctx.fact(ASSIGNEES))
    able = (name for name in assignees if is_available(name, record, ctx))
    safe = (name for name in able if standing_of(name, ctx) not in AGENTS or not is_outsiders(ctx))
    return next(safe, OPERATOR)


def merger_of(record: Record, review: Review, ctx: Context) -> str:
    """Its own agent if that may merge, or else another that may, or else the operators."""
    policy, last = ctx.policy, review.turn
    if last and last.to == "merge" and last.predates_table(review.head):
        return last.owner
    names = (owner_named(name, ctx) for name in policy.merge.by)
    allowed = [name for name in names if policy.is_agent_or_lane(name)]
    own = review.maker or owner_named(ctx.subject.author or "", ctx)
    if own in policy.actors and {own, *policy.actors[own].lanes} & set(allowed):
        allowed.insert(0, own)
    return next((name for name in allowed if name not in record.declined), OPERATOR)


def follow_holder(record: Record, _: Observed, ctx: Context) -> Outcome:
    """A reader who is not the App may not have the tasks in view, and goes by the card."""
    review = record.review
    if review is None or record.terminal or ctx.mode == "watching" or not _is_shared(ctx):
        return Outcome(record)
    found = ctx.fact(HOLDERS)
    known = review.evolve(holders=sorted({*review.holders, *found.all}))
    if found.maker and found.maker != review.holder:
        known = _made_by(known, found.maker).evolve(holder=found.maker)
    return Outcome(record if known == review else record.evolve(review=known))


def take_over(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """`/own` on the account that opened it says whose it is, unless it is a reviewer's word."""
    if not (is_command(event, "own") and after.review):
        return None
    actor, review = actor_of(event, ctx), after.review
    if actor is None or not actor.shared or actor.account != ctx.subject.author:
        return None
    took_it = after.owner == actor.name and after.wake != before.wake
    if not took_it or _speaks_as_reviewer(actor, before, review, ctx):
        return None
    return Outcome(after.evolve(review=_made_by(review, actor.name)))


def _speaks_as_reviewer(actor: Actor, before: Record, review: Review, ctx: Context) -> bool:
    if review.turn is None or review.turn.to not in ("review", "permit", "merge"):
        return False
    return review.maker is not None or acts_for(actor, before.owner, ctx)


def _made_by(review: Review, maker: str) -> Review:
    return review.evolve(maker=maker, holders=sorted({*review.holders, maker}))


def _is_shared(ctx: Context) -> bool:
    account = ctx.subject.author or ""
    agents = ctx.policy.agents_on(account)
    return len(agents) > 1 or (bool(agents) and owner_named(account, ctx) not in agents)
