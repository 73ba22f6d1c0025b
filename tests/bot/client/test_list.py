"""What is on whose list."""

import json

import pytest

from bot.openwork.state import Scope
from contracts.core.base import InputError
from tests.bot.client.conftest import Desk
from tests.world import AGENTS

BRIEF = "### Goal\nGo\n### Acceptance\nGone"
SOLO = """\
operators: [dev]
actors:
  boss: {accounts: [dev], role: coordinator}
  one: {accounts: [dev], lanes: [backend]}
  two: {accounts: [dev], lanes: [backend]}
"""


async def issue(world, command=None, title="Some work", **more):
    item = await world.lead.open_issue(title, **more)
    if command:
        await world.lead.comment(item, command)
    return item


async def ready(world):
    return await issue(world, body=BRIEF, labels=["state:ready", "next:backend"])


async def test_an_agents_list_is_the_same_whoever_reads_it(team):
    due, free = await issue(team, "/next codex"), await ready(team)
    await issue(team, "/next droid")
    items = await Desk(team, "codex[bot]").items()
    assert [(name, item.status) for name, item in items.items()] == [
        (str(due), "due"),
        (str(free), "claimable"),
    ]
    assert await Desk(team, "lead", "codex").items() == items


async def test_an_operators_stalls_are_found_among_many_and_on_closed_items(team):
    briefless = await issue(team, body="Do it", labels=["state:ready", "next:backend"])
    merged = await team.dev.open_pull()
    await team.settle()
    await team.lead.merge(merged)
    await team.advance(hours=2)
    await team.control("issues", repo="acme/app", count=101)
    assert await Desk(team, "lead").statuses() == dict.fromkeys(
        [str(merged), str(briefless)], "overdue"
    )


async def test_an_admin_is_not_handed_the_issues_of_a_repository_without_the_app(github):
    await github.dev.open_issue()
    await github.control("clock", advance=2 * 86400)
    assert await Desk(github, "lead").items() == {}
    await github.set_policy(AGENTS)
    assert list((await Desk(github, "lead").statuses()).values()) == ["no-disposition"]


async def test_wakes_fire_in_the_list_while_the_app_is_down(team):
    blocker = await issue(team)
    timed = await issue(team, "/next dev 2h")
    blocked = await issue(team, f"/next dev wake=#{blocker.number}")
    async with team.outage():
        await team.advance(hours=3)
        await team.lead.edit(blocker, state="closed")
        assert await Desk(team, "dev").statuses() == {str(timed): "due", str(blocked): "due"}


async def test_a_blocker_in_an_unnamed_repository_is_followed_while_the_app_is_down(team):
    blocker = await team.lead.open_issue(repo="acme/lib")
    blocked, desk = await issue(team, f"/next dev wake={blocker}"), Desk(team, "dev")
    async with team.outage():
        assert await desk.statuses() == {str(blocked): "waiting"}
        await team.lead.edit(blocker, state="closed")
        assert await desk.statuses() == {str(blocked): "due"}


async def test_a_request_is_listed_until_it_is_resolved(team):
    task = await issue(team, "/next codex")
    await team.codex.comment(task, "/ask lead Ship it?")
    codex, lead = Desk(team, "codex[bot]"), Desk(team, "lead")
    [(name, asked)] = (await lead.items()).items()
    assert asked.command == f'wakeline answer {name} "ANSWER"'
    assert (await codex.items())[name].reasons == ("asker",)
    request = type(task)(task.repo, int(name.partition("#")[2]))
    await team.lead.comment(request, "/answer Yes")
    assert (await codex.items())[name].command == f'wakeline resolve {name} "HOW" --as codex'
    await team.codex.comment(request, "/resolve Nothing more to do")
    assert name not in await codex.items()


async def test_pull_requests_and_reviews_are_found_where_the_app_is_not(home):
    mine = await home.dev.open_pull(repo="far/away")
    theirs = await home.qa.open_pull(repo="far/away")
    await home.qa.open_pull(repo="far/away")
    await home.qa.send("POST", f"{theirs.pull_path}/requested_reviewers", reviewers=["dev"])
    bots = await home.codex.open_pull(repo="far/away")
    desk = Desk(home, "dev")
    for repos in ("acme/app", "acme/app,far/away"):
        desk.env["WAKELINE_REPOS"] = repos
        items = await desk.items()
        assert {name: (*item.reasons, item.status) for name, item in items.items()} == {
            str(mine): ("author", "no-disposition"),
            str(theirs): ("reviewer", "no-disposition"),
        }
    assert list(await Desk(home, "codex[bot]").items()) == [str(bots)]
    desk.scope = Scope(None, ("acme/app",))
    assert await desk.items() == {}


async def test_a_pull_request_leads_to_a_repository_that_nobody_named(team):
    pull = await team.dev.open_pull(repo="acme/lib")
    await team.dev.comment(pull, "/next qa 2d")
    assert await Desk(team, "dev").statuses() == {str(pull): "waiting"}


async def test_agents_on_one_persons_account_each_get_their_own_list(world):
    await world.set_policy(SOLO)
    task, pull = await ready(world), await world.dev.open_pull()
    await world.dev.comment(task, "/claim as=one")
    await world.dev.comment(task, f"/handoff done Built in #{pull.number} as=one")
    turn = await world.dev.open_issue()
    await world.dev.comment(turn, "/next two as=boss")
    lists = {name: await Desk(world, "dev", name).items() for name in ("boss", "one", "two", None)}
    assert [name for name, items in lists.items() if str(pull) in items] == ["boss", "one", None]
    assert list(lists["two"]) == [str(turn)]
    assert lists["two"][str(turn)].command.endswith("--as two")
    [result] = await Desk(world, "dev", "two").give("park", turn, "2d")
    assert result["outcome"] == "accepted"
    [result] = await Desk(world, "dev").give("park", turn, "2d")
    assert "is shared" in result["reason"]


