"""The start of a period that ends now: `30d`, `2 weeks ago`, `monday`, `1 Nov`, `2026-11-01`."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo

from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.times.duration import match_duration
from contracts.times.instant import MONTH, WEEKDAY, match_instant

LONGEST_TEXT = 100
_FORMS = "Use a length such as `30d` or `2w`, or a date such as `2026-11-01`."


def parse_since(typed: str, now: datetime, zone: tzinfo) -> datetime:
    """A day starts at midnight in `zone`. One with no year is the latest such day."""
    text = " ".join(typed.lower().split())
    since = _read(text, now.astimezone(zone)) if len(text) <= LONGEST_TEXT else None
    if since is None:
        raise InputError(f"{as_code(typed)} names no start. {_FORMS}")
    if since >= now:
        raise InputError(f"{as_code(typed)} is not in the past. {_FORMS}")
    return since.astimezone(UTC)


def _read(text: str, now: datetime) -> datetime | None:
    text = text.removeprefix("last ").removesuffix(" ago")
    if re.fullmatch(r"\d+ ?m", text):
        raise InputError(f"{as_code(text)} could be minutes or months. {_FORMS}")
    try:
        length = match_duration(text)
    except InputError:
        raise InputError(f"{as_code(text)} is more than 5 years. Name a date.") from None
    if length is not None:
        return now.astimezone(UTC) - length
    instant = match_instant(text, _looking_ahead_from(text, now))
    if instant is None or re.search(r":|\d ?[ap]\.?m|noon", text):
        return instant
    return datetime.combine(instant.astimezone(now.tzinfo), time(), now.tzinfo)


def _looking_ahead_from(text: str, now: datetime) -> datetime:
    """Wakes name the next such day, so the latest one is the next from a cycle ago."""
    if re.search(rf"{MONTH}|\d[/.-]\d", text):
        tomorrow = now + timedelta(days=1)
        return tomorrow.replace(year=tomorrow.year - 1, day=1) + timedelta(days=tomorrow.day - 1)
    return now - timedelta(weeks=1) if re.match(WEEKDAY, text) else now
