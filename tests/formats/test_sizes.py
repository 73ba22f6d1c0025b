"""No commands make a card or a page that GitHub refuses."""

from datetime import UTC, datetime

import pytest

from contracts.adoption.model import Stage
from contracts.core.markers import LONGEST_COMMENT, hidden_json, hidden_size, read_marker
from contracts.ledger.card import Entry, Page
from contracts.ledger.card_parser import read_stored
from contracts.record import Record
from contracts.workflow.events import Relayed
from handlers.core.room import MOST_GATHERED
from handlers.fold.commands import command_table
from handlers.views.pages import pages_of
from tests.replaying import cases_in, export
from tests.scenarios.claims.steps import ready_task


async def whole_ledger(world, item):
    """It checks that every comment fits, and that no page was posted twice."""
    await world.settle()
    bodies = [comment["body"] for comment in await world.lead.get_all(f"{item.path}/comments")]
    assert max(map(len, bodies)) <= LONGEST_COMMENT
    titles = [page["body"].partition("\n")[0] for page in await world.app_comments(item, "page")]
    assert len(set(titles)) == len(titles)
    [case] = cases_in(await export(world, number=item.number))
    assert [entry.seq for entry in case.entries] == list(range(1, len(case.entries) + 1))
    return case.entries


def test_sizes_are_counted_as_stored():
    record = Record(action='<b>@qa</b> "Größe" \x01 🙂')
    assert hidden_size(record) == len(hidden_json(record))


@pytest.mark.parametrize(
    ("character", "room", "fits"),
    [("<", MOST_GATHERED, True), ("🙂", MOST_GATHERED, True), ("<", 5000, False)],
)
async def test_findings_fit_or_are_refused_and_the_item_still_moves(
    team, monkeypatch, character, room, fits
):
    monkeypatch.setattr("handlers.core.room.MOST_GATHERED", room)
    task = await ready_task(team)
    await team.dev.comment(task, "/research Why?")
    for _ in range(3):
        await team.dev.comment(task, "\n".join([f"/finding measured {character * 1900}"] * 10))
        await team.advance(minutes=2)
    await team.dev.comment(task, f"/next qa {'<' * 1900}")
    await team.advance(minutes=2)
    *findings, passed_on = (await whole_ledger(team, task))[-31:]
    assert {entry.reason[:20] for entry in findings if entry.refused} == (
        set() if fits else {"The card is too full"}
    )
    assert (passed_on.refused, (await team.record(task)).owner) == (False, "qa")


async def test_an_entry_that_has_no_room_on_the_card_goes_straight_to_a_page(team):
    item, text = await team.dev.open_issue(), "<" * 1900
    await team.dev.comment(item, "\n".join(["/research Why?", *[f"/finding model {text}"] * 29]))
    await team.settle()
    options = " ".join(f"{name}={text}" for name in ("as", "session", "wake", "next"))
    await team.dev.comment(item, f"/finding model {text} {options}")
    assert (await team.stored(item)).ledger == ()
    await team.dev.comment(item, "/next qa")
    *_, large, last = await whole_ledger(team, item)
    assert (large.refused, last.change["owner"]) == (True, "qa")


async def test_every_command_at_its_longest_on_a_full_record(team):
    task, text = await ready_task(team), "<" * 1900
    lines = ["/claim", f"/research {text}", *[f"/finding model {text}"] * 25]
    lines += [f"/ask lead {number} {text}" for number in range(5)]
    lines += [f"/evidence {stage} https://example.com/{'@' * 1900}" for stage in Stage]
    for name in sorted(command_table(), key=lambda name: name == "close"):
        lines += [f"/{name} {first} {text}" for first in ("", "qa", "failed", "2h")]
    for start in range(0, len(lines), 10):
        await team.codex.comment(task, "\n".join(lines[start : start + 10]))
        await team.advance(minutes=2)
    entries = await whole_ledger(team, task)
    assert sum(entry.event.kind == "command" for entry in entries) == len(lines)
    assert (await team.record(task)).terminal


def test_an_entry_that_no_page_can_hold_is_abridged_and_keeps_its_change():
    at, change = datetime.now(UTC), {"owner": "qa"}
    event = Relayed(kind="relay", id="e", at=at, topic="signal", data={"fired": ["<" * 200] * 99})
    entry = Entry(seq=1, event=event, recorded_at=at, change=change, facts={"brief": "@" * 20_000})
    [page] = pages_of([entry], 50_000)
    [kept] = read_stored(Page, read_marker(page).json).ledger
    assert (len(page) <= LONGEST_COMMENT, kept.abridged, kept.change) == (True, True, change)


async def test_a_failed_write_of_the_card_posts_no_page_twice(team):
    item = await team.dev.open_issue()
    failure = {"fault": "status", "status": 500, "match": "updateIssueComment"}
    for _ in range(3):
        await team.dev.comment(item, f"/own {'<' * 1900}")
        await team.settle()
    assert await team.app_comments(item, "page") == []
    await team.faults(next=[failure] * 2)
    await team.dev.comment(item, f"/own {'>' * 1900}")
    await team.recover()
    assert len(await whole_ledger(team, item)) == 4
    assert await team.app_comments(item, "page")
