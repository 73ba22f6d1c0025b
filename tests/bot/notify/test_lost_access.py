"""A token outlives its holder's access, so the App asks GitHub before it speaks for them."""

from tests.bot.notify.conftest import post
from tests.bot.notify.test_replies import needed
from tests.scenarios.requests.steps import asked
from tests.world import AGENTS


async def test_an_approval_needs_write_access_at_that_moment(team):
    pull = await team.codex.open_pull()
    code, _ = await needed(team)
    await team.control("permission", repo="acme/app", login="lead", permission="read")
    status, body, _ = await post(team, f"{code} yes")
    assert status == 422, body
    assert await team.check(pull) == "pending"


async def test_an_answer_in_a_private_repository_needs_read_access(team):
    await team.control("repos", repo="acme/vault", private=True)
    await team.set_policy(AGENTS, "acme/vault")
    *_, code = await asked(team, "/ask qa Ship?", repo="acme/vault", home="acme/vault")
    for permission, status in [("none", 422), ("read", 200)]:
        await team.control("permission", repo="acme/vault", login="qa", permission=permission)
        assert (await post(team, f"{code} yes", "qa-secret"))[0] == status
