"""How a run ends when its runner says nothing: with its claim, with its item, or by lapsing."""

from datetime import datetime

from contracts.claims import model as claims
from contracts.record import Record
from contracts.runs.lines import usage_in
from contracts.runs.model import FAILURES, Result, Run, Usage
from contracts.workflow.actors import AGENTS
from contracts.workflow.events import Commanded, Due, Event
from contracts.workflow.labels import State
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Now
from handlers.claims.state import claim_on, work_of
from handlers.core.context import Context
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.wording import words
from handlers.runs.state import lapses_at, run_on, runs_of, with_runs

_OF_HANDOFF: dict[claims.Result, Result] = {
    "done": "done",
    "blocked": "waiting",
    "failed": "failed",
    "released": "failed",
    "expired": "lapsed",
}
_ARRIVED = (State.DONE, State.RESOLVED, State.ADOPTING)


def finished(
    record: Record, outcome: Result, at: datetime, reason: str = "", usage: Usage | None = None
) -> Outcome:
    """The one way in which a run ends, so that each has exactly one outcome."""
    run, tally = run_on(record), runs_of(record).tally
    assert run is not None
    if outcome in FAILURES:
        tally = tally.evolve(failed=(*tally.failed, at))
    last = run.evolve(ended_at=at, outcome=outcome, reason=reason, usage=usage)
    record = with_runs(record, current=None, last=last, tally=tally)
    if isinstance(record.wake, Now) and record.standing in AGENTS:
        # The time to respond did not run while an agent was at it.
        record = record.evolve(moved_at=max(at, record.moved_at or at))
    why = because("run-ended", number=run.number, actor=run.actor, outcome=outcome)
    return Outcome(record, words(why))


def end_with_the_work(_: Record, after: Record, event: Event, __: Context) -> Outcome | None:
    if (run := run_on(after)) is None or not (after.terminal or _has_lost_claim(run, after)):
        return None
    handoff = work_of(after).handoff
    if handoff and handoff.claim.number == run.claim and handoff.outcome in _OF_HANDOFF:
        usage = usage_in(event.line.text) if isinstance(event, Commanded) else None
        return finished(after, _OF_HANDOFF[handoff.outcome], event.at, handoff.summary, usage)
    return finished(after, "done" if after.state in _ARRIVED else "stopped", event.at)


def _has_lost_claim(run: Run, record: Record) -> bool:
    claim = claim_on(record)
    still_held = claim is not None and (claim.number, claim.session) == (run.claim, run.session)
    return run.claim is not None and not still_held


def run_lapses(record: Record, ctx: Context) -> datetime | None:
    """Under a lease that is running, it ends when the claim does."""
    run, claim = run_on(record), claim_on(record)
    if run is None or (claim and claim.until and claim.number == run.claim):
        return None
    return lapses_at(record, ctx.policy)


def run_lapsed(record: Record, event: Due, _: Context) -> Outcome:
    return finished(record, "lapsed", event.at)


RULES = Rules(
    "run-outcomes",
    Phase.RUNS,
    deadlines=(Deadline("run", run_lapses, run_lapsed),),
    consequences=(end_with_the_work,),
)
