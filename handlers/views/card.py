"""The card: who must do what by when, a folded history, and the hidden record."""

from collections.abc import Iterator, Sequence

from contracts.card import FORMAT, Card, Entry, Page
from contracts.markers import hidden_json, marked
from contracts.policy import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot
from contracts.text import code, moment, plain
from contracts.wakes import Now
from handlers.deadline import answer_by
from handlers.views import adoption, claims, requests, research, signals, verdicts
from handlers.views.commands import with_prefix
from handlers.waiting import describe

MOST_CHARACTERS = 50_000
"""GitHub allows 65,536."""
ENTRIES_SHOWN = 10
_PARTS = (verdicts, requests, signals, claims, research, adoption)


def card_and_pages(card: Card, snapshot: Snapshot, policy: Policy) -> tuple[str, list[str]]:
    """The card's body, and the pages that must be posted first if it has grown too large."""
    for kept in (len(card.ledger), ENTRIES_SHOWN, 1):
        body = _card(card.evolve(ledger=card.ledger[-kept:]), snapshot, policy)
        if len(body) <= MOST_CHARACTERS:
            break
    return body, [_page(entries) for entries in _page_loads(card.ledger[:-kept])]


def _card(card: Card, snapshot: Snapshot, policy: Policy) -> str:
    record = card.record
    told = [entry for entry in card.ledger if entry.reason][-ENTRIES_SHOWN:]
    history = "\n".join(
        f"- {moment(entry.event.at, policy.zone)}: {entry.reason}" for entry in reversed(told)
    )
    details = "".join(
        f"- {line}\n" for part in _PARTS for line in part.details(record, snapshot, policy)
    )
    text = (
        f"{headline(record, snapshot.subject.ref.repo, policy)}\n\nState: {code(record.state)}\n\n"
        f"{details}\n<details><summary>History</summary>\n\n{history}\n\n</details>"
    )
    return marked(with_prefix(text, policy), "card", card)


def headline(record: Record, repo: str, policy: Policy) -> str:
    if record.terminal:
        return f"**Closed as {record.state}.**"
    if record.owner is None:
        return "**Nobody is next.** Name someone with `/next WHO`."
    action = plain(record.action) or "act"
    if record.wake is None:
        return f"**{code(record.owner)} is next, and nothing will wake them.** Use `/park WHEN`."
    if isinstance(record.wake, Now) and (due := answer_by(record, policy)):
        return f"**{code(record.owner)}: {action}, by {moment(due, policy.zone)}.**"
    return f"**{code(record.owner)}: {action}, {describe(record.wake, repo, policy)}.**"


def _page_loads(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    load: list[Entry] = []
    size = 0
    for entry in entries:
        length = len(hidden_json(entry)) + 1
        if load and size + length > MOST_CHARACTERS:
            yield load
            load, size = [], 0
        load.append(entry)
        size += length
    if load:
        yield load


def _page(entries: list[Entry]) -> str:
    text = f"<sub>Wakeline ledger, entries {entries[0].seq} to {entries[-1].seq}.</sub>"
    return marked(text, "page", Page(version=FORMAT, ledger=tuple(entries)))
