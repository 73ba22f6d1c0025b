from datetime import datetime

import pytest

from contracts.policy.parser import PolicyError, parse_policy


def quiet(typed):
    return parse_policy(f"timezone: Europe/Berlin\npeople:\n  qa:\n    quiet: {typed}\n")


@pytest.mark.parametrize(
    ("typed", "at", "end"),
    [
        ("22:00-07:00", "2027-01-15T21:59+01:00", "2027-01-15T21:59+01:00"),
        ("22:00 \u2013 7:00", "2027-01-15T22:00+01:00", "2027-01-16T07:00+01:00"),
        ("10PM to 7AM", "2027-01-16T06:59+01:00", "2027-01-16T07:00+01:00"),
        ("22-7", "2027-03-27T23:00+01:00", "2027-03-28T07:00+02:00"),
        ("9.30-17.00", "2027-01-15T12:00+01:00", "2027-01-15T17:00+01:00"),
        ("20:00-24:00", "2027-01-15T23:00+01:00", "2027-01-16T00:00+01:00"),
    ],
)
def test_quiet_hours_end(typed, at, end):
    hours = quiet(typed).quiet_hours("qa")
    assert hours.end_after(datetime.fromisoformat(at)) == datetime.fromisoformat(end)


@pytest.mark.parametrize("typed", ["nights", "true", "25:00-07:00", "7-7", "13pm-7am", "[22, 7]"])
def test_hours_that_cannot_be_read_are_refused_with_an_example(typed):
    with pytest.raises(PolicyError, match="22:00-07:00"):
        quiet(typed)
