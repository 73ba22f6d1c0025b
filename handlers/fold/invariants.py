"""What must hold after every step, whatever the rules say."""

from collections.abc import Callable

from contracts.ledger.card import Entry
from contracts.record import Record
from contracts.workflow.facts import RENAMES
from handlers.claims.state import claim_on, work_of
from handlers.runs.state import run_on, runs_of

Invariant = Callable[[Record, Record, Entry], bool]
"""Given the record before and after an entry."""


def _ended_means_idle(_: Record, after: Record, __: Entry) -> bool:
    return not after.terminal or (after.owner is None and after.wake is None)


def _ending_matches_state(_: Record, after: Record, __: Entry) -> bool:
    return after.terminal == (after.ending is not None)


def _refusal_moves_nothing(before: Record, after: Record, entry: Entry) -> bool:
    return not entry.refused or (before.state, before.owner) == (after.state, after.owner)


def _recorded_after_it_happened(_: Record, __: Record, entry: Entry) -> bool:
    return entry.event.at <= entry.recorded_at


def _claim_ends_in_a_handoff(before: Record, after: Record, entry: Entry) -> bool:
    held, still = claim_on(before), claim_on(after)
    if held and isinstance(renames := entry.facts.get(RENAMES.name), dict):
        held = held.evolve(actor=renames.get(held.actor, held.actor))
    if held is None or (still and (still.number, still.actor) == (held.number, held.actor)):
        return True
    handoff = work_of(after).handoff
    return handoff is not None and handoff.claim.number == held.number


def _ended_means_unclaimed(_: Record, after: Record, __: Entry) -> bool:
    return not (after.terminal and claim_on(after))


def _run_ends_in_an_outcome(before: Record, after: Record, _: Entry) -> bool:
    run, still, last = run_on(before), run_on(after), runs_of(after).last
    if run is None or (still and still.number == run.number):
        return True
    return last is not None and last.number == run.number and last.outcome is not None


INVARIANTS: dict[str, Invariant] = {
    "An ended item has no next owner and no wake.": _ended_means_idle,
    "An item has an ending exactly when its state is terminal.": _ending_matches_state,
    "Every claim ends in a handoff.": _claim_ends_in_a_handoff,
    "Every run ends in an outcome.": _run_ends_in_an_outcome,
    "Nobody holds a claim on an ended item.": _ended_means_unclaimed,
    "A refused command changes neither state nor owner.": _refusal_moves_nothing,
    "Nothing is recorded before it happened.": _recorded_after_it_happened,
}
