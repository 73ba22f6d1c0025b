"""Text is parsed only for those who have a say, and any shape of it takes bounded work."""

import sys

import pytest

from contracts.core import markdown
from contracts.core.markdown import MAX_BODY, MAX_LINES, Document
from contracts.requests.answer_parser import answering_words
from contracts.workflow.brief_parser import read_brief
from contracts.workflow.command_parser import read_commands
from contracts.workflow.near_misses import near_miss
from handlers.core.briefs import brief_of
from tests.limits.capped import capped
from tests.scenarios.claims.steps import BRIEF, ready_task, refusal

LAZY = ">" * 17 + "a\n" + "b\n" * 15_000

SHAPES = {
    "lazy quotes": (">" * 17 + "a\n", "b\n"),
    "lazy lists": ("- " * 9 + "a\n", "b\n"),
    "quotes in lists": ("> - " * 6 + "a\n", "b\n"),
    "many lazy quotes": ("", "> a\nb\n>\n"),
    "quotes that end lazily": ("", "> ```\nb\n"),
    "full quotes": ("", ">" * 17 + "a\n"),
    "nested items": ("", "- " * 9 + "a\n"),
    "blank lines in lists": ("- " * 9 + "a\n", "\n"),
    "dashes": ("", "- " * 500 + "a\n"),
    "definitions": ("", "[a]: b\n"),
    "open titles": ("", '[a]: b\n"c\n'),
    "one open title": ('[a]: b "\n', "c" * 12 + "\n"),
    "open labels": ("", "[aaaaaaaaaaaa\n"),
    "underlines": ("", "a\n=\n"),
    "open tags": ("", "<a b='\n"),
    "open comments": ("", "<!--\n\n"),
    "asides": ("", "<details>\n\n"),
    "tables": ("a|b\n-|-\n", "c|d\n"),
    "fences": ("", "```\n"),
    "mail": ("", "On " + "wrote " * 49 + "\n"),
    "german mail": ("", "Am " + "schrieb " * 37 + "\n"),
    "slips": ("", "/hlep\n"),
    "greetings": ("", "hi there, ok\n"),
    "titles": ("", "### Workstreams\n"),
}


def read_the_largest(start, piece):
    count = min((MAX_BODY - 100) // len(piece), (MAX_LINES - 20) // piece.count("\n"))
    body = f"/help\nyes\n\n### Workstreams\n\n{start}{piece * count}"
    read_commands(body), answering_words(body), read_brief(body)
    near_miss(body, ["help"], "", "wakeline")
    return True


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's RLIMIT_AS")
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_takes_bounded_work(shape):
    assert capped(read_the_largest, *SHAPES[shape], seconds=4)


@pytest.mark.parametrize(
    "body",
    [
        "A line of ordinary prose, as people type it.\n" * 1450,
        "- [ ] a thing to do\n  - and a part of it\n" * 500,
        "```\n" + "log\n" * 16_000 + "```",
    ],
    ids=["prose", "lists", "a log"],
)
def test_long_ordinary_text_is_read(body):
    assert not Document(body).too_complex


@pytest.fixture
def parsed(monkeypatch):
    """The number of lines of each text that the parser was given."""
    sizes, parse = [], markdown._parse
    markdown.document_of.cache_clear()
    brief_of.cache_clear()
    monkeypatch.setattr(markdown, "_parse", lambda lines: sizes.append(len(lines)) or parse(lines))
    return sizes


async def test_an_outsiders_text_is_never_parsed(team, parsed):
    text = f"/close now\nyes K7Q\n\n{BRIEF}\n{LAZY}"
    task, pull = await ready_task(team), await team.visitor.open_pull(body=text)
    asked = await team.dev.open_issue(labels=["type:request", "next:lead"])
    for item in (task, pull, asked, await team.visitor.open_issue(body=text)):
        await team.visitor.comment(item, text)
    await team.visitor.review(await team.dev.open_pull(), "COMMENT", text)
    await team.settle()
    await team.sweep_once()
    assert 0 < max(parsed) < 20


async def test_an_outsider_who_has_the_turn_is_heard(team):
    issue = await team.visitor.open_issue()
    await team.lead.comment(issue, "/next visitor")
    await team.visitor.comment(issue, "/next lead")
    assert "next:lead" in await team.labels(issue)


async def test_a_writer_is_told_that_a_comment_or_a_brief_cannot_be_read(team):
    task = await ready_task(team, f"{BRIEF}\n{LAZY}")
    assert "too deeply nested" in await refusal(team, team.codex, task, "/claim")
    assert "nothing in it was run" in await refusal(team, team.lead, task, f"/close x\n\n{LAZY}")
    asked = await team.dev.open_issue(labels=["type:request", "next:lead"])
    assert "nothing in it was run" in await refusal(team, team.lead, asked, f"yes\n\n{LAZY}")
