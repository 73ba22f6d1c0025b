"""No commands make a card or a page that GitHub refuses."""

import pytest

from contracts.markers import LONGEST_COMMENT, hidden_json, hidden_size
from contracts.record import Record
from tests.replaying import cases_in, export
from tests.scenarios.tasks import ready_task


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


@pytest.mark.parametrize(("character", "fits"), [("<", False), ("🙂", True)])
async def test_findings_fit_or_are_refused_and_the_item_still_moves(team, character, fits):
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


async def test_a_command_that_is_too_large_for_any_comment_is_kept_abridged(team):
    item, text = await team.dev.open_issue(), "<" * 2000
    options = " ".join(f"{name}={text}" for name in ("as", "session", "wake", "next"))
    await team.dev.comment(item, f"/own {text} {options}")
    assert (await team.stored(item)).ledger == ()
    await team.dev.comment(item, "/next qa")
    large, *_, last = await whole_ledger(team, item)
    assert (large.refused, last.change["owner"]) == (True, "qa")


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
