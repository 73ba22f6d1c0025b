"""How a pull request stands, and the turn that passes by itself as that changes."""

from contracts.core.refs import short
from contracts.core.text import as_code
from contracts.record import Record
from contracts.review.model import CHANGES, CHECK_PASSED, NO_POLICY, Bypass, Review, Status, Turn
from contracts.workflow.actors import OPERATOR
from contracts.workflow.events import Merged, Observed, Rebuilt, Reopened
from contracts.workflow.facts import CI, PULL
from contracts.workflow.labels import State
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import Now, Wake
from handlers.core.actors import actor_of, acts_for, owner_named
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import AT_ONCE, Default, pass_turn
from handlers.core.wakes import wake_after
from handlers.review.approvers import voiced
from handlers.review.authors import is_stranded, knows_pushers, with_pushers
from handlers.review.gate import Tally, is_current, protected_paths, tally
from handlers.review.reviewers import is_available, lost_approvers, reviewer_for


def assess(record: Record, _: Observed, ctx: Context) -> Outcome:
    review = record.review
    if review is None or record.terminal:
        return Outcome(record)
    # A personal token may not see who has access, and the card knows better.
    if ctx.mode != "watching":
        if not knows_pushers(review) and _authors_matter(record, review, ctx):
            review = with_pushers(review, ctx)
        review = review.evolve(verdicts=tuple(voiced(v, review, ctx) for v in review.verdicts))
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
    turn = review.turn
    is_chosen = turn is not None and (turn.to, turn.head) == ("review", review.head)
    return not is_chosen or review.pushers_of is not None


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


def follow_turn(record: Record, event: Observed, ctx: Context) -> Outcome:
    """It passes only when something has changed, so `/next` and `/park` hold until then."""
    review = record.review
    if review is None or record.terminal or not record.enrolled:
        return Outcome(record)
    last, (turn, why) = review.turn, _turn(record, review, ctx)
    if turn == last:
        return Outcome(record)
    noted = record.evolve(review=review.evolve(turn=turn))
    action = because(f"to-{turn.to}", head=short(turn.head))
    if last is None and record.owner:
        return Outcome(noted)  # Someone named the owner before the App first looked.
    if last and (last.to, last.owner) == (turn.to, turn.owner):
        is_theirs = record.owner == turn.owner and isinstance(record.wake, Now)
        if is_theirs or turn.to in ("finish", "fix"):
            return Outcome(noted.evolve(action=action) if is_theirs else noted)
    state = State.IN_PROGRESS if turn.to in ("finish", "fix") else State.IN_REVIEW
    wake = record.wake if last is None and record.wake else _wake(turn, event, ctx)
    moved = noted.evolve(state=state)
    passed = pass_turn(moved, turn.owner, why, event.at, ctx, wake=wake, action=action)
    return passed.adding(f"{as_code(turn.owner)} is next.")


def _wake(turn: Turn, event: Observed, ctx: Context) -> Wake | Default:
    """The author of a draft knows that it is unfinished, and is left in peace for a while."""
    return wake_after(event.at, ctx.policy.durations.event_wake) if turn.to == "finish" else AT_ONCE


def _turn(record: Record, review: Review, ctx: Context) -> tuple[Turn, Reason]:
    count, head = tally(review, ctx.policy), review.head
    if fault := _fault(count, review, ctx):
        return Turn(to="fix", owner=_author(record, ctx), head=head), fault
    if review.status == "draft":
        return Turn(to="finish", owner=_author(record, ctx), head=head), because("draft")
    if review.status == "approved":
        return Turn(to="merge", owner=OPERATOR, head=head), because("approved")
    if review.no_policy:
        return Turn(to="review", owner=OPERATOR, head=head), because("needs-policy")
    owner = reviewer_for(record, review, count, ctx)
    return Turn(to="review", owner=owner, head=head), _why_a_review(review, count)


def _why_a_review(review: Review, count: Tally) -> Reason:
    if review.stranded:
        return because("only-authors-left")
    if lost_approvers(review):
        return because("approval-lost")
    return because("needs-operator" if count.has_approvals else "needs-review")


def _fault(count: Tally, review: Review, ctx: Context) -> Reason | None:
    if count.rejections:
        return because("rejected", by=count.rejections[-1].by)
    if count.breaks_policy:
        return because("breaks-policy")
    if review.status != "draft" and _checks_failed(review, ctx):
        return because("checks-failed")
    return None


def _checks_failed(review: Review, ctx: Context) -> bool:
    """A reader who cannot see the checks goes by the card."""
    state, last = ctx.fact(CI).state, review.turn
    if state == "unknown" and ctx.mode == "watching":
        return last is not None and (last.to, last.head) == ("fix", review.head)
    return state == "failed"


def _author(record: Record, ctx: Context) -> str:
    author = ctx.subject.author and owner_named(ctx.subject.author, ctx)
    return author if author and is_available(author, record, ctx) else OPERATOR


def resume_turn(record: Record, _: Reopened, __: Context) -> Outcome:
    if (review := record.review) is None or review.turn is None:
        return Outcome(record)
    return Outcome(record.evolve(review=review.evolve(turn=review.turn.evolve(to="resume"))))


def ask_again(record: Record, _: Rebuilt, __: Context) -> Outcome:
    """Restoring tells nobody, and the labels that it goes by still say whose turn came after."""
    if (review := record.review) is None or not lost_approvers(review):
        return Outcome(record)
    if review.turn and review.turn.to != "review":
        return Outcome(record)
    turn = Turn(to="resume", owner=OPERATOR, head=review.head)
    return Outcome(record.evolve(review=review.evolve(turn=turn)))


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


RULES = Rules(
    "pull-requests",
    Phase.TURNS,
    reactions=(
        (Observed, assess),
        (Observed, follow_turn),
        (Reopened, resume_turn),
        (Rebuilt, ask_again),
        (Merged, judge_merge),
    ),
)
