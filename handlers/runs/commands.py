"""`/runner`, by which a runner starts, renews and ends a run. One comment does each."""

from datetime import datetime, timedelta

from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.record import Record
from contracts.runs.lines import COMMAND, Report, read_report
from contracts.runs.model import HOLDS_AT_START, RELATED_RUNS, Holds, Result, Run, Tally
from contracts.workflow.actors import OPERATOR
from contracts.workflow.labels import STATES
from contracts.workflow.reasons import because
from contracts.workflow.wakes import Now
from handlers.claims.commands import claim, session_of
from handlers.claims.leases import released, renewed
from handlers.claims.silences import lane_for_turn
from handlers.claims.state import claim_on, is_a_wait, under_research
from handlers.core.actors import acts_for
from handlers.core.context import Context
from handlers.core.overdue import left_by
from handlers.core.rule import Call, Command, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.runs.outcomes import finished
from handlers.runs.state import needs_a_claim, not_due, obstacle, run_on, runs_of, with_runs

LONGEST_REST = timedelta(days=32)
_REPORTED: dict[str, Result] = {"limit": "limit", "stop": "stopped"}


def runner(record: Record, call: Call, ctx: Context) -> Outcome:
    report, runs = read_report(*call.split()), runs_of(record)
    _check_form(report, call)
    if _is_callers(runs.current, call):
        is_alive = report.verb in ("start", "renew")  # A second start is a retry.
        return _renew(record, call.at, ctx) if is_alive else _end(record, report, call, ctx)
    if runs.last and _is_callers(runs.last, call):
        return _add_to(runs.last, record, report, call, ctx)
    if report.verb != "start":
        raise InputError("That session has no run here.")
    return _start(record, call, ctx)


def _check_form(report: Report, call: Call) -> None:
    if call.actor.kind != "agent":
        raise InputError(f"The policy has no agent {as_code(call.actor.name)} under `actors`.")
    if not session_of(call):
        raise InputError("Name the run with `session=`.")
    if report.verb == "limit" and report.until is None:
        raise InputError("Say when the limit resets, as in `limit until=2027-01-15T18:00Z`.")
    if report.verb == "setup" and not report.reason:
        raise InputError("Say what has to be set up.")


def is_from_a_run(record: Record, call: Call) -> bool:
    runs = runs_of(record)
    return _is_callers(runs.current, call) or _is_callers(runs.last, call)


def _is_callers(run: Run | None, call: Call) -> bool:
    return run is not None and (run.actor, run.session) == (call.actor.name, session_of(call))


def _start(record: Record, call: Call, ctx: Context) -> Outcome:
    record = _taken_back(record, call, ctx)
    _check_start(record, call, ctx)
    is_claimed = claim_on(record) or needs_a_claim(record, ctx.subject.is_pull)
    record = claim(record, call, ctx).record if is_claimed else record
    runs, held = runs_of(record), claim_on(record)
    run = Run(
        number=runs.last.number + 1 if runs.last else 1,
        actor=call.actor.name,
        session=session_of(call),
        since=call.at,
        until=call.at + ctx.policy.durations.lease,
        claim=held.number if held else None,
        woken_at=record.wake.since if record.wake else None,
        head=record.review.head if record.review else None,
    )
    tally = runs.tally.evolve(started=(*runs.tally.started, call.at))
    started = with_runs(record, current=run, tally=tally, excuse=None)
    return Outcome(started, f"Run {run.number} of {as_code(run.actor)} started.")


def _taken_back(record: Record, call: Call, ctx: Context) -> Record:
    """The operators only keep a turn for an agent whose runner was off."""
    actor = call.actor.name
    if actor not in left_by(record) or needs_a_claim(record, ctx.subject.is_pull):
        return record
    return pass_turn(record, actor, because("agent-back", agent=actor), call.at, ctx).record


def _check_start(record: Record, call: Call, ctx: Context) -> None:
    """A rest is the runner's to keep: one that starts early only meets the limit again."""
    if record.terminal:
        raise InputError(f"This item is {record.state}.")
    holds, related = Holds(), Tally()
    if ctx.mode != "restoring":  # Other items today say nothing of the runs of a rebuilt card.
        holds, related = ctx.fact(HOLDS_AT_START), ctx.fact(RELATED_RUNS)
    if found := obstacle(record, ctx.repo, holds, related, call.at, ctx.policy):
        raise InputError(found.why)
    if needs_a_claim(record, ctx.subject.is_pull):
        return
    its_turn = acts_for(call.actor, record.owner, ctx)
    if reason := not_due(record, call.actor.name, its_turn, ctx.policy):
        raise InputError(reason)


