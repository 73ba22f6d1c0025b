"""No loop is endless: runs are counted until a person acts, and too many go to the operators."""

from datetime import datetime

from contracts.record import Record
from contracts.runs.model import RELATED_RUNS, Tally
from contracts.workflow.actors import AGENTS, OPERATOR
from contracts.workflow.events import (
    Commanded,
    Due,
    Event,
    LabelChanged,
    Remarked,
    Reopened,
    Reviewed,
    StatusMoved,
    Talked,
    is_command,
)
from contracts.workflow.reasons import Reason, because
from handlers.claims.state import claim_on, is_a_wait
from handlers.core.actors import actor_of, can_write, is_operator, standing_of
from handlers.core.context import Context
from handlers.core.rule import Deadline, Outcome, Phase, Rules
from handlers.core.turn import pass_turn
from handlers.requests.state import new_answers
from handlers.runs.state import is_a_runners_claim, run_on, runs_of, spent, together, with_runs

_ACTS = (Talked, Remarked, Reviewed, LabelChanged, StatusMoved, Reopened)
"""These count even where they change nothing else."""


def person_acted(record: Record, event: Event, ctx: Context) -> Outcome:
    return _reset(record, event.at) if _is_a_persons(record, event, ctx) else Outcome(record)


def person_spoke(before: Record, after: Record, event: Event, ctx: Context) -> Outcome | None:
    """By a command, or by an answer on a request that this item made."""
    if after.runs is None:
        return None
    commanded = isinstance(event, Commanded) and _is_a_persons(before, event, ctx)
    if commanded and is_command(event, "next"):
        after = _called_from_rest(after)
    return _reset(after, event.at) if commanded or _answered(before, after, ctx) else None


def _called_from_rest(record: Record) -> Record:
    """A person who names a resting agent knows better, such as that its limit was raised."""
    rests = runs_of(record).rests
    return with_runs(record, rests={name: at for name, at in rests.items() if name != record.owner})


def _reset(record: Record, at: datetime) -> Outcome:
    return Outcome(with_runs(record, tally=Tally(person_at=at)))


def _is_a_persons(record: Record, event: Event, ctx: Context) -> bool:
    """On a shared account, only a move on a person's own turn, while no agent runs here."""
    if record.runs is None or record.terminal or (actor := actor_of(event, ctx)) is None:
        return False
    if not actor.shared:
        return actor.kind == "person" and can_write(actor, ctx)
    if actor.kind == "agent" or isinstance(event, Talked) or run_on(record):
        return False
    is_unstamped = isinstance(event, Commanded) and actor.kind == "undeclared"
    is_their_turn = record.standing not in AGENTS
    return is_their_turn and not is_unstamped and is_operator(actor.account, ctx)


def _answered(before: Record, after: Record, ctx: Context) -> bool:
    names = (answer.by for answer in new_answers(before, after))
    people = (name for name in names if standing_of(name, ctx) == "person")
    return any(not (run_on(after) and ctx.policy.agents_on(name)) for name in people)


def _why_spent(record: Record, ctx: Context) -> Reason | None:
    """Only when it would be run again, so a last run that brings it to a person stands."""
    if record.standing not in AGENTS or not (record.runs or ctx.subject.is_pull):
        return None
    if not ctx.is_current or run_on(record) or record.wake is None or is_a_wait(record.wake):
        return None
    if claim_on(record) and not is_a_runners_claim(record):
        return None
    return spent(together(runs_of(record).tally, ctx.fact(RELATED_RUNS)))


def runs_run_out(record: Record, ctx: Context) -> datetime | None:
    return ctx.now if _why_spent(record, ctx) else None


def runs_ran_out(record: Record, event: Due, ctx: Context) -> Outcome:
    why, last, claim = _why_spent(record, ctx), runs_of(record).last, claim_on(record)
    assert why is not None
    if last and last.reason and last.outcome != "done":
        why = why.evolve(also=(because("last-run", text=last.reason),))
    action = because("to-look-into-runs", agent=claim.lane if claim else record.owner)
    return pass_turn(with_runs(record), OPERATOR, why, event.at, ctx, action=action)


PEOPLE = Rules(
    "people-acting",
    Phase.STANDING,
    reactions=tuple((event, person_acted) for event in _ACTS),
)
RULES = Rules(
    "run-limits",
    Phase.RUNS,
    deadlines=(Deadline("runs-spent", runs_run_out, runs_ran_out),),
    consequences=(person_spoke,),
)
