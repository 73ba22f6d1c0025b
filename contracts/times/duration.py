"""Lengths of time: `30m`, `4h`, `3 days`, `1h30m`, `a week`."""

import re
from datetime import timedelta

from contracts.core.base import InputError
from contracts.core.text import as_code

LONGEST = timedelta(weeks=261)
TOO_FAR = "is more than 5 years away. Name an earlier time, such as `26w`."
UNIT = r"(?:weeks?|wks?|w|days?|d|hours?|hrs?|h|minutes?|mins?|m)(?![a-z])"

_MINUTES = {"w": 7 * 24 * 60, "d": 24 * 60, "h": 60, "m": 1}
_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
COUNTS = {"a couple of": 2, "a": 1, "an": 1, "twelve": 12}
COUNTS |= {word: count for count, word in enumerate(_WORDS, 1)}
_IDIOMS = {"half an hour": "30m", "half a day": "12h", "a fortnight": "2w"}
# `1.000` is a thousand in much of the world, so a fraction has at most two digits.
_PART = rf"(?:(\d{{1,20}}(?:\.\d\d?)?) ?|({'|'.join(COUNTS)}) )({UNIT})"
_DURATION = re.compile(rf"{_PART}(?:,? ?(?:and )?{_PART}){{0,3}}")


def parse_duration(text: str) -> timedelta:
    duration = match_duration(" ".join(text.lower().split()))
    if duration is None:
        raise InputError(
            f"{as_code(text)} is not a length of time. "
            "Use minutes, hours, days or weeks: `15m`, `4h`, `3d`, `2w`."
        )
    return duration


def match_duration(text: str) -> timedelta | None:
    """The duration that lower-case `text` spells, if it spells one."""
    text = _IDIOMS.get(text, text)
    if not _DURATION.fullmatch(text):
        return None
    minutes = sum(
        float(digits or COUNTS[word]) * _MINUTES[unit[0]]
        for digits, word, unit in re.findall(_PART, text)
    )
    if minutes > LONGEST / timedelta(minutes=1):
        raise InputError(f"{as_code(text)} {TOO_FAR}")
    return timedelta(minutes=minutes)


def format_duration(duration: timedelta) -> str:
    """The short spelling, which `parse_duration` reads back."""
    minutes = duration / timedelta(minutes=1)
    unit = next((unit for unit in "dh" if minutes and minutes % _MINUTES[unit] == 0), "m")
    return f"{minutes / _MINUTES[unit]:.2f}".rstrip("0").rstrip(".") + unit
