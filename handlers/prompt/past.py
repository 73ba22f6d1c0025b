"""The handoffs and questions in a ledger. A record keeps only the latest, and shortens them."""

from collections.abc import Iterator, Sequence

from contracts.claims.model import Handoff
from contracts.ledger.card import Entry
from contracts.ledger.model import history
from contracts.prompt.model import Exchange
from contracts.record import Record
from contracts.requests.model import Ask
from contracts.workflow.events import is_command
from handlers.claims.state import work_of
from handlers.requests.state import asks_of


def handoffs(ledger: Sequence[Entry], record: Record) -> list[Handoff]:
    found: dict[int, Handoff] = {}
    for typed, then in _steps(ledger, record, "handoff"):
        if (handoff := work_of(then).handoff) and handoff.claim.number not in found:
            is_cut = typed and handoff.summary.endswith("…")
            found[handoff.claim.number] = handoff.evolve(summary=typed) if is_cut else handoff
    return list(found.values())


def exchanges(ledger: Sequence[Entry], record: Record) -> list[Exchange]:
    questions: dict[str, str] = {}
    asks: dict[str, Ask] = {}
    for typed, then in _steps(ledger, record, "ask"):
        for ask in asks_of(then):
            questions.setdefault(ask.key, typed)
            asks[ask.key] = ask
    waiting = {ask.key for ask in asks_of(record)}
    kept = (ask for ask in asks.values() if ask.answer or ask.key in waiting)
    return [Exchange(questions[ask.key], ask.asked, ask.request, ask.answer) for ask in kept]


def _steps(ledger: Sequence[Entry], record: Record, command: str) -> Iterator[tuple[str, Record]]:
    """Each record, with the text after the first word if `command` led to it."""
    for entry, then in history(ledger):
        text = entry.event.line.text if is_command(entry.event, command) else ""
        yield text.partition(" ")[2], then
    yield "", record
