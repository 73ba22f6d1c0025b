from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.core.text import moment
from contracts.times.duration import parse_duration
from contracts.times.when import parse_when, split_when

BERLIN = ZoneInfo("Europe/Berlin")
WEDNESDAY = datetime(2027, 1, 13, 11, tzinfo=UTC)  # noon in Berlin
HERE = {"written_at": WEDNESDAY, "zone": BERLIN, "repo": "acme/app"}
APP_12, LIB_3 = ItemRef("acme/app", 12), ItemRef("acme/lib", 3)

SPELLINGS = {
    "2027-01-13 12:30": "30m | 30 min | 0.5h",
    "2027-01-13 13:30": "1h30m | 1 hour and 30 minutes | 13:30 | at 1:30pm | today 13:30",
    "2027-01-16 12:00": "3d | 3D | in 3 days | for three days | +3d | 3 days from now | `3d`",
    "2027-01-27 12:00": "2w | 2 weeks. | 1w 7d",
    "2027-01-14 09:00": "tomorrow | Tomorrow 9am | 9 a.m. tomorrow | tomorrow at 09:00 | 9am | thu",
    "2027-01-15 14:00": """friday 14:00 | until Friday, 2 PM | 14:00 on fri | this friday at 2pm
        | friday 13:00 UTC | friday 14:00 CET | friday 15:00 UTC+2 | 2027-01-15T13:00:00.000Z
        | 2027-01-15T08:00:00-05:00 | 2027-01-15 18:30 +0530 | Fri 15 Jan 2027 14:00 CET""",
    "2027-01-15 09:00": """15 Jan | Jan 15th, 2027 | on the 15th of January | 2027-01-15 | 15/1
        | 2027-01-15 09:00 | 2027/01/15 | 2027.1.15 | 15.01.2027 | 15.01. | 15/01/2027 | 1/15/2027
        | 15-01-2027 | 15-Jan-2027 | 15. Jan. 2027 | Friday, January 15, 2027 | 15\u00a0Jan""",
    "2027-01-20 09:00": "wednesday | next wednesday | wed 9am",
    "2027-01-18 12:00": "next monday noon | monday 12pm",
    "2027-01-18 00:00": "monday 12am",
    "2027-04-04 09:00": "04/04",
    "2028-01-12 09:00": "12 Jan",
    "2028-02-29 09:00": "29 Feb",
    "2027-01-13 09:00": "today | 13 Jan",
    "2020-01-15 09:00": "2020-01-15",
}


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN).astimezone(UTC)


@pytest.mark.parametrize(
    ("text", "expected"),
    [(text.strip(), at) for at, texts in SPELLINGS.items() for text in texts.split("|")],
)
def test_a_time_reads_the_same_however_it_is_spelled(text, expected):
    when = parse_when(text, **HERE)
    assert (when, when.tzinfo) == (local(expected), UTC)
    assert split_when(f"{text} waiting for legal", **HERE) == (when, "waiting for legal")


@pytest.mark.parametrize(
    ("written_at", "text", "expected"),
    [
        ("2027-03-27T11:00Z", "tomorrow 9am", "2027-03-28T07:00Z"),
        ("2027-03-27T11:00Z", "24h", "2027-03-28T11:00Z"),
        ("2027-03-27T11:00Z", "tomorrow 02:30", "2027-03-28T01:30Z"),
        ("2027-10-30T11:00Z", "tomorrow 02:30", "2027-10-31T00:30Z"),
        ("2027-10-30T11:00Z", "tomorrow 02:30 CET", "2027-10-31T01:30Z"),
        ("2027-01-13T23:30Z", "tomorrow", "2027-01-15T08:00Z"),
    ],
)
def test_days_follow_the_zone_and_its_clock_changes(written_at, text, expected):
    here = HERE | {"written_at": datetime.fromisoformat(written_at)}
    assert parse_when(text, **here) == datetime.fromisoformat(expected)


