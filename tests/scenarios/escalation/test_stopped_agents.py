from tests.world import AGENTS

BRIEF = "### Goal\nA cache\n### Acceptance\nIt is used"
OPEN, SECRET = "acme/open", "acme/secret"


async def claimed(world, repo="acme/app"):
    labels = ["state:ready", "next:backend"]
    task = await world.lead.open_issue(repo=repo, body=BRIEF, labels=labels)
    await world.codex.comment(task, "/claim")
    await world.settle()
    return task


async def announcements(world, repo="acme/app"):
    found = []
    for report in await world.reports(repo, state="all"):
        found += await world.lead.get_all(f"/repos/{repo}/issues/{report['number']}/comments")
    return [comment["body"] for comment in found]


async def test_one_stall_spans_repositories_and_restarts_and_ends_when_the_agent_acts(world):
    for repo in (OPEN, SECRET):
        await world.control("repos", repo=repo, private=repo == SECRET)
        await world.set_policy(AGENTS, repo)
    await claimed(world, OPEN)
    await world.advance(minutes=10)
    await claimed(world, SECRET)
    await world.advance(hours=2, minutes=30)
    assert await world.reports(OPEN) == []

    await world.advance(minutes=19)
    await world.restart()
    await world.advance(hours=5)
    [told], [report] = await announcements(world, OPEN), await world.reports(OPEN)
    assert "@lead" in told and "`codex`" in told
    assert "Now with `backend`: `#1`. Not named here: 1 more." in report["body"]
    assert "secret" not in told + report["body"]
    assert await world.reports(SECRET, state="all") == []

    await world.codex.comment(await world.lead.open_issue(repo=SECRET), "Back again.")
    assert await world.reports(OPEN) == []
    await world.restart()
    assert await world.reports(OPEN) == []


async def test_a_restarted_agent_claims_what_it_left_with_the_operator(world):
    await world.set_policy(AGENTS.rpartition("  droid")[0])
    task = await claimed(world)
    await world.advance(hours=3)
    assert ("next:operator" in await world.labels(task), await world.told(task)) == (True, [])
    await world.codex.comment(task, "/claim")
    claim = (await world.record(task)).work.claim
    assert (claim.actor, claim.lane, await world.reports()) == ("codex", "backend", [])


async def test_an_operator_who_is_away_is_not_mentioned_unless_all_are(world):
    away = "operators: [lead, qa]\npeople:\n  qa: {away_until: 2999-01-01}\n"
    for policy, mentioned in [(away, "@lead,"), (away + "  lead: {away_until: 2999-01-01}", "@qa")]:
        await world.set_policy(policy)
        issue = await world.dev.open_issue()
        await world.dev.comment(issue, "/next operator")
        [notice] = await world.told(issue)
        assert mentioned in notice and ("@qa" in notice) == (mentioned == "@qa")
