from datetime import UTC, datetime, timedelta

import pytest

from bot.cli.run import read_seconds
from bot.runner.limits import Breaker, DailyCap
from contracts.core.base import InputError

NOW = datetime(2027, 1, 4, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("starts", "trips"),
    [("a b c", True), ("a b a", True), ("a b", False), ("a a a", False), ("a b works c a", False)],
)
def test_the_breaker_trips_when_starts_fail_on_several_items(starts, trips):
    breaker = Breaker()
    for item in starts.split():
        breaker.worked() if item == "works" else breaker.failed(item, "Why.", NOW)
    assert bool(breaker.hold(NOW)) == trips


def test_each_trial_that_fails_doubles_the_pause():
    breaker, now, minutes = Breaker(), NOW, []
    for item in "abcdefgh":
        breaker.failed(item, "Why.", now)
        if hold := breaker.hold(now):
            minutes.append((hold.until - now) / timedelta(minutes=1))
            now = hold.until
    assert minutes == [15, 30, 60, 120, 240, 240]


def test_the_cap_lifts_a_day_after_the_oldest_run(tmp_path):
    cap = DailyCap(tmp_path / "starts", 2)
    cap.count(NOW)
    cap.count(NOW + timedelta(hours=5))
    assert cap.hold(NOW + timedelta(hours=23)).until == NOW + timedelta(days=1)
    assert cap.room(NOW + timedelta(days=1)) == 1


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [("2h", 7200), ("1H 30m", 5400), ("90s", 90), ("90", 90), ("0.5 sec", 0.5)],
)
def test_a_timeout_as_people_type_it(typed, seconds):
    assert read_seconds(typed) == seconds


@pytest.mark.parametrize("typed", ["", "0", "0m", "-5", "soon", "nan", "1e9"])
def test_a_timeout_that_is_none(typed):
    with pytest.raises(InputError, match="--timeout"):
        read_seconds(typed)
