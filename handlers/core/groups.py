"""The groups in which the index keeps items, for readers that come every few seconds."""

from collections.abc import Iterator
from typing import Literal

from contracts.report.findings import Summary
from contracts.workflow.actors import AGENTS, PEOPLE

Group = Literal["answered", "ended", "with-agents", "persons-turn", "awaits-event", "awaits-time"]


def groups_of(item: Summary) -> Iterator[Group]:
    record = item.record
    if item.ignored:
        return
    if item.attention and item.attention.answered_at:
        yield "answered"
    if record.enrolled and record.terminal:
        yield "ended"
    elif record.enrolled:
        yield from _while_open(item)


def _while_open(item: Summary) -> Iterator[Group]:
    record, wake = item.record, item.record.wake and item.record.wake.kind
    if record.standing in AGENTS or (record.work and record.work.claim):
        yield "with-agents"
    if wake == "now" and record.standing in PEOPLE:
        yield "persons-turn"
    elif wake in ("blockers", "pr", "reply", "ci"):
        yield "awaits-event"
    elif wake == "time":
        yield "awaits-time"
