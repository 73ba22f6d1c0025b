"""The wake grammar. It is closed on purpose: what it does not know, it refuses."""

import re
from datetime import UTC, datetime
from itertools import islice
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.core.text import as_code
from contracts.times.duration import LONGEST, TOO_FAR, UNIT, match_duration
from contracts.times.instant import MONTH, WEEKDAY, match_instant
from contracts.times.periods import after_period

Event = Literal["now", "reply", "blockers", "pr", "ci"]
When = datetime | tuple[ItemRef, ...] | Event

MAX_ITEMS = 20
EXAMPLES = (
    "a time (`4h`, `3d`, `tomorrow 9am`, `friday 14:00`, `15 Jan`), items (`#12 owner/name#3`), "
    "or one of `reply`, `blockers`, `pr`, `ci`, `now`"
)

_EVENTS: dict[str, Event] = {event: event for event in get_args(Event)}
_MAX_WORDS = 12
_WORD = re.compile(r"[^\s\u2014]+")
_LEAD_IN = re.compile(r"(?:(?:until|till|til|by|on|at|for|in)\s+){0,2}", re.IGNORECASE)
_QUOTED = re.compile(r"[`\"'\u201c\u2018]([^`\"'\u201d\u2019]+)[`\"'\u201d\u2019](?!\w)")
_ITEM = re.compile(r"(?:[\s,&+]|\band\b)*+([^\s,;\u2014]*[^\s,;:.\u2014])", re.IGNORECASE)
_SET_OFF = re.compile(r"\s*(?:[:;.]|-+(?=\s|$)|[\u2013\u2014]|(?=\())\s*")

# A note that starts in one of these ways may be the rest of the wake.
_JOINERS = r"(?:(?:at|on|in|by|to|or|and|the|this|next|from|until|around|about|plus|@)\s+|[(+~-])*"
_A_TIME = re.compile(
    rf"""{_JOINERS}(?:\d+[:./-]\d | \d[\d.]*\s*(?:[ap]\.?m|{UNIT}|{MONTH}|st|nd|rd|th|\W*$)
      | {MONTH}\W*(?:\d|$) | {WEEKDAY} | today | tomorrow | noon | midnight | morning | afternoon
      | evening | (?:to)?night | eod | utc | gmt | [ecmp][sd]?t | [cew]es?t | [bijk]st | a?e[sd]t
      | (?:africa|america|asia|australia|europe|pacific)/\w+)(?:\b|(?<=\d)|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_MORE_WAKE = re.compile(
    rf"""{_JOINERS}(?:\d | \S*\#\s?\d | \S+/(?:issues|pull)/
      | (?:[ap]\.?m|{UNIT}|months?|years?|ago|a\ half|end\ of|eastern|pacific|central)\b)
      | (?:or|and|at|after|before|next|early|late)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_A_ZONE = re.compile(r"\s*\(?(?:[A-Z]{2,4}T|MSK|\w+(?: \w+)? time)\b")


def parse_when(text: str, *, written_at: datetime, zone: ZoneInfo, repo: str) -> When:
    """Read all of `text` as a wake. An instant is in UTC, and may have passed."""
    when, rest = _read(text, written_at.astimezone(zone), repo)
    if rest.strip(" \t\r\n.,;!"):
        raise _unreadable(text)
    return when


def split_when(text: str, *, written_at: datetime, zone: ZoneInfo, repo: str) -> tuple[When, str]:
    """Read a wake from the start of `text`, and return it with the note that follows."""
    when, rest = _read(text, written_at.astimezone(zone), repo)
    set_off = _SET_OFF.match(rest)
    note = rest[set_off.end() if set_off else 0 :].lstrip(",! ").strip()
    wake = text.strip().removesuffix(rest)
    zoned = re.search(r"(?::\d\d|\d ?[ap]m|noon)$", wake, re.IGNORECASE) and _A_ZONE.match(rest)
    if zoned or _A_TIME.match(note) or (not set_off and _MORE_WAKE.match(note)):
        raise InputError(
            f"{as_code(note)} may be part of the wake, but cannot be read with {as_code(wake)}. "
            "Give one wake, as in `friday 14:00` or `friday 14:00 UTC`, and set a note off "
            "with a colon: `3d: waiting for legal`."
        )
    return when, note


def _read(text: str, now: datetime, repo: str) -> tuple[When, str]:
    """The longest wake that `text` starts with, and what is left."""
    text = text.strip()
    if not text:
        raise InputError(f"Say when: {EXAMPLES}.")
    start = _LEAD_IN.sub("", text, count=1)
    if quoted := _QUOTED.match(start):
        when, rest = _read_bare(_LEAD_IN.sub("", quoted[1].strip(), count=1), now, repo)
        return when, rest + start[quoted.end() :]
    return _read_bare(start, now, repo)


def _read_bare(text: str, now: datetime, repo: str) -> tuple[When, str]:
    if found := _leading_items(text, repo) or _leading_phrase(text, now):
        return found
    raise _unreadable(text)


def _leading_items(text: str, repo: str) -> tuple[When, str] | None:
    items: dict[ItemRef, None] = {}
    end = 0
    while found := _ITEM.match(text, end):
        try:
            items[ItemRef.parse(found[1].strip("<>"), repo)] = None
        except InputError:
            break
        if len(items) > MAX_ITEMS:
            raise InputError(f"A wake can wait on at most {MAX_ITEMS} items. Name fewer.")
        end = found.end()
    return (tuple(items), text[end:]) if items else None


def _leading_phrase(text: str, now: datetime) -> tuple[When, str] | None:
    for word in reversed(list(islice(_WORD.finditer(text), _MAX_WORDS))):
        typed = text[: word.end()]
        # A full stop usually ends the sentence, but in `15.01.` it belongs to the date.
        for phrase in (typed.rstrip(".,:;!"), typed.rstrip(",:;!")):
            if when := _phrase(" ".join(phrase.lower().split()), now):
                return when, text[len(phrase) :]
    return None


def _phrase(text: str, now: datetime) -> When | None:
    if text in _EVENTS:
        return _EVENTS[text]
    length = text.removeprefix("+").removesuffix(" from now")
    if (duration := match_duration(length)) is not None:
        return now.astimezone(UTC) + duration
    try:
        later = after_period(length, now)
        instant = later.astimezone(UTC) if later else match_instant(text, now)
    except OverflowError:
        instant = datetime.max.replace(tzinfo=UTC)
    if instant and instant - now > LONGEST:
        raise InputError(f"{as_code(text)} {TOO_FAR}")
    return instant


def _unreadable(text: str) -> InputError:
    return InputError(f"{as_code(text)} is not a wake. Give {EXAMPLES}.")
