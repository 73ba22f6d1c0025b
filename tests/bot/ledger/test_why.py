"""`wakeline why` answers with a personal token, and follows causes across items."""

import json

from bot.ledger.tracing import trace
from bot.terminal.why_page import why_page
from tests.replaying import watching
from tests.scenarios.claims.steps import claimed_task
from tests.scenarios.requests.steps import requests_in


async def why(world, item, token="visitor"):
    await world.settle()
    async with watching(world, token) as cache:
        return await trace(cache, await cache.add_repo(item.repo), item.number)


def said(answer):
    return " ".join(answer.lines)


async def test_it_follows_a_wait_to_the_person_who_has_not_answered(team, tmp_path):
    task = await claimed_task(team)
    await team.codex.comment(task, "/ask lead Which region?")
    [request] = await requests_in(team)
    release = await team.dev.open_issue("Release", repo="acme/lib")
    parked = await team.dev.comment(release, f"/park {task}")
    await team.advance(days=2)
    team.sandbox.requests.clear()
    ran = await team.run("why", release, "--json", cwd=tmp_path, token="visitor")
    told = json.loads(ran.out)
    assert (ran.code, told["stopped_at"], told["next"]) == (0, str(request), "dev")
    [step] = told["ledger"]
    assert (step["account"], step["cause"]) == ("dev", f"/park {task}")
    assert step["url"] == told["owner"]["url"] == parked["html_url"]
    [hop] = told["waits_on"]
    [root] = hop["waits_on"]
    assert (hop["item"], hop["status"]) == (str(task), "waiting")
    assert (root["owner"], root["status"], root["codes"]) == ("lead", "stalled", ["overdue"])


async def test_a_healthy_item_says_when_it_would_stall_and_links_its_label_events(world):
    item = await world.dev.open_issue(labels=["next:qa", "wake:now"])
    told = await why(world, item)
    assert told.stopped_at is None
    assert "If nobody acts, it is `overdue` from" in said(told.stopped)
    assert "`qa` must act by" in said(told.expected)
    assert "`labeled next:qa` by `dev`" in said(told.owner)
    assert len({step.url for step in told.ledger if "#event-" in step.url}) == 2


async def test_it_needs_no_card_and_no_app(github):
    blocker = await github.dev.open_issue()
    item = await github.dev.open_issue(labels=["next:qa", "wake:blockers"])
    await block(github, item, blocker)
    await github.advance(days=2)
    told = await why(github, item)
    assert (told.next, str(told.stopped_at)) == ("qa", str(blocker))
    assert "`no-owner`" in said(told.stopped) and "no card" in told.notes[0]
    assert told.ledger and not any(step.recorded for step in told.ledger)


async def block(world, item, blocker):
    blocking = (await world.issue(blocker))["id"]
    await world.dev.send("POST", f"{item.path}/dependencies/blocked_by", issue_id=blocking)


async def test_a_cycle_ends_the_trail(world):
    first, second = await world.dev.open_issue(), await world.dev.open_issue()
    await world.dev.comment(first, f"/park {second}")
    await world.settle()
    await block(world, second, first)
    await world.dev.label(second, "next:qa", "wake:blockers")
    await world.advance(hours=1)
    told = await why(world, first)
    assert [hop.status for hop in told.waits_on[0].waits_on] == ["cycle"]
    assert "for itself" in said(told.stopped)


async def test_an_item_that_the_token_cannot_see_is_named_and_not_guessed_at(world):
    await world.control("repos", repo="acme/vault", private=True, installed=True)
    await world.control("permission", repo="acme/vault", login="visitor", permission="none")
    secret = await world.lead.open_issue("Top secret", repo="acme/vault")
    item = await world.lead.open_issue()
    await world.sweep()
    await world.lead.comment(item, f"/park {secret}")
    told = await why(world, item)
    assert told.waits_on[0].status == "unreadable"
    assert "could not be read" in said(told.stopped)
    assert "Top secret" not in told.model_dump_json()


async def test_an_app_that_is_down_is_where_it_stopped(world):
    item = await world.dev.open_issue()
    await world.dev.comment(item, "/park 1h")
    async with world.outage():
        await world.advance(hours=3)
        assert "The App has not acted" in said((await why(world, item)).stopped)
    assert (await why(world, item)).stopped_at is None


async def test_users_text_stays_text_in_the_terminal(world):
    item = await world.dev.open_issue("\x1b]0;owned\x07[bold]Title\u202e")
    await world.dev.comment(item, "/own wipe \x1b[2J it, *all* of it")
    page = "\n".join(why_page(await why(world, item), None))
    assert "[bold]Title" in page and "Took the turn: wipe it, *all* of it" in page
    assert not any(unwanted in page for unwanted in ("\x07", "\x1b[2J", "\u202e"))
