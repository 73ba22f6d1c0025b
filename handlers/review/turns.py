"""Passing a pull request's turn as its row of the table changes."""

from datetime import datetime

from contracts.core.refs import changes_url, repo_url, short
from contracts.core.text import as_code
from contracts.record import Record
from contracts.review.model import Review, Turn
from contracts.workflow.actors import OPERATOR
from contracts.workflow.events import (
    DraftChanged,
    Merged,
    Observed,
    QueueChanged,
    Rebuilt,
    Remarked,
    Reopened,
    ReviewRequested,
    Talked,
)
from contracts.workflow.facts import CI, PULL
from contracts.workflow.labels import State
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import Now, Wake
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.core.wakes import wake_now
from handlers.core.wording import words
from handlers.review import conversation, makers, status
from handlers.review.reviewers import lost_approvers
from handlers.review.situation import Situation
from handlers.review.table import Row, whose_turn

_INTERRUPTIONS = ("wait", "answer")


def note_obstacles(record: Record, _: Observed, ctx: Context) -> Outcome:
    """GitHub forgets whether it conflicts after each push, and that is no news."""
    if (review := record.review) is None or record.terminal:
        return Outcome(record)
    mergeable, ci = ctx.fact(PULL).mergeable, ctx.fact(CI)
    conflict = review.conflict if mergeable == "unknown" else mergeable == "conflicting"
    failing = tuple(check.name for check in ci.optional)
    if (conflict, failing) == (review.conflict, review.failing):
        return Outcome(record)
    return Outcome(record.evolve(review=review.evolve(conflict=conflict, failing=failing)))


def follow_turn(record: Record, event: Observed, ctx: Context) -> Outcome:
    """It passes only when something has changed, so `/next` and `/park` hold until then."""
    review = record.review
    if review is None or record.terminal or not record.enrolled:
        return Outcome(record)
    it, last = Situation(record, review, ctx), review.turn
    row, turn, why = whose_turn(it)
    if last and _is_same(turn, last):
        return Outcome(record)
    noted = record.evolve(review=review.evolve(turn=turn, interrupted=_interrupted(turn, it)))
    action = because(row.action, head=short(turn.head))
    if last is None and record.owner:
        return Outcome(noted)  # Someone named the owner before the App first looked.
    if last and last.to == turn.to and turn.to != "wait":
        if _is_woken(turn.owner, record):
            return Outcome(noted.evolve(action=action), "" if turn.row == last.row else words(why))
        if _holds(turn, last, record):
            return Outcome(noted)
    wake = (last is None and record.wake) or _wake(row, turn, why, it, event.at)
    moved = noted.evolve(
        state=State.IN_PROGRESS if turn.to in ("finish", "fix") else State.IN_REVIEW
    )
    passed = pass_turn(moved, turn.owner, why, event.at, ctx, wake=wake, action=action)
    return passed.adding(f"{as_code(turn.owner)} is next.")


def _wake(row: Row, turn: Turn, why: Reason, it: Situation, at: datetime) -> Wake:
    if row.waking.wake:
        return row.waking.wake(it, at)
    why = why.evolve(also=_what_changed(turn, it.review))
    return wake_now(at, it.ctx, why).evolve(told=_knows(turn, it))


def _is_same(turn: Turn, last: Turn) -> bool:
    if last.row is None:
        return (turn.to, turn.owner, turn.head) == (last.to, last.owner, last.head)
    return turn == last


def _is_woken(owner: str, record: Record) -> bool:
    return record.owner == owner and isinstance(record.wake, Now)


def _holds(turn: Turn, last: Turn, record: Record) -> bool:
    """Whether what somebody arranged by hand outlasts a change within one duty."""
    if turn.owner != last.owner:
        return record.owner == turn.owner and turn.head == last.head
    is_same_fault = turn.to == "fix" and last.row in (None, turn.row) and turn.cause == last.cause
    return turn.to == "finish" or (is_same_fault and record.owner == turn.owner)


def _interrupted(turn: Turn, it: Situation) -> Turn | None:
    last, remark = it.review.turn, it.review.remark
    if last is None or turn.to not in _INTERRUPTIONS:
        return None
    if last.to in _INTERRUPTIONS:
        return it.review.interrupted
    has_acted = turn.to == "answer" and remark is not None and remark.by == last.owner
    return last if it.record.owner == last.owner and not has_acted else None


def _knows(turn: Turn, it: Situation) -> bool:
    """Whether the owner has heard of this turn: from GitHub, or from the App before a wait."""
    last, before, remark = it.review.turn, it.review.interrupted, it.review.remark
    if turn.to == "answer" or (turn.row == "rejected" and _rejected_it(turn.owner, it)):
        return True
    if last and last.to == "answer" and remark:
        if (turn.to, turn.owner) == ("review", remark.by):
            return True
        if turn.to == "fix" and _is_woken(turn.owner, it.record):
            return turn.row == "rejected"
    if before is None or (before.to, before.owner) != (turn.to, turn.owner):
        return False
    return turn.to == "review" or (before.head == turn.head and before.row in (None, turn.row))


def _rejected_it(name: str, it: Situation) -> bool:
    """A bot's assignee is often its reviewer too."""
    return all(verdict.by == name for verdict in it.count.rejections)


def _what_changed(turn: Turn, review: Review) -> tuple[Reason, ...]:
    return tuple(
        because("changed-since", url=changes_url(url, verdict.sha, review.head))
        for verdict in review.verdicts
        if (turn.to, turn.owner) == ("review", verdict.by)
        and verdict.sha is not None
        and verdict.sha != review.head
        and repo_url(url := verdict.url or "")
    )


def resume_turn(record: Record, _: Reopened, __: Context) -> Outcome:
    if (review := record.review) is None or review.turn is None:
        return Outcome(record)
    turn = Turn(to="resume", owner=review.turn.owner, head=review.turn.head)
    return Outcome(record.evolve(review=review.evolve(turn=turn, interrupted=None)))


def ask_again(record: Record, _: Rebuilt, __: Context) -> Outcome:
    """Restoring tells nobody, and the labels that it goes by still say whose turn came after."""
    if (review := record.review) is None or not lost_approvers(review):
        return Outcome(record)
    if review.turn and review.turn.to != "review":
        return Outcome(record)
    turn = Turn(to="resume", owner=OPERATOR, head=review.head)
    return Outcome(record.evolve(review=review.evolve(turn=turn)))


RULES = Rules(
    "pull-requests",
    Phase.TURNS,
    reactions=(
        (Observed, makers.follow_holder),
        (Observed, status.assess),
        (Observed, note_obstacles),
        (Observed, follow_turn),
        (Remarked, conversation.remarked),
        (Talked, conversation.talked),
        (ReviewRequested, conversation.review_requested),
        (DraftChanged, conversation.drafted),
        (QueueChanged, conversation.queue_changed),
        (Reopened, resume_turn),
        (Rebuilt, ask_again),
        (Merged, status.judge_merge),
    ),
    consequences=(makers.take_over,),
)
