"""Verdicts. Each is bound to a head and a base when first seen. Only `carrying` moves it."""

from typing import Any

from contracts.core.base import InputError
from contracts.core.refs import Sha, short
from contracts.core.text import as_code, plain
from contracts.record import Record
from contracts.review.model import Review, Verdict
from contracts.workflow.events import (
    BaseChanged,
    Dismissed,
    Event,
    ForcePushed,
    Observed,
    Reviewed,
)
from handlers.core.actors import actor_of, can_write
from handlers.core.context import Context
from handlers.core.rule import Call, Command, Outcome, Phase, Rules, reply
from handlers.review import carrying, revisions
from handlers.review.approvers import may_lift, with_approver
from handlers.review.authors import with_pushers
from handlers.review.gate import is_current, tally
from handlers.review.reviewers import without_invitation

_OTHER_WAYS = "Use the inbox or a code, ask someone else, or set `review: {self: attested}`."
_CANNOT_APPROVE = {
    "author": f"An author's approval of their own change does not count. {_OTHER_WAYS}",
    "shared": f"Agents share this account, so its word is not a person's. {_OTHER_WAYS}",
}


def approve(record: Record, call: Call, ctx: Context) -> Outcome:
    if not call.actor.vouched:  # A person whom the App vouches for counts, author or not.
        record = _with_authors(record, _named(record, call, ctx, approves=True), ctx)
    verdict = _commanded(record, call, ctx, approves=True)
    review = _review(record)
    withdraws = any(each.by == verdict.by for each in tally(review, ctx.policy).rejections)
    if call.actor.kind == "person" and verdict.voice in _CANNOT_APPROVE and not withdraws:
        raise InputError(_CANNOT_APPROVE[verdict.voice])
    # Seven characters are few enough to forge, in a commit pushed after the comment.
    abbreviated, names_head = _typed_sha(call) != verdict.sha, is_current(verdict, review)
    if abbreviated and names_head and not revisions.was_in_place(review, call.at, ctx):
        raise InputError("The head may be newer than the comment. Give the full SHA.")
    if abbreviated and not names_head and carrying.carries_approvals(ctx):
        verdict = verdict.evolve(void=verdict.void or "unproven")
    return _answered(record, verdict, call, ctx)


def reject(record: Record, call: Call, ctx: Context) -> Outcome:
    verdict, reason = _commanded(record, call, ctx, approves=False), call.split()[1]
    if not reason:
        raise InputError("Say what must change, on the same line.")
    return _answered(record, verdict, call, ctx, reason)


def _typed_sha(call: Call) -> str:
    return call.split()[0].strip("`.")


def _review(record: Record) -> Review:
    if record.review is None:
        raise InputError("This pull request is merged.")
    return record.review


def _named(record: Record, call: Call, ctx: Context, approves: bool) -> Sha:
    or_unseen = call.actor.vouched or not approves
    return revisions.revision_named(_typed_sha(call), _review(record), ctx, or_unseen)


def _with_authors(record: Record, sha: Sha | None, ctx: Context) -> Record:
    """It asks even if the card knows: GitHub's list of pushes may have lagged then."""
    review = _review(record)
    known = with_pushers(review, ctx) if sha == review.head and not record.terminal else review
    return record if known == review else record.evolve(review=known)


def _commanded(record: Record, call: Call, ctx: Context, approves: bool) -> Verdict:
    review, sha = _review(record), _named(record, call, ctx, approves)
    via = "answer" if call.actor.vouched else "command"
    word = {"id": call.event.comment, "by": call.actor.name, "via": via}
    return _new_verdict(review, call.event, ctx, **word, approves=approves, sha=sha)


def _answered(record: Record, verdict: Verdict, call: Call, ctx: Context, why: str = "") -> Outcome:
    outcome, head = _recorded(record, verdict, ctx, why), _review(record).head
    kept = _review(outcome.record).verdicts
    if verdict.sha == head or any((it.id, it.sha) == (verdict.id, head) for it in kept):
        return outcome
    opening = "Nothing changes:" if outcome.record is record else "Recorded, but"
    text = f"{opening} the head is now `{head}`, and only a verdict on the head counts."
    return outcome._replace(effects=(reply(call.event, text),))


