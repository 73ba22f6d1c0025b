"""Firing wakes."""

import re
from datetime import datetime

from contracts.core.text import span
from contracts.record import Record
from contracts.workflow.actors import Actor
from contracts.workflow.events import Due, Event, Observed, Talked
from contracts.workflow.facts import CI, HEALTHY
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import At, OnEvent, OnItems
from handlers.core.actors import actor_of, acts_for, can_write, owner_named
from handlers.core.context import Context
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.wakes import awaited, has_hidden_links, targets, wake_now
from handlers.core.wording import words

_MENTION = re.compile(r"(?<!\w)@([\w-]+)")


def fire(record: Record, event: Event, ctx: Context, why: Reason) -> Outcome:
    return Outcome(record.evolve(wake=wake_now(event.at, ctx, why)), words(why))


def _waits_for(record: Record, kind: str) -> OnEvent | None:
    return record.wake if isinstance(record.wake, OnEvent) and record.wake.kind == kind else None


def time_set(record: Record, _: Context) -> datetime | None:
    return record.wake.at if isinstance(record.wake, At) else None


def time_came(record: Record, event: Due, ctx: Context) -> Outcome:
    return fire(record, event, ctx, because("time-came"))


def someone_replied(record: Record, event: Talked, ctx: Context) -> Outcome:
    actor = actor_of(event, ctx) if _waits_for(record, "reply") else None
    if not actor or actor.kind not in ("person", "agent") or acts_for(actor, record.owner, ctx):
        return Outcome(record)
    if not (_was_asked(actor, record, ctx) or can_write(actor, ctx)):
        return Outcome(record)
    return fire(record, event, ctx, because("replied", by=actor.name))


def _was_asked(actor: Actor, record: Record, ctx: Context) -> bool:
    """The author, and anyone whom the note mentions. An owner who is the author asks the world."""
    author = ctx.subject.author
    mentioned = _MENTION.findall(words(record.action).lower())
    if actor.account == author or actor.account in mentioned:
        return True
    return not mentioned and (author is None or owner_named(author, ctx) == record.owner)


def checks_finish(record: Record, ctx: Context) -> datetime | None:
    wake = _waits_for(record, "ci")
    if wake is None or (ci := ctx.fact(CI)).state not in ("passed", "failed"):
        return None
    return max(wake.since, ci.finished_at or wake.since)


def checks_finished(record: Record, event: Due, ctx: Context) -> Outcome:
    return fire(record, event, ctx, because("checks-ended", result=ctx.fact(CI).state))


def items_close(record: Record, ctx: Context) -> datetime | None:
    """All blockers must close, but one pull request is enough."""
    if not isinstance(wake := record.wake, OnItems):
        return None
    items = targets(wake, ctx)
    ends = [item.closed_at or ctx.now for item in items if item.status != "open"]
    if not ends:
        return None
    if wake.kind == "pr":
        return min(ends)
    all_closed = len(ends) == len(items) and not has_hidden_links(wake, ctx)
    return max(ends) if all_closed else None


def items_closed(record: Record, event: Due, ctx: Context) -> Outcome:
    assert isinstance(record.wake, OnItems)
    first, *others = (
        because(f"item-{item.status}", item=item.ref.seen_from(ctx.repo))
        for item in targets(record.wake, ctx)
        if item.status != "open"
    )
    return fire(record, event, ctx, first.evolve(also=tuple(others)))


def follow_targets(record: Record, event: Observed, ctx: Context) -> Outcome:
    """Links come and go, and repositories are renamed, with no event on this item."""
    if not isinstance(wake := record.wake, OnItems):
        return Outcome(record)
    items = tuple(item.ref for item in targets(wake, ctx))
    followed = wake.evolve(items=items, hidden=has_hidden_links(wake, ctx))
    if followed == wake:
        return Outcome(record)
    if followed.is_empty:
        return fire(record, event, ctx, because("unlinked"))
    names = ", ".join(awaited(followed, ctx.repo))
    return Outcome(record.evolve(wake=followed), f"It waits for {names}.")


def patience_ends(record: Record, ctx: Context) -> datetime | None:
    """An event may never come, so the wait ends anyway, unless it is for healthy items."""
    wake = record.wake
    if not (isinstance(wake, OnItems) or (wake and wake.kind in ("reply", "ci"))):
        return None
    assert wake is not None
    limit = wake.since + ctx.policy.durations.event_wake
    if isinstance(wake, OnItems) and wake.items and limit <= ctx.now:
        still_open = [item.ref for item in targets(wake, ctx) if item.status == "open"]
        if not wake.hidden and all(ctx.fact(HEALTHY, ref) for ref in still_open):
            return None
    return limit


def patience_ended(record: Record, event: Due, ctx: Context) -> Outcome:
    waited = span(ctx.policy.durations.event_wake)
    code = "no-reply" if _waits_for(record, "reply") else "waited-too-long"
    return fire(record, event, ctx, because(code, length=waited))


RULES = Rules(
    "wakes",
    Phase.WAKES,
    reactions=((Talked, someone_replied), (Observed, follow_targets)),
    deadlines=(
        Deadline("time", time_set, time_came),
        Deadline("ci", checks_finish, checks_finished),
        Deadline("items", items_close, items_closed),
        Deadline("patience", patience_ends, patience_ended),
    ),
)