def _renew(record: Record, at: datetime, ctx: Context) -> Outcome:
    """A wake that fired during the run stays, since the agent has not heard of it."""
    run, held = run_on(record), claim_on(record)
    assert run is not None
    if held and held.until and held.session == run.session:
        record = renewed(record, held, at, ctx).evolve(wake=record.wake)
    until = max(run.until, at + ctx.policy.durations.lease)
    said = f"Run {run.number} goes on until {ctx.moment(until)}."
    return Outcome(with_runs(record, current=run.evolve(until=until)), said)


def _end(record: Record, report: Report, call: Call, ctx: Context) -> Outcome:
    run = run_on(record)
    assert run is not None
    outcome = _REPORTED.get(report.verb) or _judged(record, run, call, ctx)
    if (report.verb, outcome) == ("setup", "failed"):
        outcome = "setup"
    elif report.verb == "setup":  # The agent got round what it was denied.
        report = report._replace(reason="")
    ended = finished(_rested(record, report, call), outcome, call.at, report.reason, report.usage)
    return ended.then(_leave(ended.record, run, outcome, report, call, ctx))


def _judged(record: Record, run: Run, call: Call, ctx: Context) -> Result:
    """By what became of the turn, whatever the agent or its runner says."""
    wake, head = record.wake, record.review.head if record.review else None
    if head != run.head or not acts_for(call.actor, record.owner, ctx):
        return "done"
    is_woken_anew = isinstance(wake, Now) and wake.since != run.woken_at
    return "waiting" if is_a_wait(wake) or is_woken_anew else "failed"


def _leave(
    record: Record, run: Run, outcome: Result, report: Report, call: Call, ctx: Context
) -> Outcome:
    """Where the work goes that the agent left lying."""
    if outcome in ("done", "waiting") or not acts_for(call.actor, record.owner, ctx):
        return Outcome(record)
    if is_a_wait(record.wake):
        return Outcome(record)
    left, held = Outcome(record), claim_on(record)
    if held and held.session == run.session and not under_research(record):
        summary = report.reason or f"The run ended as {outcome}, with no handoff."
        left = released(record, summary, call.at, ctx)
    if outcome == "setup":
        why = because("needs-setup", actor=run.actor, text=report.reason)
        action = because("to-set-up", agent=left.record.owner)
        return pass_turn(left.record, OPERATOR, why, call.at, ctx, action=action)
    if outcome == "limit" and left.record.owner == run.actor:
        return _to_colleagues(left, run.actor, call.at, ctx)
    return left


def _to_colleagues(left: Outcome, actor: str, at: datetime, ctx: Context) -> Outcome:
    record = left.record
    if claim_on(record) or (lane := lane_for_turn(record, actor, ctx)) is None:
        return left
    why = because("resting", agent=actor)
    return left.then(pass_turn(record, lane, why, at, ctx, wake=record.wake))


def _rested(record: Record, report: Report, call: Call) -> Record:
    if report.verb != "limit" or report.until is None:
        return record
    rests = runs_of(record).rests | {call.actor.name: min(report.until, call.at + LONGEST_REST)}
    return with_runs(record, rests={name: at for name, at in rests.items() if at > call.at})


def _add_to(last: Run, record: Record, report: Report, call: Call, ctx: Context) -> Outcome:
    """The agent's own handoff comes before its client says what it used. The outcome stands."""
    if report.verb in ("start", "renew"):
        assert last.ended_at is not None
        raise InputError(f"That run ended on {ctx.moment(last.ended_at)}, as {last.outcome}.")
    noted = with_runs(
        _rested(record, report, call), last=last.evolve(usage=report.usage or last.usage)
    )
    return Outcome(noted, f"Run {last.number} had ended as {last.outcome}.")


RULES = Rules(
    "runs",
    Phase.RUNS,
    commands=(
        Command(
            COMMAND,
            "start|renew|end|limit|setup|stop [REASON]",
            "Record a run of an agent. `wakeline run` posts this.",
            runner,
            states=STATES,
            offered=lambda _: False,
        ),
    ),
)
