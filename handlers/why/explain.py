"""Why an item is where it is: five answers, with causes followed across items."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from contracts.core.refs import ItemRef
from contracts.core.text import plain
from contracts.ledger.card import Entry
from contracts.ledger.model import Ledger
from contracts.why.model import Explanation, LedgerStep
from handlers.views.cause import cause_of
from handlers.why import answers
from handlers.why.causes import Causes
from handlers.why.known import Known


def explain(
    ledger: Ledger, items: Mapping[ItemRef, Known | str], links: Mapping[str, str], now: datetime
) -> Explanation:
    """`items` holds a reason for each that cannot be read; `links` are addresses by event id."""
    item = items[ledger.subject.ref]
    assert isinstance(item, Known)
    entries = ledger.entries if item.carded and ledger.entries else item.entries
    fallback = ledger.card_url or ledger.url
    told = [
        _told(entry, entry.event.url or links.get(entry.event.id, fallback), item.carded)
        for entry in entries
    ]
    causes = Causes(items, now)
    hops = causes.behind(item)
    stopped_at, stopped = causes.stop(item)
    return Explanation(
        item=item.summary.ref,
        title=ledger.title,
        url=ledger.url,
        state=item.record.state,
        next=item.record.owner,
        happened=answers.happened(item, told, now),
        expected=answers.expected(item),
        owner=answers.owner(item, told),
        evidence=answers.evidence(item, entries),
        stopped=stopped,
        stopped_at=stopped_at,
        findings=tuple(item.stalls),
        waits_on=hops,
        notes=tuple(_notes(item, ledger)),
        ledger=tuple(told),
    )


def _told(entry: Entry, url: str, recorded: bool) -> LedgerStep:
    return LedgerStep(
        seq=entry.seq,
        at=entry.event.at,
        account=entry.event.account,
        actor=entry.actor,
        cause=cause_of(entry.event),
        reason=entry.reason,
        refused=entry.refused,
        restored=entry.restored,
        recorded=recorded,
        change=entry.change,
        revision=entry.revision,
        url=url,
    )


def _notes(item: Known, ledger: Ledger) -> Iterator[str]:
    yield from (plain(doubt, 500) for doubt in ledger.doubts)
    if not item.carded:
        yield "It has no card to go by, so this is worked out from its labels and timeline."