@settings(derandomize=True, deadline=None)
@given(
    st.integers(0, 2_000_000),
    st.sampled_from(["UTC", "Europe/Berlin", "Asia/Kathmandu", "America/Sao_Paulo", "Asia/Tokyo"]),
)
def test_a_time_copied_from_a_card_reads_back(minutes, name):
    at, zone = WEDNESDAY + timedelta(minutes=minutes), ZoneInfo(name)
    assert parse_when(moment(at, zone), **HERE | {"zone": zone}) == at


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#12", (APP_12,)),
        ("#12 Acme/Lib#3", (APP_12, LIB_3)),
        ("on #12,acme/lib#3, and #12.", (APP_12, LIB_3)),
        ("https://github.com/acme/lib/pull/3/files and #12", (LIB_3, APP_12)),
        ("<https://github.com/acme/lib/issues/3>", (LIB_3,)),
        ("now", "now"),
        ("until Reply", "reply"),
        ("blockers", "blockers"),
        ("PR", "pr"),
        (" ci\r\n", "ci"),
    ],
)
def test_items_and_events(text, expected):
    assert parse_when(text, **HERE) == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "Say when: a time .`4h`"),
        ("03/04", "4 March .`2027-03-04`. or 3 April .`2027-04-03`."),
        ("03.04.2027 10:00", "2027-03-04.*2027-04-03"),
        ("next friday", "2027-01-15.*2027-01-22"),
        ("monday 15 Jan", "is a Friday"),
        ("30 Feb", "not on the calendar"),
        ("2027-13-01", "not on the calendar"),
        ("friday 25:00", "not a time of day"),
        ("13pm", "not a time of day"),
        ("2027-01-15T09:00+25:00", "not an offset"),
        ("2072-01-15", "5 years"),
        ("9999-12-31T23:59-12:00", "5 years"),
        ("99999999999999999999w", "5 years"),
        (" ".join(f"#{number}" for number in range(1, 22)), "at most 20"),
        *((text, "not a wake") for text in ["soon", "3", "-3d", "2 moons", "15/01/27", "#0"]),
        *((text, "not a wake") for text in ["monday 9", "3d note", "9:00-10:00", "9am PST"]),
        ("@team", "`@team` is not a wake"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(text, said):
    with pytest.raises(InputError, match=said):
        parse_when(text, **HERE)


@pytest.mark.parametrize(
    ("text", "wake", "note"),
    [
        ("3d", "3d", ""),
        ("friday: ask again", "friday", "ask again"),
        ("friday, ask Legal", "friday", "ask Legal"),
        ("#12 - needs the API", "#12", "needs the API"),
        ("#12\u2014needs the API", "#12", "needs the API"),
        ("#12: see also #13", "#12", "see also #13"),
        ("3d: 2 reviewers are away", "3d", "2 reviewers are away"),
        ("3d (on leave)", "3d", "(on leave)"),
        ("3d may take longer", "3d", "may take longer"),
        ("3d JWT rotation", "3d", "JWT rotation"),
        ("reply from legal", "reply", "from legal"),
        ('"friday 14:00" ask again', "friday 14:00", "ask again"),
    ],
)
def test_a_note_may_follow_the_wake(text, wake, note):
    assert split_when(text, **HERE) == (parse_when(wake, **HERE), note)


@pytest.mark.parametrize(
    "text",
    [
        *("friday 25:00", "3d 4", "friday at 3", "friday - 14:00", "friday (2pm)", "friday, 9"),
        *("friday midnight", "friday next month", "friday after lunch", "2 days ago"),
        *("friday 14:00 PST", "friday 2pm Eastern time", "friday 14:00 Europe/Atlantis"),
        *("friday 9:00-10:00", "15 Jan 27", "3d or reply", "a week from monday", "03/04 later"),
        *("#12 13", "#12 or #13", "#12 lib#3", "#12 3d", "pr #12", "3d #12", "1 day and a half"),
    ],
)
def test_what_may_be_part_of_the_wake_is_never_taken_for_a_note(text):
    with pytest.raises(InputError):
        split_when(text, **HERE)


def test_durations():
    assert parse_duration(" 2W ") == timedelta(days=14)
    assert parse_duration("0m") == timedelta(0)
    for text in ["", "15", "1mo", "1.000h", "friday"]:
        with pytest.raises(InputError, match="`15m`, `4h`"):
            parse_duration(text)


EVERYDAY = {
    "2027-01-18 09:00": "next week | until next week | early next week | monday morning",
    "2027-01-22 09:00": "friday next week | next week friday",
    "2027-04-13 12:00": "3 months | in three months | 3mo | a quarter",
    "2028-01-13 12:00": "a year | 12 months",
    "2027-02-01 09:00": "next month",
    "2027-04-01 09:00": "next quarter",
    "2027-01-14 09:00": "tomorrow morning | tomorrow in the morning | next business day",
    "2027-01-13 14:00": "this afternoon",
    "2027-01-13 20:00": "tonight",
    "2027-01-13 17:00": "eod | end of day",
    "2027-01-15 17:00": "end of the week | friday EOD | by EOW",
    "2027-01-31 17:00": "end of month",
    "2027-01-18 12:00": "3 business days",
    "2027-01-15 12:00": "a couple of days",
    "2027-01-13 12:30": "half an hour",
    "2027-01-15 09:00": "the day after tomorrow",
    "2027-01-15 10:00": """friday 9am Europe/London | friday 9am (europe/london)
        | friday morning London time | 2027-01-15 04:00 America/New_York
        | friday 4am New York time""",
}


@pytest.mark.parametrize(
    ("text", "local"),
    [(text.strip(), local) for local, texts in EVERYDAY.items() for text in texts.split("|")],
)
def test_everyday_phrases(text, local):
    when, note = split_when(f"{text}: ask again", **HERE)
    assert (f"{when.astimezone(BERLIN):%Y-%m-%d %H:%M}", note) == (local, "ask again")


@pytest.mark.parametrize(
    "text",
    ["friday 9am Europe/Lodnon", "friday midnight", "61 months", "9999 years", "next week or so"],
)
def test_an_everyday_phrase_is_not_guessed_at(text):
    with pytest.raises(InputError):
        split_when(text, **HERE)
