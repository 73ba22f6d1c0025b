"""The card: who must do what by when, a folded history, and the hidden record."""

from collections.abc import Iterator, Sequence

from contracts.card import FORMAT, Card, Entry, Page
from contracts.labels import State
from contracts.markers import hidden_json, marked
from contracts.policy import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot
from contracts.text import code, moment, plain
from contracts.wakes import Dead, OnItems, Wake
from handlers.claiming import claim_on
from handlers.deadline import answer_by
from handlers.views import adoption, claims, requests, research, signals, verdicts
from handlers.views.commands import with_prefix
from handlers.waiting import describe, nothing_to_wait_for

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
    details = (line for part in _PARTS for line in part.details(record, snapshot, policy))
    blocks = [
        headline(record, snapshot.subject.ref.repo, policy),
        "\n".join(f"- {line}" for line in details),
        f"<sub>{_footing(record)}</sub>",
        _history(card, policy),
    ]
    return marked(with_prefix("\n\n".join(filter(None, blocks)), policy), "card", card)


def headline(record: Record, repo: str, policy: Policy) -> str:
    """Who must do what by when."""
    if record.terminal:
        return f"**Closed as {record.state}.** Nobody needs to act."
    if record.owner is None:
        return "**Nobody is next.** Name someone with `/next WHO`."
    owner, wake = code(record.owner), record.wake
    if record.standing == "unknown":
        return f"**{owner} is next, but is not known here.** Name someone else with `/next WHO`."
    why = _why_dead(wake)
    if wake is None or why:
        asleep = f"**{owner} is next, but nothing will wake them.** Set a wake with `/park WHEN`."
        return f"{asleep} {why}".rstrip()
    return f"**{owner} {_duty(record, wake, repo, policy)}{_task(record)}"


def _why_dead(wake: Wake | None) -> str:
    if isinstance(wake, OnItems) and not wake.items:
        return nothing_to_wait_for(wake)
    return wake.why if isinstance(wake, Dead) else ""


def _duty(record: Record, wake: Wake, repo: str, policy: Policy) -> str:
    claim = claim_on(record)
    if due := answer_by(record, policy):
        verb = "claim it" if record.state == State.READY and record.standing == "lane" else "act"
        return f"must {verb} by {moment(due, policy.zone)}"
    if wake.kind == "lease" and claim and claim.until:
        return f"must hand off or renew by {moment(claim.until, policy.zone)}"
    if wake.kind == "claim":
        return "must claim it as soon as an agent is free"
    return f"must act {describe(wake, repo, policy)}"


def _task(record: Record) -> str:
    action = plain(record.action)
    if not action:
        return ".**"
    return f":** {action}{'' if action[-1] in '.?!…' else '.'}"


def _footing(record: Record) -> str:
    state = f"State: {code(record.state)}"
    return state if record.terminal else f"{state} · `/help` lists the commands"


def _history(card: Card, policy: Policy) -> str:
    told = [entry for entry in card.ledger if entry.reason][-ENTRIES_SHOWN:]
    lines = "\n".join(
        f"- {'Refused: ' if entry.refused else ''}{entry.reason}"
        f"<br><sub>{moment(entry.event.at, policy.zone)}</sub>"
        for entry in reversed(told)
    )
    return lines and f"<details><summary>History</summary>\n\n{lines}\n\n</details>"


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