def reviewed(record: Record, event: Reviewed, ctx: Context) -> Outcome:
    review, actor = record.review, actor_of(event, ctx)
    if review is None or actor is None or not can_write(actor, ctx):
        return Outcome(record)
    if event.state == "dismissed":
        return _without(
            record, [verdict for verdict in review.verdicts if verdict.by == actor.name]
        )
    word = {"by": actor.name, "via": "review"}
    if event.state == "changes_requested":
        sha = event.commit or review.head
        return _recorded(
            record, _new_verdict(review, event, ctx, **word, approves=False, sha=sha), ctx
        )
    record = _with_authors(record, event.commit, ctx)
    verdict = _new_verdict(_review(record), event, ctx, **word, approves=True, sha=event.commit)
    names_head = event.commit == review.head and not record.terminal
    if verdict.void or (names_head and revisions.was_in_place(review, event.at, ctx)):
        return _recorded(record, verdict, ctx)
    outcome = _recorded(record, verdict.evolve(void="unproven"), ctx)
    if not (names_head and record.enrolled and outcome.record is not record):
        return outcome
    text = (
        f"Nothing proves that `{short(review.head)}` was the head when {as_code(actor.name)} "
        f"approved, so that review does not count. Review again, or post `/approve {review.head}`."
    )
    return outcome._replace(effects=(reply(event, text),))


def dismissed(record: Record, event: Dismissed, ctx: Context) -> Outcome:
    verdicts = record.review.verdicts if record.review else ()
    verdict = next((each for each in verdicts if each.id == event.review), None)
    if verdict is None or verdict.approves:
        return _without(record, [verdict] if verdict else [])
    record = _with_authors(record, verdict.sha, ctx)
    if may_lift(verdict, event.account, review := _review(record), ctx):
        return _without(record, [verdict])
    if not (is_current(verdict, review) and record.enrolled) or record.terminal:
        return Outcome(record)
    reason = f"The rejection by {as_code(verdict.by)} stands: an author or agent cannot dismiss it."
    text = f"{reason} It ends when {as_code(verdict.by)} approves, or with new work."
    return Outcome(record, reason, (reply(event, text),))


def _new_verdict(review: Review, event: Event, ctx: Context, **word: Any) -> Verdict:
    origin = {"id": event.id, "at": event.at, "account": event.account, "url": event.url}
    void = "rebuilt" if ctx.mode == "restoring" and word["approves"] else None
    verdict = Verdict.model_validate(origin | word | {"base": review.base, "void": void})
    return with_approver(verdict, review, ctx)


def _recorded(record: Record, verdict: Verdict, ctx: Context, why: str = "") -> Outcome:
    """An actor's latest verdict stands."""
    review = _review(record)
    standing = (old for old in review.verdicts if old.by == verdict.by and is_current(old, review))
    if verdict.approves and any(_says_less(verdict, old, review, ctx) for old in standing):
        return Outcome(record)
    others = (old for old in review.verdicts if old.by != verdict.by)
    bound = carrying.carried(verdict, review, ctx)
    if bound.approves and bound.carried:
        review = with_pushers(review, ctx)
        bound = with_approver(bound, review, ctx)
    review = without_invitation(review, verdict.by).evolve(verdicts=(*others, bound))
    changed = record.evolve(review=review)
    deed = "approved" if verdict.approves else "rejected"
    what = f"`{short(verdict.sha)}`" if verdict.sha else "an unknown commit"
    ending = f": {plain(why)}" if why else "."
    said = Outcome(changed, f"{as_code(verdict.by)} {deed} {what}{ending}")
    return said.adding(carrying.describe_carry(verdict, bound))


def _says_less(new: Verdict, old: Verdict, review: Review, ctx: Context) -> bool:
    """Approving a former head, or this one again in a weaker way, takes nothing back."""
    if new.sha != old.sha:
        return revisions.was_in_place(review, new.at, ctx)
    is_weaker = new.void is not None or (old.via == "answer" and new.voice != "person")
    return old.approves and is_weaker


def _without(record: Record, gone: list[Verdict]) -> Outcome:
    if not gone:
        return Outcome(record)
    review = _review(record)
    kept = tuple(verdict for verdict in review.verdicts if verdict not in gone)
    changed = record.evolve(review=review.evolve(verdicts=kept))
    return Outcome(changed, f"The verdict of {as_code(gone[0].by)} was dismissed.")


RULES = Rules(
    "verdicts",
    Phase.VERDICTS,
    commands=(
        Command("approve", "SHA", "Approve exactly this commit.", approve, on="pull requests"),
        Command(
            "reject",
            "SHA REASON",
            "Block this commit.",
            reject,
            on="pull requests",
            survives_edits=True,
        ),
    ),
    reactions=(
        (Observed, revisions.follow_head),
        (Observed, carrying.carry_verdicts),
        (ForcePushed, revisions.force_pushed),
        (ForcePushed, carrying.carry_through),
        (BaseChanged, revisions.base_changed),
        (Reviewed, reviewed),
        (Dismissed, dismissed),
    ),
)
