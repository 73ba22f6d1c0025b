"""The card: who must do what by when, a folded history, and the hidden record."""

from itertools import pairwise

from contracts.core.markers import LONGEST_COMMENT, marked
from contracts.core.text import as_code, moment, plain
from contracts.ledger.card import Card
from contracts.policy.model import Policy
from contracts.record import Record
from contracts.snapshot import Snapshot
from contracts.workflow.labels import State
from contracts.workflow.wakes import Dead, OnItems, Wake
from handlers.adoption import view as adoption
from handlers.claims import research_view as research
from handlers.claims import view as claims
from handlers.claims.state import claim_on
from handlers.core.overdue import answer_by
from handlers.core.wakes import describe, nothing_to_wait_for
from handlers.core.wording import words
from handlers.escalation.excuses import is_excused
from handlers.requests import view as requests
from handlers.review import turn_view
from handlers.review import view as review
from handlers.runs import view as runs
from handlers.runs.state import run_on
from handlers.signals import view as signals
from handlers.views import hidden
from handlers.views.commands import addressed, with_prefix
from handlers.views.pages import pages_of

MOST_CHARACTERS = 50_000
"""Beyond this, entries move to pages."""
ENTRIES_SHOWN = 10
_NO_DETAILS = "The details do not fit here. `wakeline why` shows the ledger."
_PARTS = (review, turn_view, requests, signals, claims, runs, research, adoption, hidden)


class CardTooLarge(Exception):
    """Raised before anything is posted, so that trying again posts nothing twice."""


def card_and_pages(card: Card, snapshot: Snapshot, policy: Policy) -> tuple[str, list[str]]:
    """The card's body, and the pages that must be posted first if it has grown too large.

    Pages are cut where the stored card says, so a later try yields the same ones for its entries.
    """
    stored = len(snapshot.stored.card.ledger) if snapshot.stored.card else 0
    cuts = sorted({0, max(stored - ENTRIES_SHOWN, 0), stored})
    body, start = _fitted(card, cuts, snapshot, policy)
    batches = pairwise([*(cut for cut in cuts if cut < start), start])
    return body, [page for a, b in batches for page in pages_of(card.ledger[a:b], MOST_CHARACTERS)]


def _fitted(card: Card, cuts: list[int], snapshot: Snapshot, policy: Policy) -> tuple[str, int]:
    """The body, and how many entries it leaves out."""
    end = len(card.ledger)
    details = [line for part in _PARTS for line in part.details(card.record, snapshot, policy)]
    later = (start for start in (end - ENTRIES_SHOWN, end - 1) if start > cuts[-1])
    tries = [(start, details, MOST_CHARACTERS) for start in (*cuts, *later) if start < end]
    tries += [(max(end - 1, 0), details, LONGEST_COMMENT), (end, details, LONGEST_COMMENT)]
    for start, lines, most in (*tries, (end, [_NO_DETAILS], LONGEST_COMMENT)):
        body = _card(card.keeping(end - start), lines, snapshot, policy)
        if len(body) <= most:
            return body, start
    raise CardTooLarge(f"The card would have {len(body):,} characters, which GitHub refuses.")


def _card(card: Card, details: list[str], snapshot: Snapshot, policy: Policy) -> str:
    record = card.record
    blocks = [
        headline(record, snapshot.subject.ref.repo, policy),
        "\n".join(f"- {line}" for line in details),
        f"<sub>{_footing(record)}</sub>",
    ]
    reader = None if record.standing == "unknown" else record.owner
    present = addressed("\n\n".join(filter(None, blocks)), reader, policy)
    text = "\n\n".join(filter(None, [present, _history(card, policy)]))
    return marked(with_prefix(text, policy), "card", card)


def headline(record: Record, repo: str, policy: Policy) -> str:
    """Who must do what by when."""
    if record.terminal:
        return f"**Closed as {record.state}.** Nobody needs to act."
    if record.owner is None:
        return "**Nobody is next.** Name someone with `/next WHO`."
    owner, wake = as_code(record.owner), record.wake
    if record.standing == "unknown":
        return f"**{owner} is next, but is not known here.** Name someone else with `/next WHO`."
    why = _why_dead(wake)
    if wake is None or why:
        asleep = f"**{owner} is next, but nothing will wake them.** Set a wake with `/park WHEN`."
        return f"{asleep} {why}".rstrip()
    return f"**{owner} {_duty(record, wake, repo, policy)}{_task(record)}"


def _why_dead(wake: Wake | None) -> str:
    if isinstance(wake, OnItems) and wake.is_empty:
        return words(nothing_to_wait_for(wake))
    return words(wake.why) if isinstance(wake, Dead) else ""


def _duty(record: Record, wake: Wake, repo: str, policy: Policy) -> str:
    claim = claim_on(record)
    if is_excused(record) and wake.kind == "now":
        return "is at work on it" if run_on(record) else "must act as soon as a run can start"
    if due := answer_by(record, policy):
        verb = "claim it" if record.state == State.READY and record.standing == "lane" else "act"
        return f"must {verb} by {moment(due, policy.zone)}"
    if wake.kind == "lease" and claim and claim.until:
        return f"must hand off or renew by {moment(claim.until, policy.zone)}"
    if wake.kind == "claim":
        return "must claim it as soon as an agent is free"
    return f"must act {describe(wake, repo, policy)}"


def _task(record: Record) -> str:
    action = plain(words(record.action))
    if not action:
        return ".**"
    return f":** {action}{'' if action[-1] in '.?!…' else '.'}"


def _footing(record: Record) -> str:
    state = f"State: {as_code(record.state)}"
    return state if record.terminal else f"{state} · `/help` lists the commands"


def _history(card: Card, policy: Policy) -> str:
    told = [entry for entry in card.ledger if entry.reason][-ENTRIES_SHOWN:]
    lines = "\n".join(
        f"- {'Refused: ' if entry.refused else ''}{entry.reason}"
        f"<br><sub>{moment(entry.event.at, policy.zone)}</sub>"
        for entry in reversed(told)
    )
    return lines and f"<details><summary>History</summary>\n\n{lines}\n\n</details>"
