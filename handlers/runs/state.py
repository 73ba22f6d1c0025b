"""Whether a run may start. `/runner start` and the agenda ask the same functions."""

from datetime import datetime
from typing import NamedTuple

from contracts.core.refs import ItemRef
from contracts.core.text import as_code, moment
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.runs.model import (
    BACK_OFF,
    MOST_FAILURES,
    MOST_RUNS,
    PAUSE_LABEL,
    Holds,
    Run,
    Runs,
    Tally,
)
from contracts.workflow.labels import Kind, State
from contracts.workflow.reasons import Reason, because
from contracts.workflow.wakes import Now
from handlers.claims.state import claim_on, holder_of, is_a_wait, why_held_back, work_of
from handlers.core.index import Index
from handlers.core.wording import words

_NO_RUNS = Runs()


class Obstacle(NamedTuple):
    """`until` is when time alone may remove it."""

    why: str
    until: datetime | None = None


def runs_of(record: Record) -> Runs:
    return record.runs or _NO_RUNS


def with_runs(record: Record, **changes: object) -> Record:
    return record.evolve(runs=runs_of(record).evolve(**changes))


def run_on(record: Record) -> Run | None:
    return record.runs.current if record.runs else None


def lapses_at(record: Record, policy: Policy) -> datetime | None:
    """When the open run lapses, unless it is renewed."""
    if (run := run_on(record)) is None:
        return None
    if (claim := claim_on(record)) is None or claim.number != run.claim:
        return run.until
    return claim.until or max(run.until, claim.renewed_at + policy.durations.lease)


def paused_by(index: Index, repo: str) -> ItemRef | None:
    return min(index.pauses(repo), default=None)


def resting_until(index: Index, repo: str, actor: str, now: datetime) -> datetime | None:
    return index.rests(repo, now).get(actor)


def needs_a_claim(record: Record, is_pull: bool) -> bool:
    """A run on ready work takes the claim. Any other turn is run without one."""
    if is_pull or claim_on(record) or record.kind not in (Kind.TASK, Kind.SIGNAL):
        return False
    is_new_signal = (record.kind, record.state) == (Kind.SIGNAL, State.BACKLOG)
    return record.state == State.READY or is_new_signal


def is_a_runners_claim(record: Record) -> bool:
    """A run left it, so no session is at work on it that a runner does not know of."""
    claim, runs = claim_on(record), runs_of(record)
    run = runs.current or runs.last
    return bool(claim and run and (claim.actor, claim.session) == (run.actor, run.session))


def left_for_setup(record: Record, actor: str) -> str | None:
    """Whose the item was, if the operators still have it because this actor was not set up."""
    why, action = record.why_woken, record.action
    if not (isinstance(why, Reason) and isinstance(action, Reason)):
        return None
    is_ours = (why.code, why.values.get("actor")) == ("needs-setup", actor)
    return action.values["agent"] if is_ours and action.code == "to-set-up" else None


def not_due(record: Record, actor: str, its_turn: bool, policy: Policy) -> str | None:
    """Why there is nothing for the actor to run, on an item that needs no new claim."""
    work = work_of(record)
    if work.edited:
        return why_held_back(work.edited)
    if work.claim and not (work.claim.actor == actor and is_a_runners_claim(record)):
        return f"{holder_of(work.claim, policy)}, in a session that no runner started."
    if not its_turn:
        return f"It is not the turn of {as_code(actor)}."
    is_due = not is_a_wait(record.wake) if work.claim else isinstance(record.wake, Now)
    return None if is_due else "Its wake has not fired."


def together(own: Tally, related: Tally) -> Tally:
    """A task and its pull requests count as one, and a person's act on either counts for both."""

    def since_person(tally: Tally, other: Tally) -> Tally:
        def later(times: tuple[datetime, ...]) -> list[datetime]:
            return [at for at in times if other.person_at is None or at > other.person_at]

        return Tally(started=later(tally.started), failed=later(tally.failed))

    one, two = since_person(own, related), since_person(related, own)
    return Tally(
        started=sorted(one.started + two.started),
        failed=sorted(one.failed + two.failed),
        person_at=max(filter(None, (own.person_at, related.person_at)), default=None),
    )


def spent(tally: Tally) -> Reason | None:
    if len(tally.failed) >= MOST_FAILURES:
        return because("runs-failed", count=len(tally.failed))
    if len(tally.started) >= MOST_RUNS:
        return because("runs-spent", count=len(tally.started))
    return None


def obstacle(
    record: Record, repo: str, holds: Holds, related: Tally, now: datetime, policy: Policy
) -> Obstacle | None:
    """What keeps every actor from starting a run."""
    if run := run_on(record):
        why = f"{as_code(run.actor)} has a run on it, in session {as_code(run.session)}."
        return Obstacle(why, lapses_at(record, policy))
    if holds.paused_by:
        item = as_code(holds.paused_by.seen_from(repo))
        return Obstacle(f"Runners are paused while {item} has the label `{PAUSE_LABEL}`.")
    if holds.running:
        return Obstacle(f"It waits for the run on {as_code(holds.running.seen_from(repo))}.")
    tally = together(runs_of(record).tally, related)
    if reason := spent(tally):
        return Obstacle(words(reason))
    if tally.failed and now < (until := tally.failed[-1] + BACK_OFF[len(tally.failed) - 1]):
        return Obstacle(
            f"A run failed, so the next waits until {moment(until, policy.zone)}.", until
        )
    return None
