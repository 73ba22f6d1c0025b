"""Anyone can install a public App, and only some accounts are served."""

import pytest

from bot.config.environment import SettingsError
from bot.engine.process.accounts import Accounts
from contracts.signals.model import Batch, Incoming
from tests.bot.engine.test_installations import is_served

OWNER = {"id": 1, "login": "Acme"}
ENTERPRISE = {"id": 1, "slug": "acme", "name": "Acme"}


@pytest.mark.parametrize(
    ("owner", "account", "served"),
    [
        (OWNER, OWNER, True),
        (OWNER, {"id": 1, "login": "renamed"}, True),
        (OWNER, {"id": 9, "login": "Acme"}, False),
        (OWNER, {"id": 2, "login": "Friend"}, True),
        (OWNER, {"id": 3, "login": "stranger"}, False),
        (OWNER, ENTERPRISE, False),
        (OWNER, None, False),
        (ENTERPRISE, {"id": 3, "login": "any-of-its-organisations"}, True),
        (ENTERPRISE, ENTERPRISE, False),
    ],
)
def test_who_is_served(owner, account, served):
    assert Accounts({"owner": owner}, {"friend"}).serves({"account": account}) is served


def test_a_listed_account_keeps_its_place_when_renamed_and_its_name_does_not():
    accounts = Accounts({"owner": OWNER}, {"friend"})
    seen = [(2, "friend"), (2, "renamed"), (3, "friend")]
    served = [accounts.serves({"account": {"id": id, "login": login}}) for id, login in seen]
    assert served == [True, True, False]


async def test_a_strangers_commands_cost_nothing_and_the_log_says_why(team, caplog):
    await team.control("repos", repo="stranger/app")
    await team.settle()
    team.sandbox.requests.clear()
    for _ in range(3):
        issue = await team.dev.open_issue(repo="stranger/app")
        await team.dev.comment(issue, "/next codex")
        await team.lead.send("PATCH", "/repos/stranger/app", private=True)
        await team.settle()
    assert [it for it in team.sandbox.requests if it.by_app or it.route.startswith("/app")] == []
    team.engine.rediscover()
    assert await team.app_comments(issue, "card") == []
    [line] = [line for line in caplog.messages if "not served" in line]
    assert "`stranger`" in line
    assert "WAKELINE_ACCOUNTS" in line


async def test_no_other_way_in_serves_a_stranger(world):
    await world.control("repos", repo="stranger/app")
    issue = await world.dev.open_issue(repo="stranger/app", labels=["next:qa"])
    async with world.outage():
        assert await world.sweep_once() == []
        with pytest.raises(SettingsError, match=r"`stranger`.*WAKELINE_ACCOUNTS"):
            await world.sweep_once("stranger/app")
    signal = Incoming(repo="stranger/app", source="cron", id="1", title="Down")
    assert (await world.engine.receive_signals(Batch(signals=(signal,)))).outcome == "refused"
    assert await world.labels(issue) == {"next:qa"}
    metrics = await (await world.session.get(f"{world.app_url}/metrics")).text()
    assert "wakeline_installations 1.0" in metrics
    await world.serve_also("Stranger")
    assert await is_served(world, "stranger/app")
