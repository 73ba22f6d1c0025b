"""Who has authority, and who an account stands for."""


async def test_an_account_without_authority_gets_silence(world):
    issue = await world.visitor.open_issue()
    async with world.counting() as requests:
        await world.visitor.comment(issue, "/close please")
    assert not [request for request in requests if request.is_write]


async def test_a_maintainer_is_authorised_however_private_their_membership(world):
    await world.control("accounts", login="keeper")
    await world.control("permission", repo="acme/app", login="keeper", permission="maintain")
    issue = await world.dev.open_issue()
    await world.person("keeper").comment(issue, "/own triage")
    assert "next:keeper" in await world.labels(issue)


async def test_a_person_named_like_a_bot_is_someone_else(team):
    await team.control("accounts", login="codex")
    issue = await team.dev.open_issue()
    await team.person("codex").comment(issue, "/own this")
    assert await team.labels(issue) == set()
    await team.codex.comment(issue, "/own this")
    assert "next:codex" in await team.labels(issue)


async def test_a_deleted_account_has_no_authority_and_cannot_own(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:2w"])
    async with world.outage():
        await world.qa.comment(issue, "/close leaving")
        await world.control("accounts/delete", login="qa")
    await world.advance(minutes=16)
    assert (await world.issue(issue))["state"] == "open"
    assert await world.labels(issue) == {"state:backlog", "next:operator", "wake:2w"}
