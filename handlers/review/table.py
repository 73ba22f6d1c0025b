"""Whose turn a pull request is. The first row that applies decides, and the docs print them."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from contracts.review.model import Duty, Turn
from contracts.workflow.actors import AGENTS, OPERATOR
from contracts.workflow.reasons import Reason
from contracts.workflow.wakes import At, OnItems, Wake
from handlers.core.actors import standing_of
from handlers.core.wakes import wake_after
from handlers.review.makers import author_of, merger_of
from handlers.review.reviewers import reviewer_for
from handlers.review.situation import CHECKS_START
from handlers.review.situation import Situation as It


class Party(NamedTuple):
    text: str
    name: Callable[[It], str]


class Waking(NamedTuple):
    text: str
    wake: Callable[[It, datetime], Wake] | None = None
    """None wakes the owner now."""


def _reviewer(it: It) -> str:
    return OPERATOR if it.review.no_policy else reviewer_for(it.record, it.review, it.count, it.ctx)


def _maintainer(it: It) -> str:
    name = _reviewer(it)
    return OPERATOR if standing_of(name, it.ctx) in AGENTS else name


def _checks_end(it: It, at: datetime) -> Wake:
    """The event `ci` would call the author just as the turn passes on, so this is a time."""
    return At(kind="time", since=at, at=it.waits_since + it.patience, spelling="ci")


def _checks_start(it: It, at: datetime) -> Wake:
    return At(kind="time", since=at, at=it.review.seen_at + CHECKS_START, spelling="ci")


def _in_time(it: It, at: datetime) -> Wake:
    return wake_after(at, it.ctx.policy.durations.event_wake)


def _base_ends(it: It, at: datetime) -> Wake:
    return OnItems(kind="pr", since=at, items=[it.pull.stacked_on])


AUTHOR = Party("the author", lambda it: author_of(it.record, it.review, it.ctx))
REVIEWER = Party("the reviewer", _reviewer)
MAINTAINER = Party("the reviewer, or `operator` for an agent", _maintainer)
MERGER = Party("the merger", lambda it: merger_of(it.record, it.review, it.ctx))

NOW = Waking("now")
LATER = Waking("after `durations.event_wake`", _in_time)
CHECKS = Waking("once the row above applies", _checks_end)
SOON = Waking("never; the row lasts two minutes", _checks_start)
BASE = Waking("when that one merges or closes", _base_ends)


class Row(NamedTuple):
    """`name` is stored, so it never changes."""

    name: str
    text: str
    applies: Callable[[It], Reason | None]
    party: Party
    waking: Waking
    to: Duty
    action: str


# fmt: off
ROWS = (
    Row("rejected", "is rejected, and that reviewer has not been asked again",
        It.rejected, AUTHOR, NOW, "fix", "to-fix"),
    Row("policy", "breaks the policy file",
        It.breaks_policy, AUTHOR, NOW, "fix", "to-fix"),
    Row("queued", "is in the merge queue",
        It.queued, MERGER, LATER, "wait", "to-see-merged"),
    Row("conflict", "conflicts with its base, and is not a draft",
        It.conflicts, AUTHOR, NOW, "fix", "to-resolve-conflict"),
    Row("ejected", "was thrown out of the merge queue, and is not a draft",
        It.ejected, AUTHOR, NOW, "fix", "to-fix"),
    Row("failed", "fails a check that counts, and is not a draft",
        It.failed, AUTHOR, NOW, "fix", "to-fix"),
    Row("remark", "has review comments, and no push, reply or request since",
        It.remarked, AUTHOR, NOW, "answer", "to-answer-review"),
    Row("approved-draft", "is a bot's draft, and the review that was asked for approved it",
        It.approved_draft, AUTHOR, NOW, "fix", "to-mark-ready"),
    Row("draft", "is a draft, unless a bot made it and a review is asked for",
        It.draft, AUTHOR, LATER, "finish", "to-finish"),
    Row("held", "has a workflow that waits for permission to run",
        It.held, MAINTAINER, NOW, "permit", "to-permit"),
    Row("not-rerun", "has a required check that was cancelled `durations.grace` ago",
        It.not_rerun, AUTHOR, NOW, "fix", "to-rerun"),
    Row("cancelled", "has a required check that was cancelled more recently",
        It.cancelled, AUTHOR, CHECKS, "wait", "to-see-checks"),
    Row("late", "has waited six hours for a check that counts",
        It.late, AUTHOR, NOW, "fix", "to-look-into-checks"),
    Row("running", "waits for a check that counts",
        It.running, AUTHOR, CHECKS, "wait", "to-see-checks"),
    Row("expected", "has no approval or checks yet, after a push over failed or unfinished checks",
        It.expected, AUTHOR, SOON, "wait", "to-see-checks"),
    Row("review", "lacks an approval",
        It.unapproved, REVIEWER, NOW, "review", "to-review"),
    Row("stacked", "is based on another open pull request",
        It.stacked, MERGER, BASE, "wait", "to-merge"),
    Row("auto-merge", "has auto-merge on",
        It.merges_itself, MERGER, LATER, "wait", "to-see-merged"),
    Row("approved", "is approved",
        It.approved, MERGER, NOW, "merge", "to-merge"),
)
# fmt: on

_OF_CHECKS = (It.not_rerun, It.cancelled, It.late, It.running)
_ADDED_LATER = (*_OF_CHECKS, It.conflicts)


def whose_turn(it: It) -> tuple[Row, Turn, Reason]:
    row, why = next((row, why) for row in _rows(it) if (why := row.applies(it)))
    review = it.review
    cause = {"remark": review.remark, "ejected": review.ejection}.get(row.name)
    turn = Turn(
        to=row.to,
        owner=row.party.name(it),
        head=review.head,
        row=row.name,
        cause=cause.id if cause else "",
        since=it.waits_since if row.applies in _OF_CHECKS else None,
    )
    return row, turn, why


def _rows(it: It) -> list[Row]:
    """A review that began under the first rules goes on, so that an upgrade calls nobody."""
    last = it.review.turn
    goes_on = last and last.to == "review" and last.predates_table(it.review.head)
    is_spared = goes_on and it.review.status != "approved"
    return [row for row in ROWS if not (is_spared and row.applies in _ADDED_LATER)]
