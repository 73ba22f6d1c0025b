"""Who gets the turn when a pull request waits for a review."""

from collections.abc import Iterator

from contracts.record import Record
from contracts.review.model import REMARKED, Review
from contracts.workflow.actors import OPERATOR
from contracts.workflow.facts import PULL
from handlers.core.actors import is_operator, owner_named, standing_of
from handlers.core.context import Context
from handlers.review.authors import agent_authors, authors, possible_approvers
from handlers.review.gate import COUNTED, PEOPLE, Tally


def reviewer_for(record: Record, review: Review, count: Tally, ctx: Context) -> str:
    names = _candidates(review, count, ctx)
    able = (name for name in names if _can_review(name, record, review, count, ctx))
    chosen = next(able, OPERATOR)
    return _operator_or_stand_in(record, review, count, ctx) if chosen == OPERATOR else chosen


def is_available(name: str, record: Record, ctx: Context) -> bool:
    return name not in record.declined and standing_of(name, ctx) != "unknown"


def lost_approvers(review: Review) -> list[str]:
    """Those whose approval of the head went with a lost card."""
    lost = (v for v in review.verdicts if v.void == "rebuilt" and v.sha == review.head)
    return [verdict.by for verdict in lost if verdict.voice in COUNTED]


def _candidates(review: Review, count: Tally, ctx: Context) -> Iterator[str]:
    """Lost approvers, whoever has it now, those requested, earlier ones, and the policy's."""
    wanted = COUNTED if count.others_missing else PEOPLE
    earlier = [verdict.by for verdict in reversed(count.stale) if verdict.voice in wanted]
    yield from (name for name in earlier if name in lost_approvers(review))
    requested = [owner_named(name, ctx) for name in ctx.fact(PULL).requested]
    if (last := review.turn) and last.to == "review":
        remarked = [owner_named(name, ctx) for name in ctx.fact(REMARKED)]
        if last.owner in (requested or remarked):
            yield last.owner
    yield from requested
    yield from earlier
    yield from (owner_named(name, ctx) for name in ctx.policy.review.reviewers)


def _can_review(name: str, record: Record, review: Review, count: Tally, ctx: Context) -> bool:
    policy = ctx.policy
    spoken = {verdict.by for verdict in count.approvals + count.unheard}
    lanes = {lane for by in spoken & policy.actors.keys() for lane in policy.actors[by].lanes}
    if name in spoken | lanes or _wrote_it(name, review, ctx):
        return False
    if not is_available(name, record, ctx):
        return False
    is_person = standing_of(name, ctx) == "person"
    return not count.has_approvals or (is_person and is_operator(name, ctx))


def _wrote_it(name: str, review: Review, ctx: Context) -> bool:
    """A lane did, once pushes have made authors of all its agents."""
    if name in {owner_named(account, ctx) for account in authors(review, ctx)}:
        return True
    agents = {each for each, agent in ctx.policy.actors.items() if name in (each, *agent.lanes)}
    return bool(review.pushers and agents) and agents <= agent_authors(review, ctx)


def _operator_or_stand_in(record: Record, review: Review, count: Tally, ctx: Context) -> str:
    """If pushes have left no operator who can approve, it is someone who can."""
    if not review.pushers or review.stranded or ctx.policy.review.self == "attested":
        return OPERATOR
    if ctx.mode == "watching":  # A personal token may not see who has access.
        return review.turn.owner if review.turn and review.turn.to == "review" else OPERATOR
    people = possible_approvers(review, count, ctx)
    if any(people.values()):
        return OPERATOR
    return next((name for name in people if name not in record.declined), OPERATOR)
