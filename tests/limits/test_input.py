"""Input past the limits in docs/limits.md, under a cap on memory and CPU time."""

import io
import re
import sys
from concurrent.futures import BrokenExecutor
from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from bot.web.payload import read_payload
from contracts.core.markdown import MAX_BODY
from contracts.core.markers import read_marker
from contracts.core.text import as_code, fenced, plain
from contracts.ledger.card import Card
from contracts.ledger.card_parser import read_stored
from contracts.ledger.export_parser import read_cases
from contracts.policy.parser import parse_policy
from contracts.requests.answer_parser import answering_words
from contracts.times.when import split_when
from contracts.workflow.brief_parser import read_brief
from contracts.workflow.command_parser import read_commands
from contracts.workflow.commands import MAX_COMMANDS, MAX_TEXT
from tests.limits.capped import MEGABYTES, capped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's RLIMIT_AS")

COMMENT = 65_536
DEEP = "[" * 30_000 + "]" * 30_000
read_card = partial(read_stored, Card)
read_wake = partial(
    split_when, written_at=datetime(2027, 1, 15, tzinfo=UTC), zone=ZoneInfo("UTC"), repo="acme/app"
)


def read_export(text):
    return list(read_cases(io.StringIO(text)))


def read_webhook(text):
    return read_payload(text.encode(), "application/json", routed=True)


def laughs(shape, levels=9):
    """A few lines whose aliases stand for a billion values."""
    tens = (shape.format(", ".join([f"*a{n}"] * 10)) for n in range(levels))
    return "a0: &a0 {k: v}\n" + "".join(f"a{n}: &a{n} {ten}\n" for n, ten in enumerate(tens, 1))


REFUSED = {
    "a long policy": (parse_policy, "# a comment\n" * 500_000, "65,536 characters"),
    "aliases in lists": (parse_policy, laughs("[{}]"), "10,000 values"),
    "aliases in merges": (parse_policy, laughs("{{<<: [{}]}}"), "10,000 values"),
    "aliases of a long text": (
        parse_policy,
        f"a: &a {'x' * 30_000}\nb: [{'*a,' * 9000}]",
        "10,000",
    ),
    "an alias of itself": (parse_policy, "a: &a [*a]", "refers to nothing"),
    "nested lists": (parse_policy, DEEP, "more than 10 deep"),
    "nested dashes": (parse_policy, "- " * 30_000, "more than 10 deep"),
    "a huge number": (parse_policy, "version: " + "9" * 60_000, "smaller number"),
    "a long duration": (parse_policy, "durations: {lease: 366d}", "at most `365d`"),
    "a nested card": (read_card, f'{{"version":1,"ledger":{DEEP}}}', "recursion limit"),
    "a nested export": (read_export, DEEP, "recursion limit"),
    "a long line of an export": (read_export, "x" * 5_000_000, "1,000,000 characters"),
    "a nested webhook": (read_webhook, f'{{"issue":{DEEP}}}', "recursion limit"),
    "too many blockers": (read_wake, " ".join(f"#{n}" for n in range(1, 400)), "at most 20"),
    "a distant wake": (read_wake, "9" * 20 + "w", "more than 5 years"),
}

AWKWARD = (
    *(
        ">",
        "- ",
        "1. ",
        "[",
        "![",
        "*a",
        "`",
        "` ``",
        "\\",
        " ",
        "\xa0",
        "<!--",
        "<details>",
        "<a ",
    ),
    *('"', " '", "\u201c", " as=", ' as="', " as\\", "\x1b]", "\x1b[", ":a", "_", "-", "1", ","),
    *("yes ", "K7Q ", "K7Q,", "On wrote ", "Am schrieb ", "at ", "**Goal", "#1 ", "[a]: "),
)
"""Repeated, these make a parser recurse, or a regular expression backtrack."""


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_its_limit(name):
    read, text, limit = REFUSED[name]
    outcome = capped(read, text)
    assert outcome.startswith("Refused: ")
    assert limit in outcome


def read_in_every_way(piece):
    filler = piece * (COMMENT // len(piece))
    answering_words(f"yes{filler}x?")
    read_commands(f"/next {filler}x")
    for write in (plain, as_code, partial(fenced, limit=8000), read_marker):
        write(filler)
    body = f"/help\n\n### Goal\n\nFast\n\n### Workstreams\n\n{filler}x"
    return read_commands(body)[0].name, read_brief(body).goal


@pytest.mark.parametrize("piece", AWKWARD)
def test_a_comment_full_of_one_awkward_piece_is_read(piece):
    assert capped(read_in_every_way, piece) == ("help", "Fast")


@pytest.mark.parametrize("mark", "*_`")
def test_lines_full_of_emphasis_do_not_hold_up_an_answer(mark):
    comment = "yes\n" + f"x{mark * 1998}\n" * (MAX_BODY // 2000)
    assert capped(answering_words, comment, seconds=3).startswith("yes")


@pytest.mark.parametrize("nested", ["- " * 10, "> " + "1. " * 30, ">" * 100])
def test_what_follows_deep_nesting_is_still_read(nested):
    body = f"{nested}/close\n\n/help\n\n### Goal\n\nFast"
    assert [command.name for command in read_commands(body)] == ["help"]
    assert read_brief(body).goal == "Fast"


def count_wakes_read(lead):
    count = 0
    for piece in AWKWARD:
        try:
            read_wake(lead + piece * (MAX_TEXT // len(piece)) + "x")
            count += 1
        except ValueError as error:
            assert len(str(error)) < 500
    return count


def test_a_wake_followed_by_an_awkward_note_is_read_or_refused_briefly():
    assert capped(count_wakes_read, "3d: x") == len(AWKWARD)
    assert 0 < capped(count_wakes_read, "3d ") < len(AWKWARD)


def test_commands_are_counted_and_cut_only_as_far_as_a_refusal_needs():
    assert len(capped(read_commands, "/help\n" * 5000)) == MAX_COMMANDS + 1
    [command] = capped(read_commands, "/own " + "x" * COMMENT)
    assert (len(command.text), command.too_long) == (MAX_TEXT, True)


def test_a_body_past_the_longest_is_not_read_in_part():
    assert capped(read_brief, f"### Goal\n\n{'x' * MAX_BODY * 40}").too_complex


def test_the_caps_hold():
    with pytest.raises(MemoryError):
        capped(bytearray, MEGABYTES * 2**20)
    with pytest.raises(BrokenExecutor):
        capped(re.match, "(a+)+$", "a" * 50 + "b", seconds=1)
