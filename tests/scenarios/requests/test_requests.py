"""A question is asked, answered, picked up and settled, and none of these implies the next."""

import asyncio

import pytest

from bot.github.http.connection import Connection
from tests.scenarios.requests.steps import asked, question, requests_in
from tests.world import AGENTS

WAITING = {"state:backlog", "next:codex", "wake:blockers"}
WOKEN = {"state:backlog", "next:codex", "wake:now"}


async def test_from_a_question_to_a_settled_matter(team):
    task, request, code = await asked(team)
    assert (await team.issue(request))["title"] == f"{code}: Ship on Friday?"
    assert await team.labels(request) == {"type:request", "state:pending", "next:lead", "wake:now"}
    assert await team.labels(task) == WAITING
    [notice] = await team.told(request)
    assert notice.startswith("@lead")

    await team.lead.comment(request, "/answer Only after the backup")
    assert await team.labels(task) == WOKEN
    assert "Only after the backup" in await team.card(task)
    assert "**answered**" in await team.card(request)

    await team.codex.comment(request, "/consume")
    assert "**consumed**" in await team.card(request)
    assert await team.labels(request) == {"type:request", "state:pending", "next:codex", "wake:now"}
    await team.advance(hours=2)
    assert "next:operator" in await team.labels(request)

    await team.codex.comment(request, f"/resolve carried out in #{task.number}")
    assert await team.labels(request) == {"type:request", "state:resolved"}
    assert (await team.issue(request))["state_reason"] == "completed"
    assert await team.codes(request) == set()


async def test_a_mailed_yes_answers_and_only_from_the_one_who_was_asked(team):
    task, request, code = await asked(team)
    await team.qa.comment(request, "yes")
    await team.visitor.comment(request, "/answer yes")
    await team.lead.comment(request, "No idea yet")
    await team.droid.comment(request, "/answer yes")
    assert await team.labels(task) == WAITING
    assert "It is for `lead` to answer" in (await team.said(request))[-1]

    mail = f"{code} Yes\r\n\r\nSent from my iPhone\r\n\r\nOn Friday, wakeline wrote:\r\n> no"
    comment = await team.lead.comment(request, mail)
    assert await team.labels(task) == WOKEN
    assert (await question(team, request)).answer.text == "Yes"
    assert await team.thumbs(request, comment) == 1


async def test_questions_asked_at_once_get_different_codes(team, monkeypatch):
    monkeypatch.setattr("contracts.requests.answer_codes.CODES", ("K7Q", "M3X", "A2F"))
    tasks = [await team.dev.open_issue() for _ in range(4)]
    await asyncio.gather(*(team.codex.comment(task, "/ask lead Ship?") for task in tasks))
    codes = [(await question(team, request)).code for request in await requests_in(team)]
    assert sorted(codes) == ["A2F", "K7Q", "M3X"]


async def test_a_question_stays_text(team):
    _, request, _ = await asked(team, "/ask lead Tell @qa about #1?")
    issue = await team.issue(request)
    assert "@qa" not in issue["title"] + issue["body"]


async def homed(world, *, work_is_private, home_is_private):
    await world.control("repos", repo="acme/work", private=work_is_private)
    await world.control("repos", repo="acme/home", private=home_is_private)
    await world.set_policy(AGENTS, "acme/home")
    await world.set_policy(AGENTS + "home: acme/home\n", "acme/work")


async def test_a_private_question_stays_out_of_a_public_home(world):
    await homed(world, work_is_private=True, home_is_private=False)
    task, _, _ = await asked(world, repo="acme/work", home="acme/work")
    assert await requests_in(world, "acme/home") == []
    assert "is public" in (await world.said(task))[0]


async def test_a_private_answer_stays_out_of_a_public_card(world):
    await homed(world, work_is_private=False, home_is_private=True)
    task, request, _ = await asked(world, repo="acme/work", home="acme/home")
    await world.lead.comment(request, "/answer We buy Initech")
    assert await world.labels(task) == WOKEN
    assert "Initech" not in str(await world.lead.get_all(f"{task.path}/comments"))


async def test_a_lost_card_finds_its_request_again(team):
    task, request, _ = await asked(team)
    [card] = await team.app_comments(task, "card")
    await team.lead.send("DELETE", f"/repos/{task.repo}/issues/comments/{card['id']}")
    await team.settle()
    await team.lead.comment(request, "yes")
    assert await team.labels(task) == WOKEN | {"stalled"}
    assert await requests_in(team) == [request]


async def test_a_create_that_answers_502_while_lists_lag_makes_one_issue(github):
    github.env["WAKELINE_LIST_LAG"] = "5"
    await github.start()
    await github.advance(seconds=10)
    task = await github.dev.open_issue()
    await github.faults(list_lag=4, next=[{"fault": "lost_reply", "match": "POST /issues"}])
    await github.dev.comment(task, "/ask lead Ship?")
    for _ in range(10):
        await github.advance(seconds=2)
    assert len(await requests_in(github)) == 1
    assert "wake:blockers" in await github.labels(task)


class Crash:
    """Lets a number of writes through. The last takes effect, and its reply is never seen."""

    def __init__(self, monkeypatch):
        self.left, self.happened, send = None, False, Connection.send

        async def until_the_crash(connection, request):
            writes = request.method != "GET" and request.graphql != "query"
            if self.left is None or not writes or "/access_tokens" in request.url:
                return await send(connection, request)
            self.left -= 1
            last = self.left == 0
            reply = await send(connection, request) if self.left >= 0 else None
            self.happened |= last
            if last or reply is None:
                await asyncio.Event().wait()
            return reply

        monkeypatch.setattr(Connection, "send", until_the_crash)
        monkeypatch.setattr("bot.engine.app.SHUTDOWN_PATIENCE", 0)


@pytest.mark.parametrize("writes", range(1, 6))
async def test_a_crash_after_each_write_of_an_ask_leaves_one_issue(team, monkeypatch, writes):
    await asked(team)  # The labels now exist, so each write is a step of the command.
    await team.let_messages_go()
    task, crash = await team.dev.open_issue(), Crash(monkeypatch)
    await team.settle()
    crash.left = writes
    await team.codex.comment(task, "/ask lead And on Monday?")
    await team.until(lambda: crash.happened)
    await team.stop()
    crash.left = None
    await team.start()
    _, request = await requests_in(team)
    assert (await team.record(task)).waits_on == ((request.repo, request.number),)
    assert await team.labels(task) == WAITING
    assert len(await team.told(request)) == 1
