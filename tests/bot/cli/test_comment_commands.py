import asyncio
import json
import re

import pytest

from bot.cli.main import COMMENT_COMMANDS
from handlers.fold.commands import command_table


@pytest.fixture
def run(github, wakeline, monkeypatch):
    """The program with a personal token, against the sandbox."""
    monkeypatch.setenv("GITHUB_API_URL", github.sandbox.url)
    monkeypatch.setenv("WAKELINE_WRITE_INTERVAL", "0")
    monkeypatch.setenv("WAKELINE_LIST_LAG", "0")

    def run(*args, token="dev"):
        monkeypatch.setenv("GH_TOKEN", token)
        return asyncio.to_thread(wakeline, *map(str, args))

    return run


async def posted(world, item):
    comments = await world.lead.get_all(f"{item.path}/comments")
    return [c["body"].splitlines()[0] for c in comments if c["body"].startswith("/")]


def test_help_names_every_comment_command():
    missing = set(command_table()) - set(COMMENT_COMMANDS.split(", "))
    assert not missing, f"Add {missing} to COMMENT_COMMANDS in bot/cli/main.py."


@pytest.mark.parametrize("name", command_table())
def test_every_comment_command_is_a_subcommand(wakeline, name):
    ran = wakeline(name, "--help")
    assert (ran.code, "--as ACTOR" in ran.out) == (0, True)


async def test_an_accepted_command_prints_the_outcome(world, run):
    item = await world.dev.open_issue()
    ran = await run("park", item, "3d")
    assert ran.code == 0
    assert ran.out.startswith(f"{item}: accepted. Parked; wakes ")
    assert (await world.record(item)).owner == "dev"


async def test_a_refusal_gives_the_reason_and_the_right_form(world, run):
    item = await world.dev.open_issue()
    ran = await run("park", item, "now")
    assert ran.code == 1
    assert re.fullmatch(rf"{item}: refused. `now` is no wait.*\nUse: `/park WHEN`\n", ran.out)


async def test_help_prints_the_reply(world, run):
    assert "`/park WHEN`" in (await run("help", await world.dev.open_issue())).out


@pytest.mark.parametrize("wake", [["--wake", "tomorrow 9am"], ["wake=tomorrow 9am"]])
async def test_an_option_is_a_flag_or_a_word_but_never_part_of_the_text(world, run, wake):
    item = await world.dev.open_issue()
    answer = json.loads((await run("next", item, "qa", "try next=lead", *wake, "--json")).out)
    assert (answer["outcome"], answer["next"], answer["wake"]["kind"]) == ("accepted", "qa", "time")
    assert (await world.record(item)).action == "try next=lead"


async def test_it_stamps_the_actor_and_session_and_uses_the_prefix(world, run, monkeypatch):
    await world.set_policy(
        "commands: {prefix: wl}\nactors: {ada: {accounts: [dev]}, bob: {accounts: [dev]}}"
    )
    monkeypatch.setenv("WAKELINE_ACTOR", "ada")
    monkeypatch.setenv("WAKELINE_SESSION", "s1")
    item = await world.dev.open_issue()
    await run("own", item, "fix it")
    await run("own", item, "fix it", "--as", "bob")
    assert await posted(world, item) == [
        "/wl own fix it as=ada session=s1",
        "/wl own fix it as=bob session=s1",
    ]
    assert (await world.record(item)).owner == "bob"


async def test_an_account_without_authority_is_told_about_the_silence(world, run):
    item = await world.dev.open_issue()
    ran = await run("park", item, "3d", "--timeout", "0.2", token="visitor")
    assert (ran.code, "without authority gets silence" in ran.out) == (3, True)


@pytest.mark.parametrize("fault", [{"fault": "lost_reply"}, {"fault": "status", "status": 502}])
async def test_a_502_posts_once_whether_or_not_it_took_effect(github, run, fault):
    item = await github.dev.open_issue()
    await github.faults(list_lag=0.5, next=[fault | {"who": "dev", "match": "POST /comments"}])
    assert (await run("park", item, "3d", "--timeout", "0")).code == 3
    await github.control("clock", advance=1)
    assert await posted(github, item) == ["/park 3d"]


async def test_running_it_again_before_the_answer_was_shown_does_not_post_again(github, run):
    item = await github.dev.open_issue()
    await github.faults(list_lag=0.5)
    for _ in range(2):
        assert (await run("park", item, "3d", "--timeout", "0")).code == 3
    await github.faults(list_lag=0)
    await github.start()
    ran = await run("park", item, "3d")
    assert (ran.code, "posted by an earlier run" in ran.out) == (0, True)
    assert await posted(github, item) == ["/park 3d"]


async def test_a_repeat_after_the_answer_was_shown_posts(world, run):
    item = await world.dev.open_issue()
    assert [(await run("park", item, "3d")).code for _ in range(2)] == [0, 0]
    assert await posted(world, item) == ["/park 3d"] * 2


async def test_an_answer_from_long_ago_does_not_stand_for_a_new_command(world, run):
    item = await world.dev.open_issue()
    await run("park", item, "3d", "--timeout", "0")
    await world.advance(hours=1)
    assert (await run("park", item, "3d")).code == 0
    assert await posted(world, item) == ["/park 3d"] * 2


async def test_an_answer_that_left_the_card_for_a_page_is_found(world, run):
    item = await world.dev.open_issue()
    await run("park", item, "3d", "--timeout", "0")
    await world.dev.comment(item, "\n".join(f"/own {n} {'x' * 1200}" for n in range(30)))
    assert await world.app_comments(item, "page")
    assert "accepted (posted by an earlier run). Parked" in (await run("park", item, "3d")).out


async def test_what_cannot_be_answered_is_not_posted(world, run):
    await world.set_policy("ignore: {labels: [chat]}")
    item = await world.dev.open_issue(labels=["chat"])
    assert "ignores" in (await run("park", item, "3d")).err
    assert "2000 characters" in (await run("own", item, "x" * 2001)).err
    assert "There is no acme/app#99" in (await run("park", "acme/app#99", "3d")).err
    assert await posted(world, item) == []


async def test_an_argument_cannot_hold_a_second_command_or_option(world, run):
    item = await world.dev.open_issue()
    assert (await run("own", item, "fix", "--session", "s1\n/close x")).code == 2
    for gap in ("\n", "\r", "\r\n\r\n", "\u2028", "\x85", "<!--\n-->"):
        await run("own", item, f"fix{gap}/close done as=lead", "--session", "s1")
    commands = [entry.event for entry in (await world.stored(item)).ledger if entry.actor]
    lines = [event.line for event in commands if event.kind == "command"]
    assert [(line.name, set(line.options)) for line in lines] == [("own", {"session"})] * 6


async def test_a_wake_of_several_words_needs_no_quotes(world, run):
    item = await world.dev.open_issue()
    await run("next", item, "qa", "check", "wake=tomorrow", "14:00")
    record = await world.record(item)
    assert (record.action, record.wake.at.hour) == ("check", 14)
