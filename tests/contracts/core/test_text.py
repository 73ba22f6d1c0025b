import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from contracts.core.text import as_code, moment, one_line, plain, span
from contracts.workflow.command_parser import read_commands

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"@#|\\`*_~[]()<>&!/-+=:;.1a é\n", "<!--", "-->", "&#64;", "GH-", "www.", "https://"]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
seeded = settings(derandomize=True, max_examples=200, deadline=None)


def inline_tokens(markdown):
    return [token for token in MARKDOWN.parse(markdown) if token.type == "inline"]


@seeded
@given(awkward)
@example("ask @team about #5 | now")
@example("acme/lib#5 GH-5 https://github.com/acme/lib/issues/5 &commat;team")
@example("/close done")
@example("1. first")
def test_plain_text_shows_as_typed_and_does_nothing(text):
    written = plain(text)
    children = [child for token in inline_tokens(written) for child in token.children]
    shown = "".join(child.content for child in children)
    assert {child.type for child in children} <= {"text"}
    assert shown.replace("\u200b", "") == one_line(text)
    assert not re.search(r"@\w|#\d|GH-\d|://|www\.", shown)
    assert not re.search(r"<|-->|\||\n", written)
    assert read_commands(written) == ()


@pytest.mark.parametrize(
    "text", ["Fix the log-in page (again), please!", "R&D: max_claims -> 2", "C# at 09:00 🚀"]
)
def test_ordinary_prose_is_left_alone(text):
    assert plain(text) == text


@seeded
@given(awkward)
def test_text_cannot_leave_a_code_span_or_its_table_cell(text):
    table = f"| a | b |\n|---|---|\n| {as_code(text)} | end |"
    *_, cell, last = inline_tokens(table)
    assert [child.type for child in cell.children] == ["code_inline"]
    assert last.content == "end"
    assert "<!--" not in table


def test_a_command_in_a_code_span_can_be_copied():
    assert as_code("/park #12 next=@qa") == "`/park #12 next=@qa`"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (" a\r\nb\tc\u2028d ", "a b c d"),
        ("\x1b[31mred\x1b[0m\x07", "red"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("a\u202eb\u2066c\x00\x9b2J", "abc"),
        ("hi\U000e0041\ud800", "hi"),
        ("👩\u200d💻", "👩\u200d💻"),
        ("x" * 10, "x" * 10),
        ("x" * 11, "x" * 9 + "…"),
    ],
)
def test_one_line(text, line):
    assert one_line(text, limit=10) == line


def test_text_is_cut_before_it_is_escaped():
    assert plain("<<<<<", limit=3) == "&lt;&lt;…"


def test_a_moment_is_told_in_the_policys_zone():
    berlin = ZoneInfo("Europe/Berlin")
    assert moment(datetime(2027, 1, 15, 8, tzinfo=UTC), berlin) == "Fri 15 Jan 2027 09:00 CET"
    assert moment(datetime(2027, 6, 30, 23, tzinfo=UTC), berlin) == "Thu 1 Jul 2027 01:00 CEST"


@pytest.mark.parametrize(
    ("minutes", "words"),
    [
        (0.5, "less than a minute"),
        (1.5, "1 minute"),
        (60, "1 hour"),
        (90, "90 minutes"),
        (24 * 60, "1 day"),
        (36 * 60, "36 hours"),
        (80 * 60, "3 days"),
    ],
)
def test_span(minutes, words):
    assert span(timedelta(minutes=minutes)) == words
