from datetime import UTC, datetime

import pytest

from contracts.policy.parser import PolicyError, parse_policy


def away_until(typed):
    return parse_policy(f"timezone: Asia/Tokyo\npeople:\n  QA:\n    away_until: {typed}\n")


@pytest.mark.parametrize(
    "typed",
    [
        "2027-01-15",
        '"2027-1-15"',
        "2027/01/15",
        "15 January 2027",
        "Jan 15th, 2027",
        "Friday, 15 Jan 2027",
        "15.01.2027",
        "1/15/2027",
        "2027-01-15 9am",
        "2027-01-15T00:00:00Z",
    ],
)
def test_an_absence_ends_in_the_morning_of_the_policys_zone(typed):
    assert away_until(typed).back_at("qa") == datetime(2027, 1, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("01/02/2027", "could be 2 January (`2027-01-02`) or 1 February"),
        ("15 January", "not a date with a year"),
        ("friday", "not a date with a year"),
        ("2027", "not a date with a year"),
        ("2027-02-30", "not on the calendar"),
        ("9999-12-31 23:00 -12:00", "too far off"),
    ],
)
def test_a_doubtful_date_is_refused_on_its_line(typed, said):
    with pytest.raises(PolicyError) as raised:
        away_until(typed)
    [problem] = raised.value.problems
    assert problem.line == 4
    assert said in problem.message


def test_nobody_else_is_away():
    assert away_until("2027-01-15").back_at("dev") is None
    assert away_until("").back_at("qa") is None
