"""An export holds every entry once, and only what the App itself wrote."""

import json

import pytest

from bot.demo.people import Item
from bot.ledger.reader import read_ledger
from contracts.ledger.model import history
from handlers.history.replay import replay
from handlers.views import card
from tests.replaying import cases_in, export, watching
from tests.world import AGENTS


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(card, "MOST_CHARACTERS", 9000)


async def busy_item(world, comments=3):
    item = await world.dev.open_issue()
    for number in range(comments):
        await world.dev.comment(item, "\n".join(f"/own step {number}.{n}" for n in range(15)))
        await world.settle()
    return item


def seqs(case):
    return [entry.seq for entry in case.entries]


async def test_the_real_programs_export_open_and_closed_items_and_replay_them(team, tmp_path):
    issue, closed = await team.dev.open_issue("Größe 🙂"), await team.dev.open_issue()
    await team.dev.open_issue("It has no card")
    await team.dev.comment(issue, "/next qa")
    await team.settle()
    await team.set_policy(AGENTS + "timezone: Asia/Tokyo\n")
    await team.dev.comment(closed, "/close a duplicate")
    await team.settle()
    ran = await team.run("export", "Acme/App", "--json", cwd=tmp_path, token="visitor")
    lines = [json.loads(line) for line in ran.out.splitlines()]
    assert [line["kind"] for line in lines] == ["export", *("policy", "item", "entry") * 2, "end"]
    assert (lines[0]["version"], lines[1]["text"], lines[2]["title"]) == (1, AGENTS, "Größe 🙂")
    assert (ran.code, ran.err) == (0, "Exported. Items: 2. Entries: 2.\n")
    replayed = await team.run("replay", "-", cwd=tmp_path, stdin=ran.out, token="")
    assert replayed == (0, "Replayed as recorded. Items: 2. Entries: 2.\n", "")


async def test_a_hundred_items_cost_one_request(world):
    await world.control("issues", repo="acme/app", count=150)
    await world.dev.comment(Item("acme/app", 150), "/next qa")
    await world.settle()
    world.sandbox.requests.clear()
    [case] = cases_in(await export(world))
    assert case.item.subject.ref.number == 150
    assert len(world.sandbox.requests) == 5  # The repository, its policy, the App, two pages.


async def test_the_default_policy_of_the_owner_is_exported_too(world):
    await world.control("repos", repo="acme/.github", installed=True)
    await world.set_policy(AGENTS, "acme/.github")
    await world.sweep()
    await world.codex.comment(await world.dev.open_issue(), "/own it")
    [case] = cases_in(await export(world))
    assert (replay(case).entries, case.entries[0].actor) == (1, "codex")


@pytest.mark.parametrize(
    "failure",
    [
        {"fault": "status", "status": 500, "match": "updateIssueComment"},
        {"fault": "lost_reply", "match": "addComment"},
    ],
)
async def test_no_page_is_posted_twice_after_a_restart(world, small_pages, failure):
    item = await busy_item(world, 1)
    await world.faults(next=[failure])
    await world.dev.comment(item, "\n".join(["/own more"] * 15))
    await world.settle()
    await world.restart()  # It forgets which pages it has posted.
    await world.recover()
    pages = [page["body"] for page in await world.app_comments(item, "page")]
    assert len(set(pages)) == len(pages) > 0
    assert seqs(*cases_in(await export(world))) == list(range(1, 31))


async def test_a_page_that_was_posted_twice_counts_once(world, small_pages):
    item = await busy_item(world, 2)
    await world.settle()
    [repo] = (repo for repo in world.sandbox.world.repos if repo.name_with_owner == item.repo)
    comments = repo.items[item.number].comments
    comments.append([each for each in comments if "wakeline:page" in each.body][-1])
    pages = [page["body"] for page in await world.app_comments(item, "page")]
    assert len(set(pages)) < len(pages)
    [case] = cases_in(await export(world))
    assert (seqs(case), replay(case).entries) == (list(range(1, 31)), 30)


async def test_an_edited_page_is_left_out_and_said_so(world, small_pages):
    item = await busy_item(world)
    page = (await world.app_comments(item, "page"))[1]
    forged = page["body"].replace("step", "forged")
    await world.lead.send("PATCH", f"/repos/acme/app/issues/comments/{page['id']}", body=forged)
    text = await export(world)
    [case] = cases_in(text)
    assert "forged" not in text
    assert "was edited by lead" in case.item.doubts[0] and "are missing" in case.item.doubts[1]
    assert 0 < replay(case).entries < len(case.entries)


async def test_a_card_that_an_agent_or_a_person_wrote_is_no_card(team):
    real, bare = await team.dev.open_issue(), await team.dev.open_issue()
    await team.dev.comment(real, "/next qa")
    [comment] = await team.app_comments(real, "card")
    await team.stop()
    for forger in (team.codex, team.dev):
        await forger.comment(bare, comment["body"])
    assert [case.item.subject.ref.number for case in cases_in(await export(team))] == [real.number]


async def test_a_rebuilt_card_starts_again_and_its_older_pages_are_kept(world, small_pages):
    item = await busy_item(world)
    [comment] = await world.app_comments(item, "card")
    await world.advance(minutes=1)
    async with world.outage():
        path = f"/repos/acme/app/issues/comments/{comment['id']}"
        await world.lead.send("PATCH", path, body=comment["body"].replace("dev", "qa"))
        [case] = cases_in(await export(world))
        assert case.item.record is None and "was edited by lead" in case.item.doubts[0]
    former, present = cases_in(await export(world))
    assert former.item.former and seqs(former)[0] == seqs(present)[0] == 1
    assert (former.entries[0].restored, present.entries[0].restored) == (False, True)
    assert (replay(former).entries, replay(present).entries) == (
        len(former.entries),
        len(present.entries),
    )


async def test_a_ledger_replays_after_its_repository_was_renamed(world):
    blocker, item = await world.dev.open_issue(), await world.dev.open_issue()
    await world.dev.comment(item, f"/park #{blocker.number}")
    await world.settle()
    await world.lead.send("PATCH", "/repos/acme/app", name="shop")
    [case] = cases_in(await export(world, "acme/shop", item.number))
    assert (case.item.subject.ref.repo, case.entries[0].subject.ref.repo) == (
        "acme/shop",
        "acme/app",
    )
    assert replay(case).entries == len(case.entries)


async def test_five_thousand_entries_fit_cost_nothing_more_and_export_whole(github):
    world, item = github, await github.dev.open_issue()
    for number in range(100):
        await world.dev.comment(item, "\n".join(f"/own {number}.{n}" for n in range(50)))
    await world.start()
    for _ in range(2):  # The first warms the caches.
        async with world.counting() as requests:
            await world.dev.comment(item, "/own one more")
    assert len(requests) == 3
    comments = await world.lead.get_all(f"{item.path}/comments")
    assert max(len(comment["body"]) for comment in comments) < 65_536
    [case] = cases_in(await export(world, number=item.number))
    assert (seqs(case), replay(case).entries) == (list(range(1, 5003)), 5002)


async def test_the_stored_changes_alone_add_up_to_the_record(world, small_pages):
    item = await busy_item(world)
    async with watching(world) as cache:
        repo = await cache.add_repo("acme/app")
        ledger = await read_ledger(cache, repo, item.number)
        assert await read_ledger(cache, repo, 9) is None
    assert list(history(ledger.entries))[-1][1] == ledger.record == await world.record(item)
