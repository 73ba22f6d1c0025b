"""Which issue is the report, and what is silenced."""

from datetime import timedelta

import pytest

from contracts.report.findings import Finding
from contracts.report.model import ReportIssue, ReportState, Stalls
from handlers.report.state import MOST_COMMENTS, silence, the_report
from tests.handlers.repo import MONDAY

TUESDAY = MONDAY + timedelta(days=1)


def issue(number=1, **fields):
    return ReportIssue("id", number, "", "", MONDAY, **fields)


def stall(owner):
    times = {"since": MONDAY, "counts_from": MONDAY}
    return Finding(code="overdue", item="acme/app#1", owner=owner, what="", fix="", **times)


@pytest.mark.parametrize(
    ("first", "second", "chosen"),
    [
        ({}, {}, 1),
        ({"closed_at": TUESDAY}, {}, 2),
        ({"comments": MOST_COMMENTS}, {}, 2),
        ({"closed_at": MONDAY}, {"closed_at": TUESDAY}, 2),
        ({"closed_at": TUESDAY}, {"closed_at": MONDAY}, 1),
    ],
)
def test_the_report_is_the_oldest_open_or_else_the_last_closed(first, second, chosen):
    assert the_report([issue(2, **second), issue(1, **first)]).number == chosen


@pytest.mark.parametrize(
    ("listed", "closed_at", "silent"),
    [
        pytest.param(True, None, ["silenced"], id="open"),
        pytest.param(True, TUESDAY, ["silenced", "listed"], id="closed by hand"),
        pytest.param(False, TUESDAY, ["silenced"], id="closed by the App"),
        pytest.param(False, None, [], id="reopened"),
    ],
)
def test_closing_silences_what_was_listed_and_reopening_lifts_it(listed, closed_at, silent):
    stalls = [stall(owner) for owner in ("silenced", "listed", "new")]
    state = ReportState(
        version=1, silenced=Stalls.of(stalls[:1]), listed=Stalls.of(stalls[1:2]) if listed else None
    )
    silenced = silence(issue(state=state, closed_at=closed_at), stalls)
    assert [each.owner for each in stalls if each in silenced] == silent
