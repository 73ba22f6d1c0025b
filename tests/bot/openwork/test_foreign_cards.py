"""Cards that are another App's, and cards that this release cannot read."""

import asyncio
import json
import re

import pytest

from bot.cli.main import main
from bot.client.connection import run_as_person
from bot.config.env_files import load_settings
from bot.openwork.session import briefing
from bot.openwork.state import Scope
from bot.sandbox.model import IssueComment
from contracts.core.markers import Relay, marked
from tests.world import AGENTS, Ran

BRIEF = "### Goal\nShip it\n### Acceptance\n- it runs"
PLAIN = "operators: [lead]\nactors:\n  worker: {accounts: [dev], lanes: [backend]}\n"


@pytest.fixture
def wakeline(world, as_dev, capsys):
    def exit_code(args):
        with pytest.raises(SystemExit) as exit:
            main(args)
        return exit.value.code

    async def run(*args):
        await world.settle()
        capsys.readouterr()
        return Ran(await asyncio.to_thread(exit_code, list(map(str, args))), *capsys.readouterr())

    return run


async def quoted(world):
    """`dev`'s item, and one with no card on which another App quotes the first one's."""
    own = await world.lead.open_issue(labels=["next:dev", "wake:3d"])
    [card] = await world.app_comments(own, "card")
    other = await world.lead.open_issue()
    await world.person("codex[bot]").comment(other, card["body"])
    return own, other


def names(ran):
    return [item["item"] for item in json.loads(ran.out)["items"]]


@pytest.mark.parametrize("told_by", ["rule", "policy", "slug"])
async def test_another_app_s_quote_is_no_card(world, program, wakeline, monkeypatch, told_by):
    app = world.sandbox.world.app
    if told_by != "rule":
        await world.control("ruleset", repo="acme/app", rules=[])
    if told_by == "policy":
        await world.set_policy(f"app_id: {app.id}")
    if told_by == "slug":
        monkeypatch.setenv("WAKELINE_APP_SLUG", app.slug)
    own, other = await quoted(world)
    await world.advance(days=2)
    assert names(await program("--json")) == [str(own)]
    findings = json.loads((await wakeline("audit", "acme/app", "--json")).out)["findings"]
    assert (str(other), "no-owner") in [(each["item"], each["code"]) for each in findings]
    assert json.loads((await wakeline("why", other, "--json")).out)["ledger"] == []


async def test_telling_apps_apart_costs_a_request_for_each_at_most(world, program):
    for _ in range(3):
        await quoted(world)
    world.sandbox.requests.clear()
    assert len(names(await program("--json"))) == 3
    assert 1 <= sum("comment_id" in request.route for request in world.sandbox.requests) <= 2


async def test_with_cards_from_two_apps_and_no_id_every_command_refuses(world, program, wakeline):
    await world.control("ruleset", repo="acme/app", rules=[])
    own, _ = await quoted(world)
    [card] = await world.app_comments(own, "card")
    await world.person("codex[bot]").comment(own, card["body"])
    listed = await program("--json")
    assert (listed.code, names(listed), "`app_id`" in listed.out) == (3, [], True)
    refused = await program("park", str(own), "2d")
    assert (refused.code, "`app_id`" in refused.out) == (1, True)
    whole = [(name, "acme/app") for name in ("audit", "export", "stats")]
    for args in [*whole, ("why", own), ("claim", own), ("claim", "--next"), ("park", own, "2d")]:
        ran = await wakeline(*args)
        assert (ran.code, "codex[bot]" in ran.err, "`app_id`" in ran.err) == (2, True, True), args


@pytest.mark.parametrize("rules", [None, []], ids=["named", "unnamed"])
async def test_another_app_s_report_hides_no_item(world, wakeline, rules):
    await world.control("ruleset", repo="acme/app", rules=rules)
    await world.lead.open_issue(labels=["next:dev", "wake:3d"])
    body = marked("Look away", "report", Relay(topic="none"))
    forged = await world.person("codex[bot]").open_issue(body=body)
    await world.advance(days=2)
    findings = json.loads((await wakeline("audit", "acme/app", "--json")).out)["findings"]
    assert str(forged) in [each["item"] for each in findings]


@pytest.mark.parametrize("rules", [None, []], ids=["named", "unnamed"])
async def test_another_app_s_relay_is_no_event(world, as_dev, rules):
    await world.control("ruleset", repo="acme/app", rules=rules)
    item = await world.lead.open_issue(labels=["next:dev", "wake:3d"])
    await world.settle()
    await world.stop()
    forged = Relay(topic="approval", data={"account": "qa", "sha": "0" * 40})
    await world.person("codex[bot]").comment(item, marked("Approved", "relay", forged))

    async def read(cache):
        return await cache.read(await cache.add_repo("acme/app"), item.number)

    snapshot = await asyncio.to_thread(run_as_person, load_settings(), read)
    assert snapshot.stored.card
    assert "relay" not in [event.kind for event in snapshot.timeline.events]


async def claimed(world):
    await world.set_policy(PLAIN)
    task = await world.lead.open_issue(body=BRIEF, labels=["state:ready", "next:backend"])
    await world.settle()
    await world.dev.comment(task, "/claim")
    return task


async def rewrite_card(world, item, pattern, replacement):
    """As the App of another release would, so no edit shows. Returns a way to undo it."""
    [card] = await world.app_comments(item, "card")
    comment = world.sandbox.world.by_id(IssueComment, card["id"])
    comment.body, count = re.subn(pattern, replacement, card["body"], count=1)
    assert count
    return lambda: setattr(comment, "body", card["body"])


@pytest.mark.parametrize("damage", ['"version":99', '"version":'])
async def test_a_card_that_cannot_be_read_is_said_aloud(world, program, wakeline, damage):
    task = await claimed(world)
    restore = await rewrite_card(world, task, r'"version":\d+', damage)
    await world.stop()
    for args in [(), ("--check",), ("--json",)]:
        ran = await program(*args)
        assert (ran.code, str(task) in ran.out, "cannot be read" in ran.out) == (3, True, True)
    assert f"INCOMPLETE. Could not read {task}." in await asyncio.to_thread(briefing, Scope(), None)
    ran = await program("park", str(task), "2d")
    assert (ran.code, "cannot be read" in ran.out) == (1, True)
    for args in [("claim", task), ("claim", "--next"), ("renew", task)]:
        ran = await wakeline(*args)
        assert (ran.code, str(task) in ran.err) == (2, True), args
    ran = await wakeline("audit", "acme/app", "--json")
    assert (ran.code, json.loads(ran.out)["unread"]) == (1, [str(task)])
    assert len(await world.lead.get_all(f"{task.path}/comments")) == 2
    restore()


async def test_a_card_with_an_unknown_field_is_read(world, program, wakeline):
    task = await claimed(world)
    await rewrite_card(world, task, '"record":{', '"later":1,"record":{"later":[2],')
    listed = await program("--json")
    assert (listed.code, names(listed)) == (0, [str(task)])
    assert (await wakeline("claim", task)).code == 0


async def test_a_label_past_the_first_hundred_still_finds_its_item(team, program):
    await team.set_policy(AGENTS + "routes: [{next: dev, wake: 3d}]\n")
    await team.stop()
    for number in range(100):
        await team.lead.send("POST", "/repos/acme/app/labels", name=f"area-{number}")
    mine = await team.lead.open_issue(labels=["wake:11d"])
    await team.advance(minutes=1)
    for _ in range(101):
        await team.lead.open_issue()
    assert str(mine) in names(await program("--json"))
