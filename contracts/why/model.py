"""What `wakeline why` answers. Sentences are safe Markdown."""

from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from contracts.core.base import Model
from contracts.core.refs import ItemRef, Sha
from contracts.report.findings import Finding, StallCode
from contracts.workflow.labels import State


class LedgerStep(Model):
    """A ledger entry. One that is not `recorded` was worked out from the item's timeline."""

    seq: int
    at: datetime
    account: str | None
    actor: str | None
    cause: str
    reason: str
    refused: bool
    restored: bool
    recorded: bool
    change: dict[str, JsonValue]
    revision: Sha | None
    url: str


class Answer(Model):
    lines: tuple[str, ...]
    url: str | None = None


class Hop(Model):
    """An item that is waited for. One that is a `cycle` or `repeated` is explained further up."""

    item: ItemRef
    status: Literal["waiting", "stalled", "closed", "unreadable", "cycle", "repeated"]
    title: str = ""
    url: str | None = None
    owner: str | None = None
    summary: str = ""
    codes: tuple[StallCode, ...] = ()
    waits_on: tuple["Hop", ...] = ()


class Explanation(Model):
    item: ItemRef
    title: str
    url: str
    state: State
    next: str | None
    happened: Answer
    expected: Answer
    owner: Answer
    evidence: Answer
    stopped: Answer
    stopped_at: ItemRef | None
    """The item, this one or one that it waits for, on which work has stopped."""
    findings: tuple[Finding, ...]
    waits_on: tuple[Hop, ...]
    notes: tuple[str, ...]
    ledger: tuple[LedgerStep, ...]
