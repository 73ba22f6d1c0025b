"""Running a ledger through `step` again, to see that it comes out as it was recorded."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import JsonValue, ValidationError

from contracts.claims.model import BLOCKING
from contracts.ledger.card import RULES, Entry, Unfamiliar
from contracts.ledger.export import Case
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.requests.model import UPTAKE
from contracts.review.model import HOLDERS, PUSHERS
from contracts.review.same_change import UNANSWERED
from contracts.runs.model import BEFORE_RUNS
from contracts.workflow.escalation import BEFORE_ESCALATION
from contracts.workflow.events import Commanded, Event
from contracts.workflow.facts import PERMISSION, MissingFact
from contracts.workflow.teams import NO_TEAMS
from handlers.core.actors import actor_of
from handlers.core.context import Context
from handlers.core.rule import Outcome
from handlers.fold.fold import change_between
from handlers.fold.invariants import INVARIANTS
from handlers.fold.rulebook import RULEBOOK, Rulebook
from handlers.fold.step import step

NEVER_ASKED: dict[int, dict[str, JsonValue]] = {
    1: {
        PUSHERS.name: [],
        HOLDERS.name: {},
        BLOCKING.name: {},
        UPTAKE.name: {},
        PERMISSION.name: "write",
        **BEFORE_ESCALATION,
        **BEFORE_RUNS,
        **UNANSWERED,
        **NO_TEAMS,
    }
}
"""By revision: the facts that only later rules ask for, with the answer that changes nothing."""
_WORDING = ("why", "what", "message", "fix")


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


class Replayed(NamedTuple):
    entries: int
    otherwise: list[Divergence]
    """Where today's rules would differ from those of the release that wrote the entry."""


class _Recorded(dict[str, JsonValue]):
    """Facts by question, and by name those that are `assumed` where none is recorded."""

    assumed: dict[str, JsonValue]

    def __contains__(self, question: Any) -> bool:
        return super().__contains__(question) or question.partition(":")[0] in self.assumed

    def __missing__(self, question: str) -> JsonValue:
        return self.assumed[question.partition(":")[0]]


class RecordedContexts:
    """The context that each entry was decided in. A fact holds until the ledger says otherwise."""

    def __init__(self, case: Case) -> None:
        self._policies = case.policies
        self._facts = _Recorded()
        self._facts.assumed = {}
        self.ctx = Context(case.item.subject, case.policies[None], case.exported_at, self._facts)

    def enter(self, entry: Entry, policy: Policy | None = None) -> Context:
        ctx = self.ctx
        self._facts.update(entry.facts)
        self._facts.assumed = NEVER_ASKED.get(entry.rules, {})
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
        if entry.abridged:
            return case.entries[:done], f"Entry {entry.seq} was too large to be kept whole."
    return case.entries, None


def replay(case: Case, rulebook: Rulebook = RULEBOOK) -> Replayed:
    """Raises the first `Divergence` that is not explained by another release's rules."""
    entries, obstacle = replayable(case)
    contexts, record = RecordedContexts(case), Record()
    otherwise: list[Divergence] = []
    commands: set[str] = set()
    for entry in entries:
        before = record
        try:
            record = _repeat(before, entry, contexts.enter(entry), rulebook)
        except Divergence as divergence:
            if entry.rules == RULES:
                raise
            record = _as_recorded(before, entry)
            otherwise.append(Divergence(entry, divergence.problem, divergence.mismatches))
        _check_invariants(before, record, entry, commands)
    card = None if obstacle else case.item.record
    if card and (mismatches := _between(card, record)):
        raise Divergence(None, "The entries do not add up to the card.", mismatches)
    return Replayed(len(entries), otherwise)


def _as_recorded(record: Record, entry: Entry) -> Record:
    try:
        return record.after(entry.change)
    except ValidationError:
        raise Divergence(entry, "Its change cannot be read.") from None


def _check_invariants(before: Record, after: Record, entry: Entry, commands: set[str]) -> None:
    for promise, holds in INVARIANTS.items():
        if not holds(before, after, entry):
            raise Divergence(entry, f"An invariant is broken: {promise}")
    if isinstance(entry.event, Commanded):
        if entry.event.id in commands:
            raise Divergence(entry, "An invariant is broken: A command runs once.")
        commands.add(entry.event.id)


def _repeat(record: Record, entry: Entry, ctx: Context, rulebook: Rulebook) -> Record:
    if isinstance(event := entry.event, Unfamiliar):
        raise Divergence(entry, "This release does not know its event.")
    try:
        outcome = step(record, event, ctx, rulebook)
        recorded = outcome.record
        if change_between(record, outcome.record) != entry.change:
            recorded = record.after(entry.change)
        mismatches = _of_outcome(entry, event, outcome, ctx)
    except MissingFact as missing:
        problem = f"The rules now ask for `{missing.question}`, which was never recorded."
        raise Divergence(entry, problem) from None
    except Exception as error:
        raise Divergence(entry, f"The step failed: {type(error).__name__}: {error}") from error
    unlike = _between(recorded, outcome.record)
    mismatches += unlike if entry.rules == RULES else filter(_differs_in_substance, unlike)
    if mismatches:
        mismatches.append(Mismatch("reason", entry.reason, outcome.reason))
        raise Divergence(entry, "It does not come out as it was recorded.", mismatches)
    return recorded


def _of_outcome(entry: Entry, event: Event, outcome: Outcome, ctx: Context) -> list[Mismatch]:
    actor = actor_of(event, ctx)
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


def _differs_in_substance(mismatch: Mismatch) -> bool:
    return not _alike(without_wording(mismatch.recorded), without_wording(mismatch.replayed))


def _alike(one: JsonValue, other: JsonValue) -> bool:
    """But for the plain values that only one of two releases notes."""
    if isinstance(one, str) and isinstance(other, dict):
        return bool(one) and "code" in other  # Format 1 has a sentence in place of a reason.
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return one == other
    lone = ((one | other)[name] for name in one.keys() ^ other.keys())
    shared = (_alike(one[name], other[name]) for name in one.keys() & other.keys())
    return all(shared) and not any(isinstance(value, dict) for value in lone)


def without_wording(value: Any) -> Any:
    """A release may reword its explanations without breaking everyone's cases."""
    if isinstance(value, list):
        return list(map(without_wording, value))
    if not isinstance(value, dict):
        return value
    return {name: without_wording(part) for name, part in value.items() if name not in _WORDING}
