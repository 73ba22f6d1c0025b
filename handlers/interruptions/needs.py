"""What people are needed for now. Messages and the inbox only take from this list."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from contracts.core.refs import ItemRef
from contracts.notifications.told import Attention
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.actors import OPERATOR, PEOPLE, is_bot
from contracts.workflow.reasons import Reason
from contracts.workflow.wakes import At, Now
from handlers.agenda.order import holds_up
from handlers.core.index import Index
from handlers.core.overdue import left_by
from handlers.fold.findings import OUT_OF_TIME
from handlers.report.rows import Row, rows_of
from handlers.requests.state import question_of

Kind = Literal[
    "question", "review", "merge", "fix", "answer", "permit", "accept", "signal", "turn",
    "reply", "stall",
]  # fmt: skip
"""`reply` is an outsider's answer on a closed item, and `stall` a finding that is no late turn."""

REPLY_STANDS = timedelta(days=3)
_DUTIES: tuple[Kind, ...] = ("review", "merge", "fix", "answer", "permit")
_UNNOTICED = Attention()


@dataclass(frozen=True, slots=True, eq=False)
class Need:
    kind: Kind
    repo: str
    item: Summary | None
    """None for a stall of the repository itself, such as a stopped agent."""
    owner: str
    """A login, a team or `operator`. A stall may also be an agent's or a lane's."""
    since: datetime
    holds_up: int = 0
    """How many open items wait for it, directly or not."""
    behind: str | None = None
    """The root cause that speaks for it: a stalled item, or a stopped agent."""
    stall: Finding | None = None
    """What the report says of it. A turn has one once it is overdue."""
    grew_at: datetime | None = None
    """When the latest of a stopped agent's turns went to the operators."""

    @property
    def key(self) -> str:
        """It stays the same through pushes, restarts and renamings."""
        if self.kind != "stall" or self.stall is None:
            return f"{self.item.ref.number if self.item else 0}:{self.kind}"
        number = self.stall.item.number if self.stall.item else 0
        return f"{number}:{self.stall.code} {self.agent or self.stall.about}".rstrip()

    @property
    def agent(self) -> str | None:
        """The one that has stopped."""
        return _stopped(self.stall) if self.stall else None

    @property
    def wake(self) -> Now | None:
        wake = self.item.record.wake if self.item and self.kind != "stall" else None
        return wake if isinstance(wake, Now) else None

    @property
    def attention(self) -> Attention:
        return (self.kind != "stall" and self.item and self.item.attention) or _UNNOTICED


def needs_in(
    repo: str, index: Index, policy: Policy, findings: Iterable[Finding], now: datetime
) -> list[Need]:
    """Everyone's, in order. `findings` are the stalls that the repository's report lists."""
    candidates = {**index.in_group(repo, "persons-turn"), **index.in_group(repo, "answered")}
    items = [item for item in candidates.values() if not item.pending]
    turns = {item.ref: need for item in items if (need := _turn(item, index, policy, now))}
    stalls = []
    for row in rows_of(findings, index):
        finding, turn = row.finding, turns.get(row.finding.item or ItemRef(repo, 0))
        if turn and turn.item and finding.code in OUT_OF_TIME and finding.owner == turn.owner:
            turns[turn.item.ref] = replace(turn, stall=turn.stall or finding)
        elif not (row.inherited or _is_snoozed(finding, index)):
            stalls.append(_stall(repo, row, index))
    return in_order([*turns.values(), *stalls])


def in_order(needs: Iterable[Need]) -> list[Need]:
    """What holds up the most work first, then what has waited longest."""
    return sorted(needs, key=lambda need: (-need.holds_up, need.since))


def _turn(item: Summary, index: Index, policy: Policy, now: datetime) -> Need | None:
    record, repo = item.record, item.ref.repo
    if item.attention and (at := item.attention.answered_at) and now < at + REPLY_STANDS:
        return Need("reply", repo, item, _closer(item, policy), at)
    if not (record.wake and record.wake.kind == "now" and record.enrolled and record.owner):
        return None
    if record.standing not in PEOPLE or record.terminal or item.closed_at:
        return None
    behind = next(iter(left_by(record)), None)
    held_up = holds_up(item.ref, index)
    return Need(_kind(item), repo, item, record.owner, record.wake.since, held_up, behind)


def _kind(item: Summary) -> Kind:
    record, question = item.record, question_of(item.record)
    if question and not question.answer and record.owner != question.asker:
        return "question"
    if record.review and record.review.turn:
        return next((duty for duty in _DUTIES if duty == record.review.turn.to), "turn")
    if isinstance(record.action, Reason) and record.action.code == "to-accept":
        return "accept"
    return "signal" if record.signal else "turn"


def _closer(item: Summary, policy: Policy) -> str:
    ending = item.record.ending
    names = filter(None, (ending.by, ending.owner) if ending else ())
    people = (it for it in names if not (is_bot(it) or policy.is_agent_or_lane(it)))
    return next((it for it in people if it != item.subject.author), OPERATOR)


def _stall(repo: str, row: Row, index: Index) -> Need:
    finding, behind = row.finding, str(row.root) if row.root else None
    left = turns_behind(finding, index)
    held_up = holds_up(finding.item, index) if finding.item else len(left)
    owner, since = finding.owner, finding.counts_from
    grew_at = max((it.since for it in left), default=None)
    return Need("stall", repo, row.item, owner, since, held_up, behind, finding, grew_at)


def turns_behind(finding: Finding, index: Index) -> list[Now]:
    """Those that a stopped agent has left to the operators, in any repository."""
    agent = _stopped(finding)
    left = (it.wake for it in _fell_silent_on(agent, index) if agent in left_by(it))
    return [wake for wake in left if isinstance(wake, Now)]


def _is_snoozed(finding: Finding, index: Index) -> bool:
    """A stopped agent can wait for as long as the operators have put off all that it left."""
    kept = [it for it in _fell_silent_on(_stopped(finding), index) if it.owner == OPERATOR]
    return bool(kept) and all(isinstance(it.wake, At) for it in kept)


def _fell_silent_on(agent: str | None, index: Index) -> list[Record]:
    items = filter(None, map(index.get, index.silences(agent))) if agent else ()
    return [item.record for item in items if not (item.ignored or item.record.terminal)]


def _stopped(finding: Finding) -> str | None:
    return finding.about.partition(" ")[0] if finding.code == StallCode.STOPPED else None
