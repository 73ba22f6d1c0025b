"""One item's past, decided afresh at every moment at which the App would have looked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from contracts.claims.model import BLOCKING, LAST_BUSY, Blocking
from contracts.history.past import History, Past
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.review.model import CHANGES, HOLDERS, IN_PLACE, PUSHERS, Changes, Holders
from contracts.review.same_change import UNANSWERED
from contracts.runs.model import BEFORE_RUNS
from contracts.snapshot import Snapshot, StoredCard, Timeline
from contracts.workflow.actors import Permission
from contracts.workflow.escalation import LAST_ACTED
from contracts.workflow.events import Event
from contracts.workflow.facts import PERMISSION, MissingFact
from contracts.workflow.teams import NO_TEAMS
from handlers.fold.decide import Deciding, Decision
from handlers.fold.summary import summarise
from handlers.history.heads import SECOND, Heads, heads_of
from handlers.history.rewind import Occurrence, Rewound
from handlers.history.stall_intervals import StallInterval, StallIntervals

Access = Mapping[str, Permission]
IN_VIEW = 20
"""About as many events and entries as one read of an item shows the App."""


@dataclass
class Simulation:
    past: Past
    heads: Heads | None
    occurrences: list[Occurrence]
    intervals: list[StallInterval]
    record: Record = field(default_factory=Record)
    summaries: dict[datetime, Summary] = field(default_factory=dict)
    """The item from each moment at which the App would have looked."""
    has_card: bool = False


def simulate(past: Past, history: History, access: Access, policy: Policy) -> Simulation:
    """Raises `MissingFact` if a rule asks what history does not hold."""
    heads = heads_of(past, past.pull, history.pushes, history.now) if past.pull else None
    item, intervals, stored = (
        Rewound(past, heads, history.since),
        StallIntervals(policy),
        StoredCard(),
    )
    result = Simulation(past, heads, item.occurrences, intervals.found)
    at, end = max(past.subject.created_at, history.since), history.now + SECOND
    recent: tuple[Event, ...] = ()
    while at < end:
        snapshot = item.advance(at, stored)
        decision = _decide(snapshot, item, access, policy)
        card = decision.card.evolve(owed=(), ledger=decision.card.ledger[-IN_VIEW:])
        recent = (*recent, *snapshot.timeline.events)[-IN_VIEW:]
        result.summaries[at] = summarise(replace(snapshot, timeline=Timeline(recent)), card, policy)
        result.record, result.has_card = card.record, result.has_card or decision.writable
        stored = StoredCard(id="card", card=card)
        until = min(time for time in (item.next_at, decision.look_again_at, end) if time)
        intervals.follow(decision.summary, at, until)
        at = until
    return result


def _decide(snapshot: Snapshot, item: Rewound, access: Access, policy: Policy) -> Decision:
    deciding = Deciding(snapshot, policy, snapshot.updated_at)
    while True:
        try:
            if decision := deciding.advance():
                return decision
        except MissingFact as missing:
            answers = {
                PERMISSION.name: access.get(missing.about, "read"),
                IN_PLACE.name: item.in_place,
                CHANGES.name: Changes(),
                PUSHERS.name: (),  # History does not tell changes from merges of the base.
                LAST_BUSY.name: None,
                LAST_ACTED.name: None,
                HOLDERS.name: Holders(),
                BLOCKING.name: Blocking(),
                **BEFORE_RUNS,
                **UNANSWERED,
                **NO_TEAMS,
            }
            if missing.name not in answers:
                raise
            deciding.learn(missing.question, answers[missing.name])
