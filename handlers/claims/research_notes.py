"""`/finding`: what research found, and on what basis."""

import re
from typing import get_args

from contracts.claims.research import MOST_NOTES, Basis, Note, Settlement
from contracts.core.base import InputError
from contracts.core.markers import hidden_size
from contracts.core.text import one_line, plain
from contracts.record import Record
from contracts.workflow.evidence import find_links
from handlers.claims.research import begun, research_of
from handlers.claims.state import under_research
from handlers.core.context import Context
from handlers.core.rule import Call, Command, Outcome, Phase, Rules

EXCERPT = 200

_BASES: tuple[Basis, ...] = get_args(Basis)
_SETTLEMENTS: tuple[Settlement, ...] = get_args(Settlement)

_QUOTE = re.compile(r'["\u201c\u201e]\s*[^"\u201c\u201d\s][^"\u201c\u201d]*["\u201d\u201c]')
_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)
_SETTLING = re.compile(r"#?(?P<number>[0-9]{1,9})[.:,]?(?:\s+(?P<how>not found|[\w-]+))?", re.I)


def take_note(record: Record, call: Call, ctx: Context) -> Outcome:
    if not under_research(record):
        raise InputError("No research is open. Start with `/research QUESTION`.")
    if research_of(record).inquiry is None:  # A label put it in research, and asked nothing.
        record = begun(record, "", call.at, None)
    if settling := _SETTLING.match(call.text):
        return _settle(record, settling, call, ctx)
    return _add(record, call, ctx)


def _add(record: Record, call: Call, ctx: Context) -> Outcome:
    notes = research_of(record).notes
    word, text = call.split()
    basis = next((each for each in _BASES if each == word), None)
    if basis is None:
        raise InputError("Start with its basis: `source`, `measured`, `model` or `inference`.")
    if basis == "source":
        _require_source(text, ctx)
    if not text:
        raise InputError("Say what you found" + (", and how." if basis == "measured" else "."))
    note = Note(number=len(notes) + 1, basis=basis, text=_excerpt(text), by=call.actor.name)
    _require_room(notes, note)
    reason = f"Finding {note.number} ({basis}): {plain(text)}"
    return Outcome(_with_notes(record, (*notes, note), note, call), reason)


def _excerpt(text: str) -> str:
    """Its start, marked as cut. Some characters are stored as six, and a full list must fit."""
    starts = (one_line(text, limit) for limit in range(EXCERPT, 0, -10))
    return next(start for start in starts if hidden_size(start) <= 2 * EXCERPT)


def _require_room(notes: tuple[Note, ...], note: Note) -> None:
    """The last place is kept for a note that lets the research end."""
    grounded = any(each.is_grounded for each in (*notes, note))
    if note.number > MOST_NOTES - (not grounded):
        raise InputError(f"A question can hold {MOST_NOTES} findings, one sourced or measured.")


def _settle(record: Record, typed: re.Match[str], call: Call, ctx: Context) -> Outcome:
    notes, number = research_of(record).notes, int(typed["number"])
    word = (typed["how"] or "").lower().replace(" ", "-")
    how = next((each for each in _SETTLEMENTS if each == word), None)
    if not 1 <= number <= len(notes):
        raise InputError(f"There is no finding {number}.")
    if (status := notes[number - 1].status) != "open":
        raise InputError(f"Finding {number} is {status}. Only an open lead can be settled.")
    if how is None:
        raise InputError('Settle it as `verified LINK "QUOTE"`, `not-found` or `contradicted`.')
    if how == "verified":
        _require_source(call.text[typed.end() :], ctx)
    note = notes[number - 1].evolve(settled=how)
    notes = (*notes[: number - 1], note, *notes[number:])
    return Outcome(_with_notes(record, notes, note, call), f"Lead {number} is settled: {how}.")


def _require_source(text: str, ctx: Context) -> None:
    outside = _QUOTE.sub(" ", text)
    linked = _ADDRESS.search(outside) or any(not it.bare for it in find_links(outside, ctx.repo))
    if not linked or outside == text:
        raise InputError('A source needs a link and the words found there: `LINK "QUOTE"`.')


def _with_notes(record: Record, notes: tuple[Note, ...], new: Note, call: Call) -> Record:
    """An open lead is not evidence, so it does not count as moving the item."""
    noted = record.evolve(research=research_of(record).evolve(notes=notes))
    return noted if new.status == "open" else noted.moved(call.at)


RULES = Rules(
    "research-notes",
    Phase.RESEARCH,
    commands=(
        Command(
            "finding",
            "BASIS TEXT",
            "Record a source, measured, model or inference finding, or settle a lead by number.",
            take_note,
            on="issues",
            offered=under_research,
        ),
    ),
)
