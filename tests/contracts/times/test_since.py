from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from contracts.core.base import InputError
from contracts.times.since import parse_since

FRIDAY = datetime(2027, 1, 15, 11, tzinfo=UTC)
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("30d", "2026-12-16 11:00"),
        (" 2 Weeks ago ", "2027-01-01 11:00"),
        ("last 90 days", "2026-10-17 11:00"),
        ("2026-11-01", "2026-10-31 23:00"),
        ("2026-11-01T09:30Z", "2026-11-01 09:30"),
        ("1 Nov", "2026-10-31 23:00"),
        ("Jan 15th", "2027-01-14 23:00"),
        ("16 January", "2026-01-15 23:00"),
        ("25/12/2026", "2026-12-24 23:00"),
        ("Mon 11 Jan", "2027-01-10 23:00"),
        ("last monday", "2027-01-10 23:00"),
        ("yesterday 2pm", "2027-01-14 13:00"),
    ],
)
def test_a_start_is_read_as_people_type_it(typed, utc):
    assert f"{parse_since(typed, FRIDAY, BERLIN):%Y-%m-%d %H:%M}" == utc


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("03/04", "could be 4 March .* or 3 April"),
        ("3m", "minutes or months"),
        ("2027-02-01", "not in the past"),
        ("tomorrow", "not in the past"),
        ("0d", "not in the past"),
        ("2026-02-30", "not on the calendar"),
        ("999w", "more than 5 years"),
        ("30", "names no start"),
        ("", "names no start"),
    ],
)
def test_the_ambiguous_and_the_future_are_refused(typed, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_since(typed, FRIDAY, BERLIN)
