"""Teams over the wire: who is told, who sees the turn, and what a card gives away."""

import json
import re

import pytest

from bot.doctor.teams import check_teams
from tests.bot.github.test_turn_facts import installed
from tests.bot.notify.conftest import restart_with
from tests.scenarios.requests.steps import asked, question
from tests.scenarios.requests.test_requests import homed

TEAM = "/orgs/acme/teams/core"


async def make_team(world, level="read", members=("qa",)):
    await world.control("installations", account="acme", permissions={"members": level})
    await world.lead.send("POST", "/orgs/acme/teams", name="Core")
    await world.lead.send("DELETE", f"{TEAM}/memberships/lead")
    for login in members:
        await world.lead.send("PUT", f"{TEAM}/memberships/{login}")


@pytest.mark.parametrize(("level", "owner"), [("read", "acme/core"), (None, "lead")])
async def test_a_requested_team_has_the_turn_only_with_the_permission(world, level, owner):
    await make_team(world, level)
    await world.set_policy("review: {reviewers: [lead]}")
    pull = await world.dev.open_pull()
    await world.dev.send("POST", f"{pull.pull_path}/requested_reviewers", team_reviewers=["core"])
    assert f"next:{owner}" in await world.labels(pull)
    await world.qa.comment(pull, f"/approve {(await world.record(pull)).review.head}")
    assert "next:operator" in await world.labels(pull)


async def test_githubs_request_to_a_team_has_told_its_members(world, services):
    await make_team(world, members=("qa", "lead"))
    pull = await world.dev.open_pull()
    await world.dev.send("POST", f"{pull.pull_path}/requested_reviewers", team_reviewers=["core"])
    assert "next:acme/core" in await world.labels(pull)
    assert (await world.told(pull), services.got["lead"]) == ([], [])


@pytest.mark.parametrize(("private", "to"), [(True, "@lead,"), (False, "@acme/core,")])
async def test_members_are_told_and_a_public_item_names_none(world, services, private, to):
    await make_team(world, members=("qa", "lead"))
    await world.control("repos", repo="acme/other", private=private)
    await restart_with(world, channels=f"qa={services.hook('qa')}")
    issue = await world.dev.open_issue(repo="acme/other")
    await world.dev.comment(issue, "/next @acme/core")
    await world.let_messages_go()
    await world.restart()
    [notice], [message] = await world.told(issue), services.got["qa"]
    assert notice.startswith(to) and f"{issue} " in message
    assert private or not re.search("qa|lead", (await world.stored(issue)).model_dump_json())


async def test_an_operator_who_leaves_the_team_no_longer_opens_protected_paths(world):
    await make_team(world, members=("qa", "lead"))
    await world.set_policy("operators: [acme/core]\npaths: {memory: [memory]}")
    pull = await world.dev.open_pull(files={"memory/a.md": "A note"})
    await world.qa.comment(pull, f"/approve {(await world.record(pull)).review.head}")
    assert (await world.record(pull)).review.status == "approved"
    await world.lead.send("DELETE", f"{TEAM}/memberships/qa")
    await world.advance(seconds=301)
    await world.sweep()
    assert (await world.record(pull)).review.status == "waiting"


async def test_open_work_lists_a_teams_turn_or_says_that_it_cannot(world, tmp_path):
    await make_team(world)
    await world.control("repos", repo="acme/open", private=False)
    await world.dev.comment(await world.dev.open_issue(repo="acme/open"), "/next acme/core")
    await world.settle()
    found = {}
    for login in ("qa", "visitor"):
        args = ("--repo", "acme/open", "--json")
        ran = await world.run(*args, cwd=tmp_path, token=login, module="bot.openwork")
        listed = json.loads(ran.out)
        found[login] = len(listed["items"]), [it["source"] for it in listed["unreachable"]]
    assert found == {"qa": (1, []), "visitor": (0, ["team acme/core"])}


async def test_doctor_names_a_team_that_cannot_be_read(world):
    await make_team(world)
    await world.set_policy("operators: [acme/cor]\nreview: {reviewers: [acme/core]}")
    _, repo = await installed(world)
    assert [result.message async for result in check_teams(repo)] == [
        "The team acme/cor cannot be read, or does not exist.",
        "`operators` stands for nobody, so the admins are the operators.",
    ]


async def test_a_team_is_asked_in_a_private_home_and_a_member_answers(world):
    await make_team(world)
    await homed(world, work_is_private=True, home_is_private=True)
    line = "/ask @acme/core Ship on Friday?"
    _, request, _ = await asked(world, line, repo="acme/work", home="acme/home")
    await world.qa.comment(request, "Yes")
    assert (await question(world, request)).answer.by == "qa"


async def test_a_team_of_operators_hears_of_stalls_and_is_remembered_for_outages(world, services):
    await make_team(world)
    await restart_with(world, channels=f"qa={services.hook('qa')}")
    await world.set_policy("operators: [acme/core]")
    await world.dev.label(await world.dev.open_issue(), "next:nobody-at-all")
    await world.advance(minutes=19)
    await world.sweep()
    [message] = services.got["qa"]
    assert "Stalled" in message and "nobody-at-all" in message
    assert (await installed(world))[1].team_operators == {"qa"}
