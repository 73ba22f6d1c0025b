"""What another policy would have made of the same events.

Today's rules fold the ledger twice, under the recorded policies and under the other one. The two
are compared. Deadlines and observations are worked out afresh, so their times can differ.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import JsonValue, ValidationError

from contracts.ledger.card import RULES, Entry, Unfamiliar
from contracts.ledger.export import Case
from contracts.ledger.model import history
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.runs.model import HOLDS
from contracts.workflow.escalation import LAST_ACTED
from contracts.workflow.events import Due, Event, Observed
from contracts.workflow.facts import LABELS, MissingFact
from handlers.core.index import Index
from handlers.escalation.ladder import ESCALATION
from handlers.fold.findings import findings
from handlers.fold.fold import Fold
from handlers.history.replay import RecordedContexts, replayable, without_wording
from handlers.views.cause import cause_of

_UNFAMILIAR = "A later release recorded an event that this one does not know."


@dataclass(frozen=True)
class Step:
    """An entry or a stall. `name` says which steps of two runs are counterparts."""

    name: str
    at: datetime
    refused: bool = False
    change: dict[str, JsonValue] = field(default_factory=dict)
    cause: str = field(default="", compare=False)
    reason: str = field(default="", compare=False)


class Difference(NamedTuple):
    """None stands for a step that does not happen."""

    was: Step | None
    would_be: Step | None

    @property
    def first(self) -> Step:
        return min(filter(None, self), key=lambda step: step.at)


class Undetermined(NamedTuple):
    since: datetime
    why: str


class WhatIf(NamedTuple):
    differences: list[Difference]
    undetermined: Undetermined | None


def what_if(case: Case, policy: Policy) -> WhatIf:
    entries, obstacle = replayable(case)
    was = _Refold(case, entries, None, {})
    would_be = _Refold(case, entries, policy, was.outages)
    open_end = would_be.undetermined or was.undetermined
    if would_be.ran_to_the_end and (was.undetermined, was.record) == (open_end, would_be.record):
        open_end = None  # Both runs are in one state, and only lack news since the last entry.
    if any(entry.rules != RULES for entry in entries) and _is_recorded(policy, case):
        open_end = None  # Whatever today's rules lack, it is not the policy that asks for it.
    if obstacle and not open_end:
        open_end = Undetermined(case.entries[len(entries)].event.at, obstacle)
    found = list(_differences(was.steps(), would_be.steps()))
    if open_end:
        # A run that stopped early lacks steps, and that is no difference.
        found = [
            each
            for each in found
            if each.first.at < open_end.since or (each.would_be and not was.undetermined)
        ]
    return WhatIf(sorted(found, key=lambda each: each.first.at), open_end)


def _is_recorded(policy: Policy, case: Case) -> bool:
    return all(case.policies.get(entry.policy) == policy for entry in case.entries)


class _Refold(Fold):
    """The recorded events under `policy`, or with None under their own, which finds the outages."""

    def __init__(
        self, case: Case, recorded: list[Entry], policy: Policy | None, outages: dict[int, datetime]
    ) -> None:
        self.outages = outages
        """By entry: the deadline that the App missed before it, and so must have been off at."""
        self._contexts, self._case, self._policy = RecordedContexts(case), case, policy
        super().__init__(Record(), self._contexts.ctx)
        self._fell = {(e.event.deadline, e.event.at) for e in recorded if isinstance(e.event, Due)}
        self._policies: list[Policy] = []
        self.undetermined: Undetermined | None = None
        self.ran_to_the_end = False
        self._tried_at = case.item.subject.created_at
        self._run(recorded)

    def _run(self, recorded: list[Entry]) -> None:
        try:
            for entry, following in zip(recorded, [*recorded[1:], None], strict=False):
                self._contexts.enter(entry, self._policy)
                self._suppose_idle_elsewhere()
                if why := self._reads_otherwise(self._case.policies[entry.policy]):
                    self.undetermined = Undetermined(entry.event.at, why)
                    return
                if isinstance(entry.event, Unfamiliar):
                    self.undetermined = Undetermined(entry.event.at, _UNFAMILIAR)
                    return
                self._allow_for_outage(entry)
                self._take_recorded(entry.event)
                self.ctx.catching_up = False
                if following is None or following.recorded_at != entry.recorded_at:
                    self.pass_deadlines(entry.recorded_at)
                    self.observe(entry.recorded_at)
            if len(recorded) == len(self._case.entries):
                self.ran_to_the_end, self.ctx.now = True, self._case.exported_at
                self.pass_deadlines(self.ctx.now)
        except MissingFact as missing:
            why = f"The rules ask for `{missing.question}`, which was never recorded."
            self.undetermined = Undetermined(self._tried_at, why)
        except ValidationError:
            self.undetermined = Undetermined(self._tried_at, "A recorded fact cannot be read.")

    def _suppose_idle_elsewhere(self) -> None:
        """A ledger says what agents did elsewhere, or what held them, only if one fell silent."""
        facts = self.ctx.facts
        assert isinstance(facts, dict)
        facts.setdefault(HOLDS.question(), {})
        for agent in self.ctx.policy.actors:
            facts.setdefault(LAST_ACTED.question(agent), None)

    def _reads_otherwise(self, recorded: Policy) -> str | None:
        """These settings decide what becomes an event at all, and only events are recorded."""
        policy = self.ctx.policy
        if policy.commands != recorded.commands:
            return "Another prefix makes other comments commands, and those were never recorded."
        if policy.ignore != recorded.ignore and policy.ignores(self.ctx.fact(LABELS)):
            return "The item would have been ignored from here on."
        return None

    def _allow_for_outage(self, entry: Entry) -> None:
        """An App that catches up reads all the news before it concludes that anyone was silent."""
        if self._policy is None and (due := self.next_deadline()):
            at = max(due[0], self._reached)
            if at <= entry.event.at and (due[1], at) not in self._fell:
                self.outages[entry.seq] = due[0]
        if since := self.outages.get(entry.seq):
            self.pass_deadlines(since - timedelta(seconds=1))
            self.ctx.catching_up = True

    def _take_recorded(self, event: Event) -> None:
        if not isinstance(event, Due | Observed):
            self.take(event)
            return
        self.pass_deadlines(event.at)
        if isinstance(event, Observed):
            self.observe(event.at)

    def apply(self, event: Event) -> bool:
        """A deadline that was never recorded is met on time, as a running App would."""
        now, self._tried_at = self.ctx.now, event.at
        if isinstance(event, Due) and (event.deadline, event.at) not in self._fell:
            self.ctx.now = event.at
        if took := super().apply(event):
            self._policies.append(self.ctx.policy)
        self.ctx.now = now
        return took

    def steps(self) -> list[Step]:
        stalls = {(stall.name, stall.at): stall for stall in self._stalls()}
        return [*map(_step_of, self.entries), *stalls.values(), *self._still_to_come()]

    def _stalls(self) -> Iterator[Step]:
        item = self._case.item
        last = self._case.exported_at if self.ran_to_the_end else self._reached
        ends = [*(entry.event.at for entry in self.entries[1:]), last]
        passed_on = [*(_is_escalation(entry.event) for entry in self.entries[1:]), False]
        intervals = zip(history(self.entries), ends, self._policies, passed_on, strict=False)
        for (_, record), end, policy, passes_on in intervals:
            summary = Summary(item.subject, item.title, item.url, record, passes_on=passes_on)
            for found in findings(summary, Index(), policy, end):
                name = f"stall {found.code}"
                yield Step(name, found.counts_from, cause=name, reason=found.what)

    def _still_to_come(self) -> Iterator[Step]:
        if self.ran_to_the_end and not self.undetermined and (due := self.next_deadline()):
            name = f"deadline {due[1]}"
            yield Step(name, due[0], cause=name, reason="Still to come at the time of the export.")


def _is_escalation(event: Event | Unfamiliar) -> bool:
    return isinstance(event, Due) and event.deadline == ESCALATION


def _step_of(entry: Entry) -> Step:
    event, cause = entry.event, cause_of(entry.event)
    name = cause if isinstance(event, Due | Observed) else f"{event.kind} {event.id}"
    return Step(name, event.at, entry.refused, without_wording(entry.change), cause, entry.reason)


def _differences(was: list[Step], would_be: list[Step]) -> Iterator[Difference]:
    """Equal steps cancel out. The rest are paired by name, in order."""
    fresh = _lacking(would_be, was)
    for old in _lacking(was, would_be):
        new = next((step for step in fresh if step.name == old.name), None)
        if new:
            fresh.remove(new)
        yield Difference(old, new)
    yield from (Difference(None, new) for new in fresh)


def _lacking(steps: list[Step], others: list[Step]) -> list[Step]:
    peers: dict[tuple[str, datetime], list[Step]] = {}
    for other in others:
        peers.setdefault((other.name, other.at), []).append(other)
    return [step for step in steps if step not in peers.get((step.name, step.at), ())]
