"""Agents work from text that a writer accepted, and anyone can edit the issue that they opened."""

from collections.abc import Iterator
from datetime import datetime

from contracts.board.model import state_of
from contracts.claims.model import EDITS, HELD_FOR, Edit, Flaw
from contracts.core.base import InputError
from contracts.record import Record
from contracts.workflow.actors import NO_WRITE_ACCESS, is_bot
from contracts.workflow.effects import Say
from contracts.workflow.events import (
    Commanded,
    Event,
    LabelChanged,
    Observed,
    StatusMoved,
    is_command,
)
from contracts.workflow.facts import PERMISSION
from contracts.workflow.labels import Family, Label, State, read_label, slug
from contracts.workflow.reasons import because
from handlers.claims.state import claim_on, unready, why_held_back, with_work, work_of
from handlers.core.actors import actor_of, can_write, is_person_with_write
from handlers.core.context import Context
from handlers.core.rule import Outcome, Phase, Rules, reply
from handlers.core.wording import words

ACCEPTED = "The edit is accepted."
TOO_EARLY = (
    "The issue was edited in the same second as this acceptance, or later. "
    "Read it as it is now, and post `/accept` again."
)
MOST_HELD_FOR = 4
"""Well below the history in view, where a newer edit could take the place of an equal one."""


def hold_back(record: Record, event: Observed, ctx: Context) -> Outcome:
    if not (_applies(ctx) and _is_ready_or_claimed(record)):
        return Outcome(record)
    held, edits = work_of(record).edited, _unaccepted(record, event, ctx)
    if edits and not held:
        author = ctx.subject.author
        what = because("edited", author=author) if author else because("edited-by-ghost")
        edited, since = Flaw(since=edits[0].at, what=what), _accepted_at(record, ctx)
        held_for = tuple(it for it in ctx.fact(EDITS)[-MOST_HELD_FOR:] if it.at == edits[-1].at)
        held_back = with_work(record, accepted_at=since, edited=edited, held_for=held_for)
        return Outcome(held_back, words(what))
    if held and not edits and _has_a_writer_since(held.since, ctx):
        return _released(record, "Its text is now a writer's.")
    return Outcome(record)


def accept_edits(record: Record, event: Commanded, ctx: Context) -> Outcome:
    accepted = _accepted(record, event, ctx)
    if _unaccepted(accepted, event, ctx):
        raise InputError(TOO_EARLY)
    return _released(accepted, ACCEPTED)


