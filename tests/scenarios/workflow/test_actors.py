"""Who has authority, and who an account stands for."""

SHARED = """\
operators: [lead]
actors:
  hermes: {accounts: [lead]}
  codex: {accounts: ["codex[bot]"]}
"""


async def test_an_account_without_authority_gets_silence(world):
    issue = await world.visitor.open_issue()
    async with world.counting() as requests:
        await world.visitor.comment(issue, "/close please")
    assert not [request for request in requests if request.is_write]


async def test_an_outsider_whose_turn_it_is_can_answer_but_not_close(world):
    issue = await world.dev.open_issue(labels=["next:visitor", "wake:now"])
    await world.visitor.comment(issue, "/close done\n/park 3d")
    assert await world.labels(issue) == {"state:backlog", "next:visitor", "wake:time"}


async def test_a_maintainer_is_authorised_however_private_their_membership(world):
    await world.control("accounts", login="keeper")
    await world.control("permission", repo="acme/app", login="keeper", permission="maintain")
    issue = await world.dev.open_issue()
    await world.person("keeper").comment(issue, "/own triage")
    assert "next:keeper" in await world.labels(issue)


async def test_an_unlisted_bot_is_told_once_what_to_add(world):
    issue = await world.dev.open_issue()
    await world.codex.comment(issue, "/own this")
    await world.codex.comment(issue, "/own this")
    [reply] = await world.said(issue)
    assert 'codex: {accounts: ["codex[bot]"]}' in reply
    assert await world.labels(issue) == {"state:backlog"}


async def test_a_person_named_like_a_bot_is_someone_else(team):
    await team.control("accounts", login="codex")
    issue = await team.dev.open_issue()
    await team.person("codex").comment(issue, "/own this")
    assert await team.labels(issue) == set()
    await team.codex.comment(issue, "/own this")
    assert "next:codex" in await team.labels(issue)


async def test_a_shared_account_must_say_who_speaks(world):
    await world.set_policy(SHARED)
    issue = await world.dev.open_issue()
    await world.lead.comment(issue, "/own plan it")
    assert "`as=hermes` or `as=lead`" in (await world.said(issue))[0]
    await world.lead.comment(issue, "/own plan it as=Hermes")
    assert "next:hermes" in await world.labels(issue)
    await world.lead.comment(issue, "/own plan it as=lead")
    assert "next:lead" in await world.labels(issue)


async def test_unstamped_talk_from_a_shared_account_answers_nothing(world):
    await world.set_policy(SHARED)
    issue = await world.dev.open_issue(labels=["next:dev", "wake:reply"])
    await world.lead.comment(issue, "Yes, go on.")
    assert "wake:reply" in await world.labels(issue)


async def test_a_deleted_account_has_no_authority_and_cannot_own(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:2w"])
    async with world.outage():
        await world.qa.comment(issue, "/close leaving")
        await world.control("accounts/delete", login="qa")
    await world.advance(minutes=16)
    assert (await world.issue(issue))["state"] == "open"
    assert await world.codes(issue) == {"unknown-owner"}


async def test_an_agents_close_with_no_evidence_is_listed_for_three_days(team):
    bare, backed = await team.dev.open_issue(), await team.dev.open_issue()
    await team.codex.comment(bare, "/close done all good")
    await team.codex.comment(backed, "/close cancelled a duplicate of #1")
    assert (await team.codes(bare), await team.codes(backed)) == ({"unverified-close"}, set())
    await team.advance(days=3, minutes=1)
    assert await team.codes(bare) == set()


async def test_a_close_is_not_listed_if_the_policy_gives_that_no_time(team):
    await team.set_policy(
        'actors: {codex: {accounts: ["codex[bot]"]}}\ndurations: {unverified_close: 0m}'
    )
    issue = await team.dev.open_issue()
    await team.codex.comment(issue, "/close done all good")
    assert (await team.record(issue)).ending.unverified
    assert await team.codes(issue) == set()


async def test_a_full_stop_after_done_does_not_cancel_the_item(world):
    issue = await world.dev.open_issue()
    await world.dev.comment(issue, "/close Done. It shipped on Friday.")
    assert await world.labels(issue) == {"state:done"}