async def test_a_misspelt_actor_is_an_error_and_not_an_empty_list(team):
    with pytest.raises(InputError, match="`codx` is no login"):
        await Desk(team, "lead", "codx").work()


async def test_a_source_that_fails_is_named_and_the_others_are_listed(team, linear):
    item = await issue(team, "/next dev")
    env = linear.env | {"LINEAR_API_KEY": "wrong-key", "WAKELINE_REPOS": "acme/app,acme/typo"}
    desk = Desk(team, "dev", **env)
    work = await desk.work()
    assert [each.item for each in work.items] == [str(item)]
    assert [each.source for each in work.unreachable] == ["Linear", "acme/typo"]
    assert "wrong-key" not in work.model_dump_json()
    await team.faults(outage=True)
    assert {"acme/app", "GitHub search"} < {each.source for each in (await desk.work()).unreachable}


async def test_a_login_in_netrc_does_not_displace_linears_key(team, linear, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login dev password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    linear.add("First")
    assert list(await Desk(team, "dev", **linear.env).items()) == ["ENG-1"]


async def test_only_merged_memory_for_this_actor_is_served(world):
    names = ("all.md", "codex.md", "droid.md", "backend/db.md", "coordinator/plan.md")
    await world.set_policy(AGENTS + "paths: {memory: [docs/memory]}\n")
    merged = type(await world.dev.open_pull(files={"docs/memory/draft.md": "No"}))(
        "acme/app", 0, "main"
    )
    await world.lead.push(merged, {f"docs/memory/{name}": "Yes" for name in names})
    memory = []
    await Desk(world, "codex[bot]").work(memory=memory)
    served = [file.name.removeprefix("acme/app:docs/memory/") for file in memory]
    assert served == ["backend/db.md", "codex.md", "all.md"]


@pytest.mark.parametrize(("repos", "operator"), [(1, "lead"), (9, "lead"), (9, "dev")])
async def test_1000_open_items_take_at_most_10_requests(github, repos, operator):
    names = ["acme/app", *(f"acme/project-{n}" for n in range(1, repos))]
    for name in names[1:]:
        await github.control("repos", repo=name)
    for name in names if operator == "dev" else names[:1]:
        await github.set_policy(f"operators: [{operator}]\nhome: acme/app\n", name)
    each = 1000 // repos
    for name in names:
        await github.control("issues", repo=name, count=each, labels=["next:dev", "wake:3d"])
        await github.control("issues", repo=name, count=1, labels=["next:qa", "wake:3d"])
    github.sandbox.requests.clear()
    assert len(await Desk(github, "dev", WAKELINE_REPOS=",".join(names)).items()) == each * repos
    assert len(github.sandbox.requests) <= 10


async def test_other_peoples_issues_are_not_even_read(github):
    await github.control("issues", repo="acme/app", count=3, labels=["Next: Dev", "wake:3d"])
    await github.control("issues", repo="acme/app", count=997)
    github.sandbox.requests.clear()
    assert len(await Desk(github, "dev").items()) == 3
    assert len(github.sandbox.requests) <= 3


@pytest.mark.parametrize("route", ["{labels: [api], next: dev}", "{next: dev}"])
async def test_among_many_issues_none_is_missed_for_want_of_a_next_label(github, route):
    await github.set_policy(f"routes: [{route}]")
    mine = [
        await github.lead.open_issue(labels=["wake:3d"], assignees=["dev"]),
        await github.lead.open_issue(labels=["api", "state:ready"]),
        await github.dev.open_issue(labels=["type:request", "next:qa"]),
    ]
    await github.control("clock", advance=60)
    await github.control("issues", repo="acme/app", count=101)
    assert set(await Desk(github, "dev").items()) == set(map(str, mine))


@pytest.mark.parametrize("reader", ["dev", "visitor"])
async def test_owners_and_blockers_cost_no_request_each(team, reader):
    await team.control("accounts", login="ann")
    for name in ("ann", "qa"):
        await issue(team, f"/next {name} wake={await team.lead.open_issue(repo='acme/lib')}")
    await team.settle()
    team.sandbox.requests.clear()
    assert await Desk(team, reader).items() == {}
    unbatched = [r for r in team.sandbox.requests if r.who == reader and r.operation != "OpenWork"]
    whose_cards, renames = unbatched  # Each is asked once for a repository.
    assert "comment_id" in whose_cards.route and renames.operation == "PolicyHistory"


async def test_a_query_that_times_out_is_sent_again_in_parts(team):
    item = await issue(team, "/next dev")
    await team.faults(next=[{"fault": "status", "status": 504, "who": "dev", "count": 2}])
    assert list(await Desk(team, "dev").items()) == [str(item)]


async def test_the_program_says_what_is_new_and_gone_and_checks(team, program, monkeypatch):
    old = await issue(team, "/next dev 2d")
    [first] = json.loads((await program("--json")).out)["items"]
    assert (first["item"], first["due"], first["new"]) == (str(old), False, False)
    assert await program("--check") == (0, "", "")
    await team.lead.edit(old, state="closed")
    new = await issue(team, "/next dev", title='\x1b[31mRed" [bold]')
    assert (await program("--check")).code == 1
    shown = (await program()).out
    assert f'DUE (new) {new} "Red\\" [bold]"' in shown
    assert f"Gone since the last session: {old}." in shown
    assert (await program("--repo", "acme/typo")).code == 3
    monkeypatch.delenv("WAKELINE_REPOS")
    assert (await program()).code == 2