def follow_offer(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """Whoever first makes it ready decides what is on offer. After that it takes a writer."""
    work = work_of(after)
    if not (_applies(ctx) and _is_ready_or_claimed(after)):
        # The edit is found again if the task returns.
        return Outcome(with_work(after, edited=None)) if work.edited else None
    if work.accepted_at is None and not _is_ready_or_claimed(before):
        ctx.fact(EDITS)  # The ledger must show a replay that this rule applied.
        return Outcome(with_work(after, accepted_at=_first_offered(after, event, ctx)))
    if after.state == State.READY and _makes_ready(event, ctx):
        return _accept_again(after, event, ctx)
    return None


def warn_of_hold(_: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """Passing a task on does not say that its new text was read, and no agent can take it."""
    edited = work_of(after).edited
    if not (edited and is_command(event, "next")):
        return None
    if not ctx.policy.is_agent_or_lane(after.owner or ""):
        return None
    return Outcome(after, effects=(_warning(edited),))


def _warning(edited: Flaw) -> Say:
    """Its id is the hold's, so that it is said once, and not at all after a release."""
    id = f"reply:held-{edited.since:%Y%m%dT%H%M%S}"
    return Say(kind="reply", id=id, text=why_held_back(edited))


def _released(record: Record, reason: str) -> Outcome:
    edited = work_of(record).edited
    settles = (_warning(edited).id,) if edited else ()
    return Outcome(with_work(record, edited=None), reason, settles=settles)


def _accept_again(record: Record, event: Event, ctx: Context) -> Outcome | None:
    edits, actor = _unaccepted(record, event, ctx), actor_of(event, ctx)
    if not ((edits or work_of(record).edited) and actor and can_write(actor, ctx)):
        return None
    accepted = _accepted(record, event, ctx)
    if not _unaccepted(accepted, event, ctx):
        return _released(accepted, ACCEPTED)
    return Outcome(accepted, effects=(reply(event, TOO_EARLY),))


def _accepted(record: Record, event: Event, ctx: Context) -> Record:
    """GitHub's times are in seconds, but an edit that an earlier pass saw came first."""
    earlier = tuple(edit for edit in ctx.fact(HELD_FOR) if edit.at == event.at)
    return with_work(record, accepted_at=event.at, accepted_edits=earlier)


def _applies(ctx: Context) -> bool:
    """Only an issue's author can edit it with no write access, and an App was given that."""
    author = ctx.subject.author
    is_trusted = author is not None and (is_bot(author) or bool(ctx.policy.agents_on(author)))
    return EDITS.question() in ctx.facts and not is_trusted


def _is_ready_or_claimed(record: Record) -> bool:
    return record.enrolled and (claim_on(record) is not None or unready(record) is None)


def _makes_ready(event: Event, ctx: Context) -> bool:
    if isinstance(event, LabelChanged):
        label = read_label(event.name, ctx.policy.labels)
        return event.kind == "labeled" and label == Label(Family.STATE, State.READY)
    if isinstance(event, StatusMoved):
        return state_of(event.status) == State.READY
    if is_command(event, "state") and not event.fault:
        return slug(event.line.text).endswith(State.READY)
    return False


def _first_offered(record: Record, event: Event, ctx: Context) -> datetime:
    if isinstance(event, LabelChanged) and event.account is None:
        return ctx.subject.created_at  # The timeline does not say when this label was put on.
    last = work_of(record).latest
    return last.since if last and not _makes_ready(event, ctx) else event.at


def _accepted_at(record: Record, ctx: Context) -> datetime:
    """An older card has only the time of its last move, or of the claim that led to that."""
    work = work_of(record)
    if work.accepted_at:
        return work.accepted_at
    moved_at = record.moved_at or record.owner_since or ctx.subject.created_at
    if work.claim:
        return work.claim.since
    return work.handoff.claim.since if work.handoff and work.handoff.at >= moved_at else moved_at


def has_unaccepted_edits(record: Record, now: Observed, ctx: Context) -> bool:
    """Whether or not the task is on offer, and whether or not the App has seen the edit yet."""
    return bool(work_of(record).edited or (_applies(ctx) and _unaccepted(record, now, ctx)))


def _unaccepted(record: Record, event: Event, ctx: Context) -> list[Edit]:
    """An outsider's edits that no writer has accepted, or edited over.

    Those after `event` count too, as an agent reads the brief once its claim is confirmed.
    """
    edits = list(_since_acceptance(record, ctx))
    if ctx.mode == "restoring":
        edits = [edit for edit in edits if edit.at <= event.at]
    own = [(n, edit) for n, edit in enumerate(edits) if edit.account == ctx.subject.author]
    if not own or not _is_outsider(ctx.subject.author, ctx):
        return []
    return [
        edit
        for n, edit in own
        if not any(it.part == edit.part and _is_writer(it.account, ctx) for it in edits[n + 1 :])
    ]


def _since_acceptance(record: Record, ctx: Context) -> Iterator[Edit]:
    since, accepted = _accepted_at(record, ctx), list(work_of(record).accepted_edits)
    for edit in ctx.fact(EDITS):
        if edit in accepted:
            accepted.remove(edit)  # Another in the same second looks the same.
        elif edit.at >= since:
            yield edit


def _has_a_writer_since(since: datetime, ctx: Context) -> bool:
    """Bots can push an edit out of the history in view, and that accepts nothing."""
    return any(edit.at >= since and _is_writer(edit.account, ctx) for edit in ctx.fact(EDITS))


def _is_outsider(account: str | None, ctx: Context) -> bool:
    """A reader that cannot see roles goes by the card."""
    return account is None or ctx.fact(PERMISSION, account) in NO_WRITE_ACCESS


def _is_writer(account: str | None, ctx: Context) -> bool:
    if account is None:
        return False
    return bool(ctx.policy.agents_on(account)) or is_person_with_write(account, ctx)


RULES = Rules(
    "outsider-edits",
    Phase.QUEUES,
    reactions=((Observed, hold_back),),
    consequences=(follow_offer, warn_of_hold),
)
