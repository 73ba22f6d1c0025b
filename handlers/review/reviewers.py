"""Who gets the turn when a pull request waits for a review."""

from collections.abc import Iterator
from datetime import datetime

from contracts.record import Record
from contracts.review.model import REMARKED, Review, Turn
from contracts.workflow.actors import AGENTS, OPERATOR
from contracts.workflow.facts import PERMISSION, PULL
from handlers.core.actors import is_operator, owner_named, standing_of
from handlers.core.context import Context
from handlers.core.teams import access_of, away, is_member, is_unseen
from handlers.review.authors import (
    agent_authors,
    an_operator_can_approve,
    authors,
    possible_approvers,
    unable_to_approve,
)
from handlers.review.gate import BY_PEOPLE, COUNTED, Tally, tally
from handlers.review.makers import is_available, is_outsiders


def reviewer_for(record: Record, review: Review, count: Tally, ctx: Context) -> str:
    if (last := review_turn_on_head(review)) and is_unseen(last.owner, ctx):
        return last.owner
    chosen = next(_able(record, review, count, ctx), OPERATOR)
    return _operator_or_stand_in(record, review, count, ctx) if chosen == OPERATOR else chosen


def next_reviewers(record: Record, ctx: Context) -> list[str]:
    """Who else could review it now, best first. The operators come after them all."""
    if (review := record.review) is None:
        return []
    able = _able(record, review, tally(review, ctx.policy), ctx)
    return [name for name in able if name not in (record.owner, OPERATOR)]


def requested(ctx: Context) -> list[str]:
    """Those whom GitHub lists as owing a review. A review of any sort ends the request."""
    pull = ctx.fact(PULL)
    return [*(owner_named(name, ctx) for name in pull.requested), *pull.teams]


def review_turn_on_head(review: Review) -> Turn | None:
    turn = review.turn
    return turn if turn and (turn.to, turn.head) == ("review", review.head) else None


def lost_approvers(review: Review) -> list[str]:
    """Those whose approval of the head went with a lost card."""
    lost = (v for v in review.verdicts if v.void == "rebuilt" and v.sha == review.head)
    return [verdict.by for verdict in lost if verdict.voice in COUNTED]


def critics(review: Review) -> dict[str, datetime]:
    """Those who asked something of the author and have not approved since, the latest first."""
    said = [(verdict.at, verdict.by) for verdict in review.verdicts if not verdict.approves]
    if remark := review.remark:
        answered = any(v.by == remark.by and v.at >= remark.at for v in review.verdicts)
        said += [] if answered else [(remark.at, remark.by)]
    return dict(reversed({name: at for at, name in sorted(said)}.items()))


def without_invitation(review: Review, name: str) -> Review:
    """An invitation is good for one review, or an outsider's reply would call the agent back."""
    return review.evolve(invited={k: head for k, head in review.invited.items() if k != name})


def _able(record: Record, review: Review, count: Tally, ctx: Context) -> Iterator[str]:
    """A team that a member has approved for comes last, should more approvals be needed."""
    names = dict.fromkeys(_candidates(review, count, ctx))
    in_order = sorted(names, key=lambda name: _has_approved(name, count, ctx))
    return (name for name in in_order if _can_review(name, record, review, count, ctx))


def _has_approved(team: str, count: Tally, ctx: Context) -> bool:
    approvers = (verdict.account for verdict in count.approvals if verdict.voice in BY_PEOPLE)
    return ctx.policy.is_team(team) and any(is_member(it, team, ctx) for it in approvers)


def _candidates(review: Review, count: Tally, ctx: Context) -> Iterator[str]:
    wanted = COUNTED if count.others_missing else BY_PEOPLE
    earlier = [verdict.by for verdict in reversed(count.stale) if verdict.voice in wanted]
    yield from (name for name in earlier if name in lost_approvers(review))
    last = next((t for t in (review.turn, review.interrupted) if t and t.to == "review"), None)
    if not (last and last.predates_table(review.head)):
        yield from _in_conversation(review, ctx)
    remarked = [owner_named(name, ctx) for name in ctx.fact(REMARKED)]
    if last and last.owner in (requested(ctx) or remarked):
        yield last.owner
    yield from requested(ctx)
    yield from earlier
    yield from (owner_named(name, ctx) for name in ctx.policy.review.reviewers)


def _in_conversation(review: Review, ctx: Context) -> list[str]:
    """An answer goes back to whoever asked for it, unless only others have been asked since."""
    if not (spoke := critics(review)):
        return []
    since = max(spoke.values())
    anew = [name for name in requested(ctx) if name in review.asked and review.asked[name] >= since]
    return [*(name for name in spoke if name in anew), *anew, *spoke]


def _can_review(name: str, record: Record, review: Review, count: Tally, ctx: Context) -> bool:
    policy = ctx.policy
    spoken = {verdict.by for verdict in count.approvals + count.unheard}
    lanes = {lane for by in spoken & policy.actors.keys() for lane in policy.actors[by].lanes}
    if name in spoken | lanes or name in record.passed_over or _wrote_it(name, review, ctx):
        return False
    if not is_available(name, record, ctx) or _card_knows_better(name, review, ctx):
        return False
    standing = standing_of(name, ctx)
    if standing == "team":
        return _team_can_review(name, record, review, count, ctx)
    if standing == "outsider":
        return False
    if standing in AGENTS and is_outsiders(ctx) and review.invited.get(name) != review.head:
        return False
    if not count.has_approvals or any(verdict.by == name for verdict in count.rejections):
        return True
    return standing == "person" and is_operator(name, ctx)


def _team_can_review(team: str, record: Record, review: Review, count: Tally, ctx: Context) -> bool:
    can_lift = any(is_member(verdict.account, team, ctx) for verdict in count.rejections)
    if count.has_approvals and not can_lift and team not in ctx.policy.operators:
        return False
    unable = {*unable_to_approve(review, count, ctx), *record.declined, *record.passed_over}
    return access_of(team, ctx, unable | away(ctx)) == "write"


def _card_knows_better(name: str, review: Review, ctx: Context) -> bool:
    """A personal token may not see the access for which the App passed someone over."""
    if ctx.mode != "watching" or (turn := review_turn_on_head(review)) is None:
        return False
    is_other_person = name != turn.owner and standing_of(name, ctx) == "person"
    return is_other_person and ctx.fact(PERMISSION, name) == "hidden"


def _wrote_it(name: str, review: Review, ctx: Context) -> bool:
    """A lane did if none of its agents' approvals would count."""
    if name in {owner_named(account, ctx) for account in authors(review, ctx)}:
        return True
    agents = set(ctx.policy.agents_for(name))
    is_known = bool(review.pushers or review.maker)
    return is_known and bool(agents) and agents <= agent_authors(review, ctx)


def _operator_or_stand_in(record: Record, review: Review, count: Tally, ctx: Context) -> str:
    """If pushes have left no operator who can approve, it is someone who can."""
    if not review.pushers or review.stranded or ctx.policy.review.self == "attested":
        return OPERATOR
    if ctx.mode == "watching":  # A personal token may not see who has access.
        return review.reviewer or OPERATOR
    if an_operator_can_approve(review, count, ctx):
        return OPERATOR
    people = possible_approvers(review, count, ctx)
    unwilling = (*record.declined, *record.passed_over)
    return next((name for name in people if name not in unwilling), OPERATOR)
