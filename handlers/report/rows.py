"""A repository's findings in the order that people should fix them: root causes first."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from contracts.core.refs import ItemRef
from contracts.report.findings import Finding, StallCode, Summary
from contracts.workflow.actors import OPERATOR
from handlers.core.index import Index

_URGENCY = {code: rank for rank, code in enumerate(StallCode)}


@dataclass(frozen=True)
class Wait:
    waiter: Summary
    on: ItemRef


@dataclass(frozen=True)
class Row:
    finding: Finding
    item: Summary | None
    holds_up: tuple[Wait, ...] = ()
    """For a root cause, every item that is stuck behind it, the nearest first."""
    root: ItemRef | None = None
    """The stalled item that this one is stuck behind."""

    @property
    def inherited(self) -> bool:
        """It was there before the App, and nobody has taken it up since."""
        item, is_urgent = self.item, self.holds_up or self.finding.code == StallCode.UNWRITABLE
        return bool(item and item.predates_app and not item.record.enrolled and not is_urgent)


def rows_of(findings: Iterable[Finding], index: Index) -> list[Row]:
    """The repository's own gaps; each root cause, with the stalls behind it; then the rest."""
    by_item: defaultdict[ItemRef | None, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=_worst_first):
        by_item[finding.item].append(finding)
    rows = [Row(finding, None) for finding in by_item.pop(None, ())]
    waits = {ref: _stuck_behind(ref, index) for ref in by_item if ref}
    for ref in sorted(waits, key=lambda ref: -len(waits[ref])):
        for place, finding in enumerate(by_item.pop(ref, ())):
            rows.append(Row(finding, index.get(ref), () if place else waits[ref]))
        for wait in waits[ref]:
            rows += [Row(f, wait.waiter, root=ref) for f in by_item.pop(wait.waiter.ref, ())]
    return rows


def rows_by_owner(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Rows by who owes the fixing. Operators come last, since they owe what nobody else does."""
    owed: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        owed[row.finding.owner].append(row)
    return dict(sorted(owed.items(), key=lambda entry: entry[0] == OPERATOR))


def _worst_first(finding: Finding) -> tuple[int, float, int]:
    number = finding.item.number if finding.item else 0
    return _URGENCY[finding.code], finding.since.timestamp(), number


def _stuck_behind(root: ItemRef, index: Index) -> tuple[Wait, ...]:
    waits: list[Wait] = []
    reached, frontier = {root}, [root]
    for target in frontier:
        for ref in index.waiters(target):
            waiter = index.get(ref)
            if waiter and ref not in reached and target in waiter.record.waits_on:
                reached.add(ref)
                frontier.append(ref)
                waits.append(Wait(waiter, target))
    return tuple(waits)
