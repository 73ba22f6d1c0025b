"""Agents are not late while they cannot start: paused, resting, or behind a related run."""

from datetime import datetime

from contracts.record import Record
from contracts.runs.model import HOLDS, Excuse, Runs
from contracts.workflow.actors import AGENTS
from contracts.workflow.events import Due, Event
from handlers.core.context import Context
from handlers.core.rule import Deadline, Outcome, Phase, Rules


def is_excused(record: Record) -> bool:
    """Its agents' time does not run. Nor does it during a run, which lapses by itself."""
    runs = record.runs
    return bool(runs and (runs.excuse or runs.current)) and record.standing in AGENTS


def excuse_for(owner: str, ctx: Context) -> Excuse | None:
    holds, agents = ctx.fact(HOLDS), ctx.policy.agents_for(owner)
    if item := holds.paused_by or holds.running:
        return Excuse(item=item)
    rests = [holds.rests[agent] for agent in agents if agent in holds.rests]
    return Excuse(until=min(rests)) if rests and len(rests) == len(agents) else None


def excused(record: Record, excuse: Excuse | None) -> Record:
    return record.evolve(runs=(record.runs or Runs()).evolve(excuse=excuse))


def excuse_changes(record: Record, ctx: Context) -> datetime | None:
    excuse = record.runs.excuse if record.runs else None
    if excuse is None or not ctx.is_current:
        return None
    if excuse_for(record.owner or "", ctx) != excuse:
        return ctx.now
    return excuse.until if excuse.until and excuse.until > ctx.now else None


def excuse_changed(record: Record, event: Due, ctx: Context) -> Outcome:
    if excuse := excuse_for(record.owner or "", ctx):
        return Outcome(excused(record, excuse))
    again = excused(record, None).evolve(moved_at=event.at)
    return Outcome(again, "Agents can start again, and their time starts anew.")


def drop_excuse(before: Record, after: Record, _: Event, __: Context) -> Outcome | None:
    has_moved = (before.owner, before.wake) != (after.owner, after.wake)
    return Outcome(excused(after, None)) if has_moved and after.runs and after.runs.excuse else None


RULES = Rules(
    "excuses",
    Phase.ESCALATION,
    deadlines=(Deadline("excuse", excuse_changes, excuse_changed),),
    consequences=(drop_excuse,),
)
