"""Days and hours named by the calendar: `next week`, `3 months`, `end of month`, `morning`."""

import re
from calendar import FRIDAY, SATURDAY, monthrange
from datetime import date, datetime, timedelta

from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.times.duration import COUNTS, TOO_FAR

HOURS = {"morning": "9:00", "afternoon": "14:00", "evening": "18:00", "night": "20:00"}
END_OF_DAY = "17:00"

_MONTHS_IN = {"mo": 1, "qu": 3, "ye": 12, "yr": 12, "y": 12}
_COUNT = rf"(?:(?P<digits>\d{{1,20}}) ?|(?P<word>{'|'.join(COUNTS)}) )"
_MONTHS = re.compile(rf"{_COUNT}(?P<unit>months?|mos?|quarters?|years?|yrs?|y)")
_WORKING_DAYS = re.compile(rf"{_COUNT}(?:working |business |work ?|week)days?")
_START = re.compile(
    r"(?:the )?(?:(?:start|beginning) of |early )?next (week|month|quarter|year|\w+ day|workday)"
)
_END = re.compile(r"(?:the )?end of (?:the |this |(?P<next>next ))?(?P<period>day|week|month|year)")
_SHORT_ENDS = {"eod": "end of day", "eow": "end of week", "eom": "end of month"}
_PART_OF_DAY = re.compile(rf"(?:^this |^to(?=night)|(?<= )in the |(?<= ))({'|'.join(HOURS)})\b")
_AT_END_OF_DAY = re.compile(r"\b(?:eod|(?:the )?end of (?:the )?day)\b")


def after_period(text: str, now: datetime) -> datetime | None:
    """Months and working days have no fixed length, so they keep the local time of day."""
    found = _MONTHS.fullmatch(text) or _WORKING_DAYS.fullmatch(text)
    if not found:
        return None
    count = int(found["digits"] or COUNTS[found["word"]])
    if count > 2000:
        raise InputError(f"{as_code(text)} {TOO_FAR}")
    if unit := found.groupdict().get("unit"):
        day = _months_later(now.date(), count * _MONTHS_IN[unit[:2]])
    else:
        day = _working_days_later(now.date(), count)
    return datetime.combine(day, now.timetz())


def start_of_period(text: str, today: date) -> date | None:
    found = _START.fullmatch(text)
    match found and found[1]:
        case "week":
            return today + timedelta(days=7 - today.weekday())
        case "month" | "quarter" | "year" as period:
            months = _MONTHS_IN[period[:2]]
            return _months_later(today.replace(day=1), months - (today.month - 1) % months)
        case "working day" | "business day" | "workday":
            return _working_days_later(today, 1)
    return None


def with_clock(text: str, today: date) -> str:
    """`tomorrow morning` as `tomorrow 9:00`, and `end of week` as a date with a time."""
    if end := _END.fullmatch(_SHORT_ENDS.get(text, text)):
        return f"{_last_day(end['period'], today, bool(end['next']))} {END_OF_DAY}"
    text = _AT_END_OF_DAY.sub(END_OF_DAY, text)
    return _PART_OF_DAY.sub(lambda it: "today " * (it.start() == 0) + HOURS[it[1]], text)


def _last_day(period: str, today: date, of_next: bool) -> date:
    if period == "week":
        return today + timedelta(days=FRIDAY - today.weekday() + 7 * of_next)
    if period == "month":
        day = _months_later(today, of_next)
        return day.replace(day=monthrange(day.year, day.month)[1])
    return date(today.year + of_next, 12, 31) if period == "year" else today + timedelta(of_next)


def _months_later(day: date, months: int) -> date:
    """The 31st becomes the last day of a shorter month."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _working_days_later(day: date, count: int) -> date:
    while count:
        day += timedelta(days=1)
        count -= day.weekday() < SATURDAY
    return day
