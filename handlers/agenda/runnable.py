"""Whether a runner may start an agent on an item now, why, and if not yet then when."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from contracts.core.refs import ItemRef
from contracts.core.text import as_code, moment
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.report.findings import Summary
from contracts.workflow.actors import AGENTS
from contracts.workflow.labels import State
from contracts.workflow.reasons import Reason
from handlers.agenda.agenda import preference
from handlers.agenda.item import AgendaItem
from handlers.claims.state import claim_on, is_news, rejection_of, unready, work_of
from handlers.core.index import Index
from handlers.requests.state import asks_of, question_of, uptake
from handlers.runs.related import holds_on, related, tally_of
from handlers.runs.state import Obstacle, needs_a_claim, not_due, obstacle, run_on

Why = Literal[
    "ready",
    "resume",
    "answer",
    "rejected",
    "comments",
    "checks",
    "conflict",
    "review",
    "merge",
    "turn",
]
_OF_ROW: dict[str | None, Why] = {
    "rejected": "rejected",
    "remark": "comments",
    "conflict": "conflict",
    "review": "review",
    "approved": "merge",
    **dict.fromkeys(("failed", "ejected", "not-rerun", "late"), "checks"),
}


@dataclass(frozen=True)
class Start:
    item: AgendaItem
    why: Why
    task: ItemRef
    """The task that a pull request belongs to, or else the item itself."""
    obstacle: str = ""
    """Why not now, in safe Markdown."""
    not_before: datetime | None = None
    """When to look again. With None, only a change on GitHub removes the obstacle."""

    @property
    def ref(self) -> ItemRef:
        return self.item.summary.ref

    @property
    def ready(self) -> bool:
        return not self.obstacle


def starts(items: Iterable[AgendaItem], index: Index, now: datetime) -> list[Start]:
    """Of an agent's agenda: its own claims, then its turns, then ready work."""
    found = (_start(item, index, now) for item in items if _is_for_a_runner(item))
    return sorted(found, key=_order)


def _order(start: Start) -> tuple[object, ...]:
    is_held = claim_on(start.item.summary.record) is not None
    return not is_held, start.why == "ready", *preference(start.item)


def _is_for_a_runner(item: AgendaItem) -> bool:
    summary, me = item.summary, item.me
    if me.actor.kind != "agent" or summary.closed_at or summary.ignored or summary.obstacle:
        return False
    record = summary.record
    if (run := run_on(record)) and run.actor == me.actor.name:
        return True
    if needs_a_claim(record, summary.subject.is_pull):
        return item.claimable
    return not not_due(record, me.actor.name, me.acts_for(record.owner), me.policy)


def _start(item: AgendaItem, index: Index, now: datetime) -> Start:
    summary, actor, policy = item.summary, item.me.actor.name, item.me.policy
    ref, record, why = summary.ref, summary.record, _why(summary)
    others = related(ref, summary.links, index)
    holds = holds_on(ref, others, index, now)
    found = obstacle(record, ref.repo, holds, tally_of(others), now, policy)
    if not found and (until := holds.rests.get(actor)):
        found = Obstacle(f"{as_code(actor)} rests until {moment(until, policy.zone)}.", until)
    if not found and (other := _done_with(summary, why, others, index, policy)):
        found = Obstacle(f"It is part of the work on {as_code(other.seen_from(ref.repo))}.")
    task = others[0].ref if others and summary.subject.is_pull else ref
    return Start(item, why, task, *(found or ()))


def _why(item: Summary) -> Why:
    record = item.record
    if needs_a_claim(record, item.subject.is_pull):
        return "ready"
    question = question_of(record)
    if (question and question.answer) or any(ask.answer and not ask.use for ask in asks_of(record)):
        return "answer"
    if claim_on(record):
        is_rework = isinstance(record.action, Reason) and record.action.code == "to-rework"
        return "rejected" if is_rework else "resume"
    turn = record.review.turn if record.review else None
    return _OF_ROW.get(turn.row, "turn") if turn else "turn"


def _done_with(
    item: Summary, why: Why, others: list[Summary], index: Index, policy: Policy
) -> ItemRef | None:
    """A rejection or an answer wakes two items. The task is run, as only it can be handed off."""
    question = question_of(item.record)
    if question and question.answer and question.origin:
        at_work = uptake(index, item.ref, f"{question.origin} {question.asker}").at_work
        return question.origin if at_work else None
    if not item.subject.is_pull or why in ("review", "merge"):
        return None
    return next((task.ref for task in others if _is_up(task.record, item, policy)), None)


def _is_up(task: Record, pull: Summary, policy: Policy) -> bool:
    """Whether an agent has the task, or is about to."""
    work = work_of(task)
    if work.claim:
        return work.claim.until is not None
    if task.state == State.IN_REVIEW:
        return is_news(rejection_of(pull, policy), pull.ref, work)
    is_free = not (unready(task) or work.blocked or work.flaw or work.edited or work.parked)
    return is_free and task.standing in AGENTS and not task.waits_on
