"""Following what an item waits for, down to where the work stopped."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from contracts.core.refs import ItemRef
from contracts.core.text import as_code, plain, span
from contracts.report.findings import Finding
from contracts.why.model import Answer, Hop
from handlers.why.answers import turn
from handlers.why.known import Known


class Causes:
    def __init__(self, items: Mapping[ItemRef, Known | str], now: datetime) -> None:
        self._items, self._now = items, now
        self._met: dict[ItemRef, Hop] = {}
        """In the order in which they were finished, so the deepest cause is first."""

    def behind(self, item: Known, path: tuple[ItemRef, ...] = ()) -> tuple[Hop, ...]:
        return tuple(self._hop(ref, (*path, item.summary.ref)) for ref in item.held_by)

    def _hop(self, ref: ItemRef, path: tuple[ItemRef, ...]) -> Hop:
        if ref in path:
            return Hop(item=ref, status="cycle", summary="The waits form a cycle.")
        if ref in self._met:
            return Hop(item=ref, status="repeated", summary="See above.")
        item = self._items.get(ref, "There are too many items to follow.")
        if isinstance(item, str):
            hop = Hop(item=ref, status="unreadable", summary=plain(item))
        else:
            hop = self._readable(item, path)
        return self._met.setdefault(ref, hop)

    def _readable(self, item: Known, path: tuple[ItemRef, ...]) -> Hop:
        record, stuck = item.record, item.stalls or item.missed
        return Hop(
            item=item.summary.ref,
            status="closed" if record.terminal else "stalled" if stuck else "waiting",
            title=item.summary.title,
            url=item.summary.url,
            owner=record.owner,
            summary=turn(item),
            codes=tuple(stall.code for stall in item.stalls),
            waits_on=self.behind(item, path),
        )

    def stop(self, item: Known) -> tuple[ItemRef | None, Answer]:
        """Where it stopped. Call `behind` first."""
        own = list(self._stalls(item))
        deepest = next((hop for hop in self._met.values() if hop.status == "stalled"), None)
        if deepest and isinstance(cause := self._items[deepest.item], Known):
            lines = [
                f"At {as_code(str(deepest.item))}, which it waits for.",
                *self._stalls(cause),
            ]
            lines += ["And here.", *own] if own else []
            return deepest.item, Answer(lines=tuple(lines), url=deepest.url)
        if own:
            return item.summary.ref, Answer(lines=tuple(own))
        return None, Answer(lines=tuple(self._no_stall(item)))

    def _stalls(self, item: Known) -> Iterator[str]:
        if missed := item.missed:
            yield f"The App has not acted on {item.moment(missed.event.at)}: {missed.reason}"
            yield "To fix: check that the App is running, with `wakeline doctor`."
        for stall in item.stalls:
            yield f"{as_code(stall.code)} for {span(self._now - stall.since)}: {stall.what}"
            yield _fixing(stall)

    def _no_stall(self, item: Known) -> Iterator[str]:
        unread = [
            as_code(str(hop.item)) for hop in self._met.values() if hop.status == "unreadable"
        ]
        if item.summary.ignored:
            yield "Wakeline does not watch it: it is a report, or the policy ignores it."
        elif item.record.terminal:
            yield "It has not stalled: it is closed."
        elif unread:
            yield f"Not here, but {', '.join(unread)} could not be read."
        else:
            yield "It has not stalled."
        if gap := min(item.gaps, key=lambda gap: gap.counts_from, default=None):
            yield f"If nobody acts, it is {as_code(gap.code)} from {item.moment(gap.counts_from)}."


def _fixing(stall: Finding) -> str:
    fix = f"post {as_code(stall.fix, 200)}" if stall.fix_is_command else stall.fix
    return f"For {as_code(stall.owner)} to fix: {fix}"
