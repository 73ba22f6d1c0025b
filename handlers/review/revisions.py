"""Following a pull request's head and base, and proving what a reviewer had before them."""

import re
from collections.abc import Callable
from datetime import datetime

from contracts.core.base import InputError
from contracts.core.refs import Sha, short
from contracts.core.text import as_code
from contracts.record import Record
from contracts.review.model import IN_PLACE, Doubt, ForcePush, Review, Verdict
from contracts.review.same_change import FULL_SHA, SAME_CHANGE
from contracts.workflow.events import BaseChanged, Event, ForcePushed
from contracts.workflow.facts import AGE, PULL
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.review.authors import knows_pushers, revision_of
from handlers.review.carrying import as_read, carries_approvals

MOST_EARLIER = 30
FULL = 40
_SHA = re.compile(r"[0-9a-f]{7,40}")


def follow_head(record: Record, event: Event, ctx: Context) -> Outcome:
    """A look shows the head of now, even at an older event, so `seen_at` is never the event's."""
    if not ctx.subject.is_pull:
        return Outcome(record)
    pull, review = ctx.fact(PULL), record.review
    if review is None:
        if pull.merged and ctx.fact(AGE) == "old":
            return Outcome(record)
        return Outcome(
            record.evolve(review=Review(head=pull.head, base=pull.base, seen_at=ctx.now))
        )
    if (review.head, review.base) == (pull.head, pull.base):
        return Outcome(record)
    moved = review.evolve(base=pull.base, changes=None)
    if review.head == pull.head:
        return Outcome(record.evolve(review=moved))
    moved = _remembering(moved.evolve(head=pull.head, seen_at=ctx.now), review.head)
    return Outcome(
        record.evolve(review=moved).moved(event.at), f"The head is `{short(pull.head)}`."
    )


def force_pushed(record: Record, event: ForcePushed, ctx: Context) -> Outcome:
    """GitHub may have moved earlier reviews to the new head. A command names its own SHA."""
    former, record = record.review, follow_head(record, event, ctx).record
    if (review := record.review) is None:
        return Outcome(record)

    def is_affected(verdict: Verdict) -> bool:
        came_after = verdict.at > event.at and verdict.sha == event.after
        return verdict.via == "review" and not (came_after or _may_be_carried(verdict, event, ctx))

    review = _remembering(_voiding(review, "force-push", is_affected), event.before, event.after)
    review = review.evolve(seen_at=ctx.now, forced=ForcePush(at=event.at, to=event.after))
    if former and _adds_no_author(event, former, review, ctx):
        review = review.evolve(pushers_of=revision_of(review))
    to = f" to `{short(event.after)}`" if event.after else ""
    return Outcome(record.evolve(review=review), f"Force-pushed{to}.")


def _may_be_carried(verdict: Verdict, event: ForcePushed, ctx: Context) -> bool:
    """A review can have been bound wrongly only to a head that left and came back."""
    came_back = as_read(verdict) in (event.after, ctx.fact(PULL).head)
    return carries_approvals(ctx) and (verdict.sha == event.before or not came_back)


def _adds_no_author(event: ForcePushed, former: Review, review: Review, ctx: Context) -> bool:
    """Then the branch's pushes need not be read again to choose a reviewer."""
    is_only_move = (event.before, event.after, former.base) == (
        former.head,
        review.head,
        review.base,
    )
    return is_only_move and knows_pushers(former) and event.account == ctx.subject.author


def base_changed(record: Record, event: BaseChanged, _: Context) -> Outcome:
    if (review := record.review) is None:
        return Outcome(record)
    review = _voiding(review, "base-change", lambda verdict: verdict.at <= event.at)
    review = review.evolve(changes=None)
    return Outcome(record.evolve(review=review), f"The base became {as_code(event.after)}.")


def _voiding(review: Review, doubt: Doubt, is_affected: Callable[[Verdict], bool]) -> Review:
    verdicts = tuple(
        verdict.evolve(void=doubt) if verdict.approves and is_affected(verdict) else verdict
        for verdict in review.verdicts
    )
    return review.evolve(verdicts=verdicts)


def _remembering(review: Review, *shas: Sha | None) -> Review:
    known = dict.fromkeys(sha for sha in (*review.earlier, *shas) if sha and sha != review.head)
    return review.evolve(earlier=tuple(known)[-MOST_EARLIER:])


def was_in_place(review: Review, at: datetime, ctx: Context) -> bool:
    """Whether the head came before `at`. Stamps are whole seconds, so a tie is doubt.

    The exception is an earlier pass: it saw this head, and did not yet see what happened at `at`.
    """
    if review.seen_at < ctx.now and review.seen_at.replace(microsecond=0) <= at:
        return True
    forced = review.forced
    if forced and forced.to == review.head:
        return forced.at < at
    since = ctx.fact(IN_PLACE, forced.at.isoformat() if forced else "")
    return since is not None and since < at


def revision_named(typed: str, review: Review, ctx: Context, or_unseen: bool) -> Sha:
    """A head that came and went during an outage, or that a lost card knew, is unseen.

    A rebuilt card takes an approval that may have been carried, to know whom to ask again.
    """
    head = f"The head is `{review.head}`."
    if not _SHA.fullmatch(typed):
        raise InputError(f"Name the commit that you read, by 7 or more characters. {head}")
    judged = filter(None, map(as_read, review.verdicts))
    matches = [sha for sha in {review.head, *review.earlier, *judged} if sha.startswith(typed)]
    if len(matches) > 1:
        raise InputError(f"`{typed}` fits more than one revision. Give the full SHA. {head}")
    if matches:
        return matches[0]
    if or_unseen or (ctx.mode == "restoring" and carries_approvals(ctx)):
        sha = Sha(typed) if len(typed) == FULL else ctx.fact(FULL_SHA, typed)
        if sha and (or_unseen or ctx.fact(SAME_CHANGE, f"{sha}..{review.head}")):
            return sha
    raise InputError(f"`{typed}` is not a head that this pull request is known to have had. {head}")
