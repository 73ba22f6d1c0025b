"""How urgent one item is for an actor, and whether they can claim it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from contracts.openwork.model import Reason, Status
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.actors import AGENTS, OPERATOR, PEOPLE
from contracts.workflow.labels import State
from contracts.workflow.wakes import At, Now
from handlers.agenda.identity import Identity
from handlers.agenda.order import holds_up
from handlers.claims.state import over_limit, unready, why_unclaimable
from handlers.core.index import Index
from handlers.core.overdue import left_by
from handlers.fold.findings import gaps

LATE = {
    StallCode.OVERDUE,
    StallCode.UNMERGED,
    StallCode.UNREVIEWED,
    StallCode.STALE_VERDICT,
    StallCode.UNRESOLVED,
    StallCode.NO_HANDOFF,
}
NO_DISPOSITION = {
    StallCode.NO_OWNER,
    StallCode.NO_WAKE,
    StallCode.DEAD_WAKE,
    StallCode.UNKNOWN_OWNER,
}
NEW_FOR = timedelta(days=30)
"""How long an item that nobody enrolled stays on an operator's agenda. The report keeps it."""


@dataclass(frozen=True)
class AgendaItem:
    summary: Summary
    me: Identity
    reasons: tuple[Reason, ...]
    status: Status
    stall: Finding | None
    """The worst gap behind its status."""
    overdue_at: datetime | None
    """When the actor is late, unless they act. A stall that nothing can fix sets no such time."""
    claimable: bool
    refusal: str
    """Why `/claim` would refuse a task that is offered to the actor, in safe Markdown."""
    holds_up: int = 0
    """How many open items wait for it."""
    awaits: str | None = None
    """The person whose turn it is, if the actor owes nothing. Only the digest reminds them."""

    @property
    def since(self) -> datetime | None:
        wake = self.summary.record.wake
        if wake is None:
            return self.stall.since if self.stall and "stall" in self.reasons else None
        return wake.at if isinstance(wake, At) else wake.since


def assess(
    item: Summary, why: tuple[Reason, ...], me: Identity, index: Index, now: datetime, held: int
) -> AgendaItem:
    """`held` counts the actor's claims. An operator's stall is a reason too, if there is none."""
    found = gaps(item, index, me.policy)
    operators = _operators_gaps(item, found, now) if me.is_operator else []
    holes = [gap for gap in (found if why else operators) if gap.code in NO_DISPOSITION]
    blocked = _awaits_a_brief(item, found) and not me.is_operator
    # A pull request that lies with someone else is still overdue for its author.
    owed = [gap for gap in found if why and (me.acts_for(gap.owner) or "author" in why)]
    late = [gap for gap in owed if gap.code in LATE and not blocked]
    late += [gap for gap in operators if gap.code not in NO_DISPOSITION]
    stalls = [gap for gap in late if gap.holds_at(now)]
    if not why and any(gap.holds_at(now) for gap in operators):
        why = ("stall",)
    its_turn = me.acts_for(item.record.owner)
    may_claim = its_turn or me.actor.name in left_by(item.record)
    refusal = _claim_refusal(item, me, held) if may_claim and _is_offered(item) else None
    woken = its_turn and isinstance(item.record.wake, Now) and not blocked
    claimable = refusal == ""
    owed_by_others = bool(late) and not any(me.acts_for(gap.owner) for gap in late)
    awaits_a_person = owed_by_others and item.record.standing in PEOPLE and not its_turn
    deadlines = (gap.counts_from for gap in late if not (gap.expires or awaits_a_person))
    return AgendaItem(
        summary=item,
        me=me,
        reasons=why,
        status=_status(bool(stalls), woken, bool(holes) and not blocked, claimable),
        stall=min(stalls or holes, key=lambda gap: list(StallCode).index(gap.code), default=None),
        overdue_at=min(deadlines, default=None),
        claimable=claimable,
        refusal=refusal or "",
        holds_up=holds_up(item.ref, index),
        awaits=item.record.owner if awaits_a_person else None,
    )


def _status(stalled: bool, woken: bool, undisposed: bool, claimable: bool) -> Status:
    if stalled:
        return "overdue"
    if woken:
        return "due"
    if undisposed:
        return "no-disposition"
    return "claimable" if claimable else "waiting"


def _operators_gaps(item: Summary, found: Sequence[Finding], now: datetime) -> list[Finding]:
    """A backlog that nobody has taken up would bury the rest, so the report alone lists it."""
    is_old = item.predates_app or now - (item.closed_at or item.subject.created_at) > NEW_FOR
    if (is_old and not item.record.enrolled) or (item.closed_at and not item.record.terminal):
        return []
    return [gap for gap in found if gap.owner == OPERATOR]


def _awaits_a_brief(item: Summary, found: Sequence[Finding]) -> bool:
    """Until an operator fixes or accepts the brief, an agent has nothing to be late for."""
    queued = item.record.state == State.READY and item.record.standing in AGENTS
    return queued and any(gap.code == StallCode.BAD_BRIEF for gap in found)


def _is_offered(item: Summary) -> bool:
    record = item.record
    if item.subject.is_pull or item.closed_at or item.ignored:
        return False
    return unready(record) is None or record.awaits_claim


def _claim_refusal(item: Summary, me: Identity, held: int) -> str:
    """The checks that `/claim` itself makes. Empty if it would be granted."""
    name = me.actor.name
    if item.obstacle:
        return item.obstacle.why
    if not me.can_write:
        return "A claim needs write access."
    unfit = why_unclaimable(item.record, item.ref, name, True, me.policy)
    return unfit or over_limit(name, held, me.policy) or ""
