"""From an item's comments to its ledger. Only what the App wrote, and nobody edited, counts."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from bot.github.nodes import AppIdentity, Node, account, closed_at, instant, nodes, subject_of
from bot.github.reports import is_report
from contracts.core.base import InputError
from contracts.core.markers import read_marker
from contracts.ledger.card import Card, Entry, Page
from contracts.ledger.card_parser import read_stored
from contracts.ledger.model import Ledger, Run
from contracts.report.model import ReportState


class Part(NamedTuple):
    """A comment that holds some of a ledger."""

    posted_at: datetime
    author: str | None
    url: str
    content: Card | Page


class Unreadable(str):
    """The doubt about a card that nobody edited, and that is damaged or from a later release."""


def assemble(repo: str, item: Node, comments: list[Node], app: AppIdentity) -> Ledger:
    found = [part for comment in comments if (part := _read(comment, app))]
    parts = [part for part in found if isinstance(part, Part)]
    doubts = [doubt for doubt in found if isinstance(doubt, str)]
    cards = ((it.content, it.author, it.url) for it in parts if isinstance(it.content, Card))
    card, author, card_url = next(cards, (None, None, None))
    pages = [it for it in parts if isinstance(it.content, Page) and author in (None, it.author)]
    *former, entries = _runs(pages, card)
    if pages and card is None and not doubts:
        doubts.append("The card is gone, and with it the newest entries.")
    states = list(_report_states(item, comments, app)) if is_report(item, app) else []
    return Ledger(
        subject=subject_of(repo, item),
        title=item["title"],
        url=item["url"],
        closed_at=closed_at(item),
        labels=tuple(label["name"] for label in nodes(item["labels"])),
        is_report=is_report(item, app),
        card_url=card_url,
        record=card.record if card else None,
        unreadable=card is None and any(isinstance(doubt, Unreadable) for doubt in doubts),
        entries=entries,
        former=tuple(former),
        doubts=(*doubts, *_gaps(entries)),
        told=(*(card.told if card else ()), *(it for state in states for it in state.messages)),
        installed_at=next((state.installed_at for state in states if state.installed_at), None),
    )


def _report_states(report: Node, comments: list[Node], app: AppIdentity) -> Iterator[ReportState]:
    for written in (report, *comments):
        with suppress(InputError):
            if json := app.marker_in(written, "report"):
                yield read_stored(ReportState, json)


def _read(comment: Node, app: AppIdentity) -> Part | str | None:
    """A card or a page; or why one cannot be used; or None for any other comment."""
    marker = read_marker(comment["body"]) if app.may_be_app(comment["author"]) else None
    kind = marker.kind if marker else "comment" if app.is_app(comment["author"]) else None
    if kind in ("card", "page", "comment") and not app.wrote(comment):
        editor = account(comment["editor"]) or "a deleted account"
        return f"The {kind} at {comment['url']} was edited by {editor}, and is not trusted."
    if marker is None or kind not in ("card", "page"):
        return None
    try:
        content = (
            read_stored(Card, marker.json) if kind == "card" else read_stored(Page, marker.json)
        )
    except InputError as error:
        doubt = f"The {kind} at {comment['url']} is left out. {error}"
        return Unreadable(doubt) if kind == "card" else doubt
    return Part(instant(comment["createdAt"]), account(comment["author"]), comment["url"], content)


def _runs(pages: list[Part], card: Card | None) -> list[Run]:
    """One run per life of the card, the present one last."""
    lost_at = card.record.tampering.at if card and card.record.tampering else None
    before = [it.content.ledger for it in takewhile(lambda it: _predates(it, lost_at), pages)]
    since = [it.content.ledger for it in pages[len(before) :]] + ([card.ledger] if card else [])
    if card and not lost_at:
        return _joined(since)[-1:] or [()]  # Any other run is a first commit that failed.
    return _joined(before) + (_joined(since) or [()])


def _predates(page: Part, lost_at: datetime | None) -> bool:
    """Within the second of the loss, the rebuild's pages begin with the first restored one."""
    if lost_at is None or page.posted_at > lost_at:
        return False
    return page.posted_at < lost_at or not any(entry.restored for entry in page.content.ledger)


def _joined(pieces: list[Run]) -> list[Run]:
    """A page is posted again if the card's write failed, so a later copy of an entry wins."""
    runs: list[list[Entry]] = []
    for piece in filter(None, pieces):
        if not runs or (piece[0].seq == 1 and piece[0] != runs[-1][0]):
            runs.append([])
        while runs[-1] and runs[-1][-1].seq >= piece[0].seq:
            runs[-1].pop()
        runs[-1] += piece
    return list(map(tuple, runs))


def _gaps(entries: Run) -> Iterator[str]:
    expected = 1
    for entry in entries:
        if entry.seq != expected:
            yield f"Entries {expected} to {entry.seq - 1} are missing: their page is lost."
        expected = entry.seq + 1
