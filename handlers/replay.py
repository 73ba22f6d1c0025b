"""Running a ledger through `step` again, to see that it comes out as it was recorded."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import JsonValue

from contracts.card import Entry, Unfamiliar
from contracts.events import Commanded
from contracts.export import Case
from contracts.facts import MissingFact
from contracts.policy import Policy
from contracts.record import Record
from handlers.actors import actor_of
from handlers.context import Context
from handlers.fold import change_between
from handlers.invariants import INVARIANTS
from handlers.rule import Outcome
from handlers.rulebook import RULEBOOK, Rulebook
from handlers.step import step


class Mismatch(NamedTuple):
    field: str
    recorded: JsonValue
    replayed: JsonValue


@dataclass
class Divergence(Exception):
    """`entry` is None when the whole ledger does not add up to its card."""

    entry: Entry | None
    problem: str
    mismatches: list[Mismatch] = field(default_factory=list)


class Scene:
    """The context that each entry was decided in. A fact holds until the ledger says otherwise."""

    def __init__(self, case: Case) -> None:
        self._policies = case.policies
        self._facts: dict[str, JsonValue] = {}
        self.ctx = Context(case.item.subject, case.policies[None], case.exported_at, self._facts)

    def enter(self, entry: Entry, policy: Policy | None = None) -> Context:
        ctx = self.ctx
        self._facts.update(entry.facts)
        ctx.subject = entry.subject or ctx.subject
        ctx.policy = policy or self._policies[entry.policy]
        ctx.now, ctx.mode = entry.recorded_at, "restoring" if entry.restored else "live"
        return ctx


def replayable(case: Case) -> tuple[list[Entry], str | None]:
    """The entries that can be replayed, and why the others cannot."""
    for done, entry in enumerate(case.entries):
        if entry.seq != done + 1:
            return case.entries[:done], f"Entry {done + 1} is missing."
        if entry.policy not in case.policies:
            return case.entries[:done], f"The policy of entry {entry.seq} cannot be read."
    return case.entries, None


def replay(case: Case, rulebook: Rulebook = RULEBOOK) -> int:
    """How many entries came out as recorded. Raises the first `Divergence`."""
    entries, obstacle = replayable(case)
    scene, record = Scene(case), Record()
    commands: set[str] = set()
    for entry in entries:
        before, record = record, _repeat(record, entry, scene.enter(entry), rulebook)
        for promise, holds in INVARIANTS.items():
            if not holds(before, record, entry):
                raise Divergence(entry, f"An invariant is broken: {promise}")
        if isinstance(entry.event, Commanded):
            if entry.event.id in commands:
                raise Divergence(entry, "An invariant is broken: A command runs once.")
            commands.add(entry.event.id)
    card = None if obstacle else case.item.record
    if card and (mismatches := _between(card, record)):
        raise Divergence(None, "The entries do not add up to the card.", mismatches)
    return len(entries)


def _repeat(record: Record, entry: Entry, ctx: Context, rulebook: Rulebook) -> Record:
    if isinstance(entry.event, Unfamiliar):
        raise Divergence(entry, "This release does not know its event.")
    try:
        outcome = step(record, entry.event, ctx, rulebook)
        recorded = outcome.record
        if change_between(record, outcome.record) != entry.change:
            recorded = record.after(entry.change)
        mismatches = _of_outcome(entry, outcome, ctx) + _between(recorded, outcome.record)
    except MissingFact as missing:
        problem = f"The rules now ask for `{missing.question}`, which was never recorded."
        raise Divergence(entry, problem) from None
    except Exception as error:
        raise Divergence(entry, f"The step failed: {type(error).__name__}: {error}") from error
    if mismatches:
        mismatches.append(Mismatch("reason", entry.reason, outcome.reason))
        raise Divergence(entry, "It does not come out as it was recorded.", mismatches)
    return recorded


def _of_outcome(entry: Entry, outcome: Outcome, ctx: Context) -> list[Mismatch]:
    assert not isinstance(entry.event, Unfamiliar)
    actor = actor_of(entry.event, ctx)
    recorded = entry.actor, entry.refused, bool(entry.reason)
    replayed = actor.name if actor else None, outcome.refused, bool(outcome.reason)
    if recorded == replayed:
        return []
    pairs = map(Mismatch, ("actor", "refused", "answered"), recorded, replayed)
    return [pair for pair in pairs if pair.recorded != pair.replayed]


def _between(recorded: Record, replayed: Record) -> list[Mismatch]:
    if recorded is replayed or recorded == replayed:
        return []
    old, new = change_between(replayed, recorded), change_between(recorded, replayed)
    return [
        Mismatch(name, old[name], new[name])
        for name in old
        if without_wording(old[name]) != without_wording(new[name])
    ]


def without_wording(value: Any) -> Any:
    """A release may reword its explanations without breaking everyone's cases."""
    if not isinstance(value, dict):
        return value
    return {name: without_wording(part) for name, part in value.items() if name != "why"}
