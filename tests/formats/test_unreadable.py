"""A card that cannot be read is said aloud, and is never taken for no card."""

import io
import json

import pytest

from bot.ledger.replays import Replays
from contracts.core.base import InputError
from contracts.ledger.card import FORMAT
from tests.bot.ledger.test_why import why

NEWER = (f'"version":{FORMAT}', '"version":99', "format 99")
DAMAGED = ('"owner":"qa"', '"owner":7', "cannot be read at `record.owner`")


def spoil(world, item, old, new):
    """As if the App had written it so."""
    [repo] = (repo for repo in world.sandbox.world.repos if repo.name_with_owner == item.repo)
    [card] = (it for it in repo.items[item.number].comments if "wakeline:card" in it.body)
    card.body = card.body.replace(old, new, 1)
    return card


@pytest.mark.parametrize(("old", "new", "words"), [NEWER, DAMAGED])
async def test_the_app_leaves_it_as_it_is_and_reports_it(github, old, new, words):
    await github.start()
    item = await github.dev.open_issue(labels=["next:qa", "wake:now"])
    async with github.outage():
        card = spoil(github, item, old, new)
        body = card.body
        await github.dev.comment(item, "/next lead")
    await github.advance(days=1)
    assert (card.body, "next:qa" in await github.labels(item)) == (body, True)
    [report] = await github.reports()
    assert words in report["body"]


async def test_why_export_replay_and_stats_say_so(github, tmp_path):
    (old, new, words), world = NEWER, github
    await world.start()
    item = await world.dev.open_issue(labels=["next:qa", "wake:now"])
    waiter = await world.dev.open_issue()
    await world.dev.comment(waiter, f"/park {item}")
    await world.settle()
    await world.stop()
    spoil(world, item, old, new)

    with pytest.raises(InputError, match=words):
        await why(world, item)
    [hop] = (await why(world, waiter)).waits_on
    assert (hop.status, words in hop.summary) == ("unreadable", True)
    export = await world.run("export", "acme/app", cwd=tmp_path)
    assert words in export.err
    replays = Replays()
    replays.run("all.jsonl", io.StringIO(export.out))
    assert [words in note.text for note in replays.notes] == [True]
    stats = json.loads((await world.run("stats", "acme/app", "--json", cwd=tmp_path)).out)
    assert (stats["items"], words in stats["doubts"][0]) == (1, True)
