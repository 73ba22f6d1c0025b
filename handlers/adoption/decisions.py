"""A decision's workstreams, held against real items, and the wake for looking at it again."""

from datetime import datetime

from contracts.adoption.model import (
    NEW_DECISION,
    Adoption,
    MergedFile,
    Proof,
    Revisit,
    Stage,
    Workstream,
)
from contracts.core.base import InputError
from contracts.core.text import as_code, one_line
from contracts.record import Record
from contracts.times.when import When, split_when
from contracts.workflow.commands import MAX_TEXT
from contracts.workflow.events import Due, Observed, Relayed
from contracts.workflow.evidence import find_items
from contracts.workflow.facts import BRIEF, ITEM
from contracts.workflow.labels import Kind
from contracts.workflow.reasons import because
from contracts.workflow.wakes import At, Dead, OnItems, Wake
from handlers.adoption.rules import begin_adopting
from handlers.adoption.view import refusal_of, revisit_text, workstreams_text
from handlers.core.actors import owner_named
from handlers.core.context import Context
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.wakes import DeadWake, make_wake
from handlers.workflow.wakes import fire, items_close, time_set

LONGEST_NAME = 80


def open_as_decision(record: Record, event: Relayed, ctx: Context) -> Outcome:
    if event.topic != NEW_DECISION:
        return Outcome(record)
    merged = MergedFile.model_validate(event.data)
    proof = Proof(stage=Stage.IMPLEMENTATION, at=event.at, shown=merged.commit)
    decision = record.evolve(
        enrolled=True,
        kind=Kind.DECISION,
        adoption=Adoption(file=merged.file, proofs=(proof,)),
    )
    return Outcome(decision, f"Opened for {as_code(merged.file)}.").then(
        begin_adopting(decision, owner_named(merged.owner, ctx), event, ctx)
    )


def _is_open_decision(record: Record, ctx: Context) -> bool:
    return record.kind == Kind.DECISION and not record.terminal and not ctx.subject.is_pull


def reconcile_workstreams(record: Record, event: Observed, ctx: Context) -> Outcome:
    before = record.adoption or Adoption()
    if not _is_open_decision(record, ctx):
        retyped = record.kind != Kind.DECISION and (before.workstreams or before.gap_since)
        bare = (
            before.evolve(workstreams=(), refusal="", gap_since=None, revisit=None)
            if retyped
            else None
        )
        return Outcome(record.evolve(adoption=bare) if bare else record)
    brief = ctx.fact(BRIEF)
    streams = tuple(_workstream(line, ctx) for line in brief.workstreams)
    has_gap = not streams or any(stream.uncarried for stream in streams)
    since = (before.gap_since or event.at) if has_gap else None
    after = before.evolve(workstreams=streams, refusal=refusal_of(brief), gap_since=since)
    if after == before:
        return Outcome(record)
    reason = after.refusal or workstreams_text(streams)
    return Outcome(record.evolve(adoption=after).moved(event.at), reason)


def _workstream(line: str, ctx: Context) -> Workstream:
    refs = find_items(line, ctx.repo)
    return Workstream(
        name=one_line(line.replace("`", ""), LONGEST_NAME),
        items=tuple(ctx.fact(ITEM, ref) for ref in refs if ref != ctx.subject.ref),
    )


def follow_revisit(record: Record, event: Observed, ctx: Context) -> Outcome:
    if not _is_open_decision(record, ctx):
        return Outcome(record)
    before = record.adoption or Adoption()
    brief = ctx.fact(BRIEF)
    line = brief.revisit.partition("\n")[0]
    typed = one_line(line, MAX_TEXT + 1).strip("`*-_ ")
    if brief.too_complex or _is_known(typed, line, before.revisit):
        return Outcome(record)
    wake = _revisit_wake(typed, event.at, ctx) if typed else None
    revisit = Revisit(typed=typed, wake=wake) if typed else None
    changed = record.evolve(adoption=before.evolve(revisit=revisit))
    if record.wake in (None, before.revisit_wake):
        changed = changed.evolve(wake=None if isinstance(wake, Dead) else wake)
    return Outcome(changed, revisit_text(wake, ctx.repo, ctx.policy) if wake else "")


def _is_known(typed: str, line: str, revisit: Revisit | None) -> bool:
    """Older cards hold only the start of a long line, which says all unless it lists items."""
    if revisit is None:
        return not typed
    is_start = revisit.typed == one_line(line).strip("`*-_ ")
    return revisit.typed == typed or (is_start and not isinstance(revisit.wake, OnItems | Dead))


def _revisit_wake(typed: str, at: datetime, ctx: Context) -> Wake:
    try:
        return make_wake(_revisit_time(typed, at, ctx), at, ctx)
    except DeadWake as error:
        return Dead(kind="dead", since=at, spelling=typed, why=error.reason)


def _revisit_time(typed: str, at: datetime, ctx: Context) -> When:
    if len(typed) > MAX_TEXT:
        raise DeadWake(because("revisit-too-long", limit=MAX_TEXT))
    try:
        when, _ = split_when(typed, written_at=at, zone=ctx.policy.zone, repo=ctx.repo)
    except InputError:
        why = because("unreadable-wake-and-note", typed=typed, at=at, zone=ctx.policy.timezone)
        raise DeadWake(why) from None
    if isinstance(when, str):
        raise DeadWake(because("revisit-on-event"))
    return when


def revisit_comes(record: Record, ctx: Context) -> datetime | None:
    """It comes whatever else the item is waiting for."""
    wake = record.adoption.revisit_wake if record.adoption else None
    if record.terminal or not isinstance(wake, At | OnItems):
        return None
    waiting = record.evolve(wake=wake)
    return time_set(waiting, ctx) or items_close(waiting, ctx)


def revisit_came(record: Record, event: Due, ctx: Context) -> Outcome:
    assert record.adoption and record.adoption.revisit
    adoption = record.adoption.evolve(revisit=record.adoption.revisit.evolve(wake=None))
    why = because("revisit-due")
    return fire(record.evolve(adoption=adoption), event, ctx, why)


RULES = Rules(
    "decisions",
    Phase.ADOPTION,
    reactions=(
        (Relayed, open_as_decision),
        (Observed, reconcile_workstreams),
        (Observed, follow_revisit),
    ),
    deadlines=(Deadline("revisit", revisit_comes, revisit_came),),
)
