"""Work that waits to be claimed: its brief, and the wake `claim`."""

from datetime import datetime

from contracts.claims.model import LAST_BUSY, Flaw
from contracts.core.text import one_line, span
from contracts.record import Record
from contracts.workflow.brief import Brief
from contracts.workflow.events import Due, Event, LabelChanged, Observed, is_command
from contracts.workflow.facts import BRIEF
from contracts.workflow.labels import Kind, State
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import At, Now
from handlers.claims.leases import is_queued, until_claimed
from handlers.claims.state import is_a_wait, with_work, work_of
from handlers.core.context import Context
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.wording import words
from handlers.workflow.wakes import fire


def note_brief(record: Record, event: Observed, ctx: Context) -> Outcome:
    """The record keeps what a claim depends on, so that a picker needs no issue bodies."""
    if record.state != State.READY or ctx.subject.is_pull:
        return Outcome(record)
    work, brief = work_of(record), ctx.fact(BRIEF)
    what = _flaw_in(brief) if record.kind == Kind.TASK else None
    if (work.weight, work.flaw and words(work.flaw.what)) == (brief.weight, what and words(what)):
        return Outcome(record)
    flaw = Flaw(since=work.flaw.since if work.flaw else event.at, what=what) if what else None
    return Outcome(with_work(record, weight=brief.weight, flaw=flaw), words(what or ""))


def _flaw_in(brief: Brief) -> Reason | None:
    if brief.too_complex:
        return because("brief-too-complex")
    if brief.missing:
        return because("brief-lacks", headings=" ".join(brief.missing))
    if brief.bad_weight:
        return because("bad-weight", weight=one_line(brief.bad_weight, 40))
    return None


def join_queue(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    if not is_queued(after, after.owner, ctx):
        return None
    was_queued = is_queued(before, before.owner, ctx)
    if after.wake is None or (not was_queued and _is_stopgap(before, after, event)):
        return Outcome(after.evolve(wake=until_claimed(event.at)))
    return None


def _is_stopgap(before: Record, after: Record, event: Event) -> bool:
    """Whether the wake is a route's default, or left over from before the task was ready."""
    wake = after.wake
    if wake != before.wake:
        return isinstance(wake, Now) and isinstance(event, Observed)
    if isinstance(wake, Now):
        return bool(wake.why) or not isinstance(event, LabelChanged)
    return isinstance(wake, At) and wake.spelling == "time" and not work_of(after).parked


def note_parking(before: Record, after: Record, event: Event, _: Context) -> Outcome | None:
    """A wake such as `wake:3d` is only a deadline. `/park` also says "not before"."""
    if after.wake == before.wake:
        return None
    on_purpose = is_command(event, "park", "handoff", "ask")
    parked = on_purpose and after.state == State.READY and is_a_wait(after.wake)
    return Outcome(after if parked == work_of(after).parked else with_work(after, parked=parked))


def lane_idles(record: Record, ctx: Context) -> datetime | None:
    if record.wake is None or record.wake.kind != "claim" or work_of(record).blocked:
        return None
    since, patience = record.wake.since, ctx.policy.durations.idle_lane
    if since + patience <= ctx.now and record.owner and record.state == State.READY:
        since = max(since, ctx.fact(LAST_BUSY, record.owner) or since)
    return since + patience


def lane_idled(record: Record, event: Due, ctx: Context) -> Outcome:
    waited = span(ctx.policy.durations.idle_lane)
    return fire(record, event, ctx, because("lane-idle", length=waited))


RULES = Rules(
    "lanes",
    Phase.QUEUES,
    reactions=((Observed, note_brief),),
    deadlines=(Deadline("idle-lane", lane_idles, lane_idled),),
    consequences=(join_queue, note_parking),
)
