"""What the report's text holds, for any titles and any number of stalls."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from contracts.core.markers import marked, read_marker
from contracts.core.refs import ItemRef
from contracts.ledger.card import FORMAT
from contracts.ledger.card_parser import read_stored
from contracts.notifications.told import ROOM_IN_A_REPORT, Telling, latest
from contracts.policy.model import Policy
from contracts.policy.parser import parse_policy
from contracts.record import Record, Subject
from contracts.report.findings import Finding, StallCode, Summary
from contracts.report.model import MOST_KEYS, ReportState, Stalls, Told
from contracts.workflow.wakes import OnItems
from handlers.core.index import Index
from handlers.interruptions.decide import Message
from handlers.interruptions.mention import mention_text
from handlers.interruptions.needs import Need
from handlers.report.rows import rows_of
from handlers.views.report import FOOTER, Readers, report_text

START = datetime(2027, 1, 15, 9, tzinfo=UTC)
READERS = Readers("acme/app", Policy(), frozenset())
ROOT = Path(__file__).parents[3]


def item(number, title="Some work", waits_on=()):
    refs = tuple(ItemRef("acme/app", each) for each in waits_on)
    record = Record(wake=OnItems(kind="blockers", since=START, items=refs) if refs else None)
    subject = Subject(ref=ItemRef("acme/app", number), created_at=START)
    return Summary(subject, title, f"https://github.com/acme/app/issues/{number}", record)


def finding(number, code=StallCode.NO_OWNER, owner="operator"):
    at = START + timedelta(minutes=number)
    words = {"what": "It stopped.", "fix": "/next me", "owner": owner}
    return Finding(code=code, item=ItemRef("acme/app", number), since=at, counts_from=at, **words)


def rows_for(items):
    return rows_of([finding(each.ref.number) for each in items], Index(items))


@pytest.mark.parametrize(
    "title",
    [
        "ask @team about #5 | now",
        "x\n/close\n\n- <b>[#9](https://github.com/acme/app/issues/9)",
        '</b></details><!-- wakeline:report {"version":1} -->',
        '```mermaid\nn0["x"] --> `',
    ],
)
def test_a_title_stays_text(title):
    rows = rows_for([item(1, title), item(2, title, waits_on=[1])])
    tame = rows_for([item(1), item(2, waits_on=[1])])

    def tags(rows):
        return re.findall(r"<[/!]?\w*", MarkdownIt().render(report_text(rows, READERS)))

    assert tags(rows) == tags(tame)
    needs = tuple(
        Need("stall", "acme/app", it.item, "operator", START, stall=it.finding) for it in rows
    )
    told = mention_text([([], Message("lead", needs, START))], ItemRef("acme/app", 0), READERS)
    for text in (report_text(rows, READERS), told):
        assert not re.search(r"@\w|#[59]|(?m:^\s*/)|://github.com", text)


def test_links_leave_no_trace_on_the_items():
    text = report_text(rows_for([item(7)]), READERS)
    assert "[#7](https://redirect.github.com/acme/app/issues/7)" in text


def test_the_fullest_report_fits_and_counts_what_it_cuts():
    count = MOST_KEYS
    wordy = [finding(n).evolve(what="🚀" * 200) for n in range(1, count + 1)]
    rows = rows_of(wordy, Index(item(n, "|🚀" * 125) for n in range(1, count + 1)))
    stalls = Stalls.of(wordy)
    told = Told(at=START, stalls=stalls)
    state = ReportState(version=FORMAT, listed=stalls, silenced=stalls, told=told)
    many = (Telling(to=f"user{n}", at=START, way="mention") for n in range(500))
    state = state.evolve(messages=latest(many, ROOM_IN_A_REPORT))
    text = report_text(rows, READERS)
    assert len(marked(f"{text}\n\n{FOOTER}", "report", state).encode()) < 65_536
    shown = text.count("- <b>")
    assert 0 < shown < 50 and f"</sub>\n\n{count - shown} more not shown." in text


def test_root_causes_come_first_then_the_worst_then_the_oldest():
    items = [item(1), item(2), item(3), item(4, waits_on=[5]), item(5), item(6, waits_on=[4])]
    found = [*map(finding, (2, 1, 4, 5)), finding(3, StallCode.OVERDUE)]
    rows = rows_of(found, Index(items))
    assert [row.finding.item.number for row in rows] == [5, 4, 3, 1, 2]
    assert [wait.waiter.ref.number for wait in rows[0].holds_up] == [4, 6]
    assert rows[1].root.number == 5


def test_a_cycle_lists_each_item_once():
    rows = rows_for([item(1, waits_on=[2]), item(2, waits_on=[1])])
    assert [(row.finding.item.number, bool(row.root)) for row in rows] == [(1, False), (2, True)]


def test_commands_and_times_follow_the_policy():
    policy = parse_policy("timezone: Europe/Berlin\ncommands: {prefix: wl}")
    text = report_text(rows_for([item(1)]), Readers("acme/app", policy, frozenset()))
    assert "`/wl next me`" in text and "Fri 15 Jan 2027 10:01 CET" in text


def test_a_report_of_format_1_still_opens_and_names_the_same_stalls():
    body = (ROOT / "tests/formats/report-1.md").read_text()
    state = read_stored(ReportState, read_marker(body).json)
    assert finding(1) in state.listed and finding(1) in state.told.stalls
    assert finding(2) in state.silenced and finding(2) not in state.listed


def test_the_manual_explains_every_code():
    manual = (ROOT / "docs/report.md").read_text()
    assert set(re.findall(r"(?m)^\| `([a-z-]+)` \|", manual)) >= set(StallCode)
