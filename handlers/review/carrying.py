"""Verdicts that follow a change to a new head: rejections always, approvals by `review.carry`."""

from collections.abc import Callable

from contracts.core.refs import Sha, short
from contracts.core.text import as_code
from contracts.record import Record
from contracts.review.model import Review, Verdict
from contracts.review.same_change import BEFORE_MERGES, SAME_CHANGE
from contracts.workflow.events import ForcePushed, Observed
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.review.authors import revision_of

MOST_CARRIED = 5
"""Former heads that a rejection keeps. A new head may be compared with each."""


def carry_verdicts(record: Record, _: Observed, ctx: Context) -> Outcome:
    """It runs before the gate judges a new head, so that head never passes in between."""
    return _rebinding(record, lambda verdict, review: carried(verdict, review, ctx))


def carry_through(record: Record, event: ForcePushed, ctx: Context) -> Outcome:
    """The head that this replaced can be a link in the chain, though the App never saw it."""
    return _rebinding(record, lambda verdict, review: _through(verdict, event.before, review, ctx))


def _through(verdict: Verdict, head: Sha | None, review: Review, ctx: Context) -> Verdict:
    if verdict.approves or head is None or verdict.sha in (None, review.head, head):
        return verdict
    return _rebound(verdict, head) if _stands_on(head, verdict, ctx) else verdict


def carried(verdict: Verdict, review: Review, ctx: Context) -> Verdict:
    """The verdict, bound to the head if it holds for it."""
    if verdict.approves and not carries_approvals(ctx):
        return verdict.evolve(sha=as_read(verdict), carried=()) if verdict.carried else verdict
    if verdict.sha in (None, review.head) or verdict.compared == revision_of(review):
        return verdict
    if not verdict.approves:
        holds = _stands_on(review.head, verdict, ctx)
    elif verdict.void in (None, "rebuilt") and verdict.base == review.base:
        # One that was lost with the card stays void, and its reviewer is asked again.
        holds = _same(as_read(verdict), review.head, ctx)
    else:
        return verdict
    if holds is None:
        return verdict
    return _rebound(verdict, review.head) if holds else verdict.evolve(compared=revision_of(review))


def carries_approvals(ctx: Context) -> bool:
    return ctx.policy.review.carry == "same-change"


def as_read(verdict: Verdict) -> Sha | None:
    """The commit that the reviewer had before them."""
    return verdict.carried[0] if verdict.carried else verdict.sha


def _stands_on(head: Sha, rejection: Verdict, ctx: Context) -> bool | None:
    """A merge of the base can alter the change, so each head that it stood on is rejected too."""
    rejected = (rejection.sha, *rejection.carried)
    if head in rejected:
        return True
    beneath = ctx.fact(BEFORE_MERGES, head)
    if beneath and any(sha in rejected for sha in beneath):
        return True
    answers: list[object] = [beneath]
    for new in (head, *(beneath or ())[-1:]):
        for old in rejected:
            answers.append(_same(old, new, ctx))
            if answers[-1]:
                return True
    return None if None in answers else False


def _same(old: Sha | None, new: Sha, ctx: Context) -> bool | None:
    return old == new or ctx.fact(SAME_CHANGE, f"{old}..{new}")


def _rebound(verdict: Verdict, head: Sha) -> Verdict:
    first, *later = dict.fromkeys((*verdict.carried, verdict.sha))
    kept = [] if verdict.approves else later[1 - MOST_CARRIED :]
    return verdict.evolve(sha=head, carried=(first, *kept), compared=None)


def _rebinding(record: Record, rebind: Callable[[Verdict, Review], Verdict]) -> Outcome:
    if (review := record.review) is None or record.terminal:
        return Outcome(record)
    verdicts = tuple(rebind(verdict, review) for verdict in review.verdicts)
    if verdicts == review.verdicts:
        return Outcome(record)
    moves = (describe_carry(old, new) for old, new in zip(review.verdicts, verdicts, strict=True))
    changed = record.evolve(review=review.evolve(verdicts=verdicts))
    return Outcome(changed, " ".join(filter(None, moves)))


def describe_carry(old: Verdict, new: Verdict) -> str:
    """The ledger's sentence, if the verdict is now bound to another commit."""
    if not (old.sha and new.sha) or old.sha == new.sha:
        return ""
    by, was, now = as_code(new.by), f"`{short(old.sha)}`", f"`{short(new.sha)}`"
    if not new.approves:
        return f"The rejection of {was} by {by} stands on {now}."
    if new.void:
        return ""
    if new.carried:
        return f"The approval of {was} by {by} passes to {now}, which makes the same change."
    return f"The policy no longer carries approvals, so that of {by} is of {now} alone."
