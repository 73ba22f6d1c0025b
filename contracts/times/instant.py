"""Days and times of day, in the spellings that have one reading."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.times.periods import start_of_period, with_clock
from contracts.times.zones import split_zone

START_OF_DAY = time(9)

WEEKDAY = (
    r"(?:mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs?|rsday)?|fri(?:day)?"
    r"|sat(?:urday)?|sun(?:day)?)"
)
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1, "tmrw": 1, "day after tomorrow": 2}

_YEAR = r"(?P<year>(?:19|[2-9]\d)\d\d)"
_DAY = r"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAMED_MONTH = rf"(?P<month>{MONTH})\.?"
_DATES = [
    re.compile(rf"(?:(?P<weekday>{WEEKDAY})\.? )?{spelling}")
    for spelling in (
        rf"{_YEAR}[-/.](?P<month>\d\d?|{MONTH})[-/.](?P<day>\d\d?)",
        rf"{_DAY}(?: of |[ /-]?){_NAMED_MONTH}(?:[ /-]?{_YEAR})?",
        rf"{_NAMED_MONTH}[ /-]?{_DAY}(?:[ /-]{_YEAR})?",
        rf"(?P<first>\d\d?)(?:/|[.-](?=\d+[.-]))(?P<second>\d\d?)(?:[/.-]{_YEAR}|\.)?",
    )
]
_NAMED_DAY = re.compile(rf"(?:(?P<which>this|next) )?(?P<weekday>{WEEKDAY})")
_DAY_OF_NEXT_WEEK = re.compile(rf"({WEEKDAY}) (?:of )?next week|next week (?:on )?({WEEKDAY})")

_CLOCK = (
    r"(?P<clock>noon|\d\d?(?:[:.]\d\d(?::\d\d)?)? ?[ap]\.?m\.?|\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?)"
    r"(?P<zone> ?(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?| ?(?:z|utc|gmt)| [a-z]{2,4}t)?"
)
_DAY_AND_CLOCK = [
    re.compile(rf"(?:(?P<day>.+?)(?: at | @ ?| |(?<=\d)t))??{_CLOCK}"),
    re.compile(rf"{_CLOCK} (?:on )?(?P<day>.+)"),
]


def match_instant(text: str, now: datetime) -> datetime | None:
    """The UTC instant that lower-case `text` names, if any. `now` is in the policy's zone."""
    text, zone = split_zone(text.replace(", ", " "))
    now = now.astimezone(zone or now.tzinfo)
    text = with_clock(text, now.date())
    if day := _day(text, now.date(), today_counts=False):
        return datetime.combine(day, START_OF_DAY, now.tzinfo).astimezone(UTC)
    for pattern in _DAY_AND_CLOCK:
        if (found := pattern.fullmatch(text)) and (instant := _at_clock(found, now)):
            return instant.astimezone(UTC)
    return None


def _at_clock(found: re.Match[str], now: datetime) -> datetime | None:
    zone = (found["zone"] or "").strip()
    if (found["zone"] or "").startswith("-") and not re.match(r"\d{4}-", found[0]):
        return None  # `friday 9:00-10:00` is a range; only ISO dates carry a bare offset
    now = now.astimezone(_offset(zone) or now.tzinfo)
    clock = _clock(found["clock"])
    ahead = clock > now.time()
    day = _day(found["day"] or ("today" if ahead else "tomorrow"), now.date(), today_counts=ahead)
    if day is None:
        return None
    local = datetime.combine(day, clock, now.tzinfo)
    return _in_named_zone(local, zone) if zone and not _offset(zone) else local


def _clock(text: str) -> time:
    if text == "noon":
        return time(12)
    hour, minute, second, *_ = [*map(int, re.findall(r"\d+", text)), 0, 0]
    twelve_hour = "m" in text
    if minute > 59 or second > 59 or hour not in (range(1, 13) if twelve_hour else range(24)):
        raise InputError(f"{as_code(text)} is not a time of day. Write it as `14:00` or `2pm`.")
    return time(hour % 12 + 12 * ("p" in text) if twelve_hour else hour, minute, second)


def _offset(zone: str) -> tzinfo | None:
    if zone in ("z", "utc", "gmt"):
        return UTC
    found = re.search(r"([+-])(\d\d??):?(\d\d)?$", zone)
    if not found:
        return None
    hours, minutes = int(found[2]), int(found[3] or 0)
    if hours > 14 or minutes > 59:
        raise InputError(f"{as_code(zone)} is not an offset from UTC. Write it as `+01:00`.")
    return timezone(timedelta(hours=hours, minutes=minutes) * int(f"{found[1]}1"))


def _in_named_zone(local: datetime, name: str) -> datetime | None:
    """Abbreviations such as IST have several meanings, so only the policy zone's own is read."""
    readings = (local, local.replace(fold=1))
    return next((at for at in readings if at.tzname() == name.upper()), None)


def _day(text: str, today: date, *, today_counts: bool) -> date | None:
    if (ahead := _DAYS_AHEAD.get(text.removeprefix("the "))) is not None:
        return today + timedelta(days=ahead)
    if start := start_of_period(text, today):
        return start
    if found := _DAY_OF_NEXT_WEEK.fullmatch(text):
        weekday = _WEEKDAYS.index((found[1] or found[2])[:3])
        return today + timedelta(days=7 - today.weekday() + weekday)
    if found := _NAMED_DAY.fullmatch(text):
        return _weekday(found, today, today_counts)
    dates = (pattern.fullmatch(text) for pattern in _DATES)
    return next((_date(found, today) for found in dates if found), None)


def _weekday(found: re.Match[str], today: date, today_counts: bool) -> date:
    ahead = (_WEEKDAYS.index(found["weekday"][:3]) - today.weekday()) % 7
    if ahead == 0 and (found["which"] == "next" or not today_counts):
        ahead = 7
    day = today + timedelta(days=ahead)
    if found["which"] == "next" and today.weekday() + ahead < 7:
        raise _two_readings(found[0], day, day + timedelta(weeks=1))
    return day


def _date(found: re.Match[str], today: date) -> date:
    readings = {_on_calendar(found["year"], *pair, today) for pair in _months_and_days(found)}
    days = sorted(day for day in readings if day)
    if not days:
        raise InputError(
            f"{as_code(found[0])} is not on the calendar. Write a date as `2027-01-15`."
        )
    if len(days) > 1:
        raise _two_readings(found[0], *days)
    if found["weekday"] and _WEEKDAYS[days[0].weekday()] != found["weekday"][:3]:
        raise InputError(
            f"{as_code(found[0])} names two days: `{days[0]}` is a {days[0]:%A}. "
            "Give the date or the weekday alone."
        )
    return days[0]


def _months_and_days(found: re.Match[str]) -> list[tuple[int, int]]:
    if "first" in found.groupdict():
        first, second = int(found["first"]), int(found["second"])
        return [(first, second), (second, first)]
    month = found["month"]
    return [(int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1, int(found["day"]))]


def _on_calendar(year: str | None, month: int, day: int, today: date) -> date | None:
    """Without a year, the next such day. That can be 8 years off, for 29 February."""
    for candidate in [int(year)] if year else range(today.year, today.year + 9):
        with suppress(ValueError):
            if (found := date(candidate, month, day)) >= today or year:
                return found
    return None


def _two_readings(text: str, *days: date) -> InputError:
    readings = " or ".join(f"{day.day} {day:%B} (`{day}`)" for day in days)
    return InputError(f"{as_code(text)} could be {readings}. Write the one that you mean.")
