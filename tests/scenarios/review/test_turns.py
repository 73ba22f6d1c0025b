"""The turn on a pull request passes by itself, and the report hears when it stops."""

from tests.scenarios.claims.steps import ready_task
from tests.scenarios.review.moves import (
    POLICY,
    approved_pull,
    dismiss,
    mutate_pull,
    next_owner,
    say,
)
from tests.world import AGENTS

SHARED = """\
operators: [lead]
actors:
  ada: {accounts: [lead], lanes: [backend]}
  bee: {accounts: [lead], lanes: [backend]}
review: {reviewers: [qa]}
merge: {by: [backend]}
"""


async def standing(world, pull):
    return (await world.record(pull)).review.status, await next_owner(world, pull)


async def test_the_turn_follows_the_pull_request_from_draft_to_merge(world):
    await world.set_policy("review: {reviewers: [dev, qa]}")
    pull = await world.dev.open_pull(draft=True)
    assert await standing(world, pull) == ("draft", "dev")
    assert await world.told(pull) == []
    await mutate_pull(world, world.dev, pull, "markPullRequestReadyForReview")
    assert await world.labels(pull) == {"state:in-review", "next:qa", "wake:now"}
    await world.lead.review(pull, "REQUEST_CHANGES", "Add a test.")
    assert await standing(world, pull) == ("rejected", "dev")
    sha = await world.dev.push(pull)
    assert await standing(world, pull) == ("waiting", "lead")
    await world.codex.send("POST", f"/repos/acme/app/statuses/{sha}", state="failure")
    assert await standing(world, pull) == ("waiting", "dev")
    await world.dev.push(pull)
    await world.lead.review(pull)
    assert await standing(world, pull) == ("approved", "operator")


async def report(world, sha, state):
    await world.codex.send("POST", f"/repos/acme/app/statuses/{sha}", state=state, context="build")


async def test_an_agent_on_a_shared_account_sees_its_pull_request_through(world):
    await world.set_policy(SHARED)
    task = await ready_task(world)
    async with world.outage():  # So that the pull request may be read before the claim.
        await world.lead.comment(task, "/claim as=ada")
        pull = await world.lead.open_pull(body=f"Fixes #{task.number}")
        await report(world, await world.head(pull), "failure")
    assert await world.labels(pull) == {"state:in-progress", "next:ada", "wake:now"}
    await report(world, sha := await world.lead.push(pull), "pending")
    assert await world.labels(pull) == {"state:in-review", "next:ada", "wake:ci"}
    await report(world, sha, "success")
    assert await next_owner(world, pull) == "qa"
    await world.let_messages_go()
    lines = [{"path": f"{pull.branch}.txt", "line": 1, "body": "Why?"}]
    await world.qa.send("POST", f"{pull.pull_path}/reviews", event="COMMENT", comments=lines)
    assert await next_owner(world, pull) == "ada"
    await world.lead.comment(pull, "It is faster.")
    assert await next_owner(world, pull) == "qa"
    await world.qa.review(pull)
    assert await standing(world, pull) == ("approved", "ada")
    assert [notice.split()[0].rstrip(",") for notice in await world.told(pull)] == ["@qa"]


async def test_a_handoff_tells_the_pull_request_whose_it_is(world):
    await world.set_policy(SHARED)
    task = await ready_task(world)
    await world.lead.comment(task, "/claim as=ada")
    pull = await world.lead.open_pull(draft=True)
    assert await next_owner(world, pull) == "lead"
    await world.lead.comment(task, f"/handoff done as=ada See #{pull.number}")
    assert await next_owner(world, pull) == "ada"


async def test_a_requested_reviewer_has_the_turn_again_once_answered(world):
    pull = await world.dev.open_pull()
    assert await next_owner(world, pull) == "operator"
    await world.dev.send("POST", f"{pull.pull_path}/requested_reviewers", reviewers=["qa"])
    assert await next_owner(world, pull) == "qa"
    await world.qa.review(pull, "COMMENT", "Why?")
    assert await next_owner(world, pull) == "dev"
    await world.dev.push(pull)
    assert await next_owner(world, pull) == "qa"
    assert await world.told(pull) == []  # GitHub told of the request, and of the answer.


async def test_a_merge_past_the_gate_is_reported_for_three_days(world):
    await world.control("ruleset", repo="acme/app", rules=[])
    await world.set_policy("gate: advisory")
    pull = await world.dev.open_pull()
    async with world.outage():
        await world.qa.review(pull)
        await world.dev.merge(pull)
    assert await world.codes(pull) == {"gate-bypassed"}
    await world.advance(days=3, minutes=1)
    assert await world.reports() == []


async def test_a_merge_that_tightens_the_policy_did_not_bypass_it(world):
    pull = await world.dev.open_pull(files={POLICY: "review: {approvals: 2}"})
    await world.lead.review(pull)
    async with world.outage():
        await world.dev.merge(pull)
    assert await world.codes(pull) == set()


async def test_a_merge_on_a_check_that_an_outage_left_passing_is_reported(world):
    pull = await world.dev.open_pull()
    review = await world.qa.review(pull)
    async with world.outage():
        await dismiss(world.dev, pull, review)
        await world.dev.merge(pull)
    assert await world.codes(pull) == {"gate-bypassed"}


async def test_a_named_agents_merge_is_known_for_its_own(world):
    await world.set_policy(f"{AGENTS}merge: {{by: [codex]}}")
    pull = await approved_pull(world)
    await world.codex.merge(pull)
    assert await world.codes(pull) == set()


async def test_a_branch_that_lets_anyone_pass_the_check_is_reported(world):
    await world.advance(days=1, minutes=20)
    assert await world.reports() == []
    unpinned = {"required_status_checks": [{"context": "wakeline/verdict"}]}
    for rules, words in (
        ([], "do not require `wakeline/verdict`."),
        ([{"type": "required_status_checks", "parameters": unpinned}], "from this App"),
    ):
        await world.control("ruleset", repo="acme/app", rules=rules)
        await world.advance(minutes=5)
        [report] = await world.reports()
        assert words in report["body"]
    await world.set_policy("gate: advisory")
    assert await world.reports() == []


async def test_a_locked_pull_request_is_reported_and_its_check_still_follows(world):
    pull = await approved_pull(world)
    await world.lead.send("PUT", f"{pull.path}/lock")
    await say(world, world.lead, pull, "/reject", "Not like this.")
    assert await world.check(pull) == "failure"
    await world.advance(minutes=20)
    assert await world.codes(pull) == {"unwritable"}
