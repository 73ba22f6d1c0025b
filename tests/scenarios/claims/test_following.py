"""A task follows what happens around it on GitHub, with no command."""

from tests.scenarios.claims.steps import HELD, READY, claimed_task, ready_task, refusal
from tests.scenarios.claims.test_handoffs import FOLLOWING, land
from tests.scenarios.requests.steps import question, requests_in
from tests.scenarios.workflow.test_wakes import block


async def test_a_rivals_close_and_labels_are_put_back_with_one_reply(team):
    task = await claimed_task(team)
    await team.droid.edit(task, state="closed")
    await team.settle()
    await team.droid.label(task, "next:droid")
    assert await team.labels(task) == HELD
    assert (await team.issue(task))["state"] == "open"
    [reply] = await team.said(task)
    assert "is undone" in reply


async def test_a_blocked_task_is_freed_when_the_original_of_its_blocker_closes(team):
    blocker, original = await team.dev.open_issue(), await team.dev.open_issue()
    task = await ready_task(team)
    await block(team, task, blocker)
    assert "blocked by `#1`" in await team.card(task)
    original_id = (await team.issue(original))["id"]
    await team.dev.edit(
        blocker, state="closed", state_reason="duplicate", duplicate_issue_id=original_id
    )
    assert "blocked by `#2`" in await refusal(team, team.codex, task, "/claim")
    await team.dev.edit(original, state="closed")
    assert (await team.labels(task), (await team.record(task)).work.blocked) == (READY, False)
    await team.codex.comment(task, "/claim")
    assert await team.labels(task) == HELD


async def test_a_public_card_does_not_name_a_private_blocker(team):
    await team.control("repos", repo="acme/secret", private=True)
    await team.control("repos", repo="acme/open", private=False)
    blocker = await team.lead.open_issue(repo="acme/secret")
    task = await ready_task(team, repo="acme/open")
    await team.lead.send(
        "POST", f"{task.path}/dependencies/blocked_by", issue_id=(await team.issue(blocker))["id"]
    )
    assert "blocked by a private item" in await team.card(task)
    assert "secret" not in (await team.stored(task)).model_dump_json()


async def test_a_task_waits_for_the_side_branch_that_its_work_went_into(team):
    task, side = await claimed_task(team), await team.dev.open_pull()
    pull = await team.codex.open_pull(base=side.branch)
    await team.codex.comment(task, f"/handoff done See {pull}")
    await land(team, pull)
    assert await team.labels(task) == FOLLOWING
    assert [ref.number for ref in (await team.record(task)).waits_on] == [side.number]
    await land(team, side)
    assert await team.labels(task) == {"state:done"}


async def test_a_merge_that_says_it_does_not_fix_the_task_is_reported(team):
    task = await ready_task(team)
    await land(team, await team.dev.open_pull(body=f"This does not fix #{task.number}."))
    assert await team.codes(task) == {"unverified-close"}


async def test_the_turn_follows_a_reassignment(team):
    issue = await team.lead.open_issue(labels=["state:in-progress", "wake:3d"], assignees=["dev"])
    assert "next:dev" in await team.labels(issue)
    await team.lead.edit(issue, assignees=["qa"])
    assert await team.labels(issue) == {"state:in-progress", "next:qa", "wake:now"}


async def test_the_closer_hears_of_a_late_answer(team):
    issue = await team.visitor.open_issue()
    await team.qa.comment(issue, "/next visitor Which version?")
    await team.qa.comment(issue, "/close no response")
    await team.settle()
    await team.visitor.comment(issue, "It is 2.1")
    assert (await team.told(issue))[-1].startswith("@qa, `visitor` has answered")
    assert (await team.issue(issue))["state"] == "closed"


async def test_a_handoff_closes_the_request_that_the_task_made(team):
    task = await claimed_task(team)
    await team.codex.comment(task, "/ask lead Drop v1?")
    [request] = await requests_in(team)
    await team.lead.comment(request, "yes")
    await team.advance(minutes=90)
    assert await team.codes(request) == set()
    await team.codex.comment(task, "/handoff done Dropped")
    assert (await question(team, request)).transport == "consumed"
    assert (await team.issue(request))["state_reason"] == "completed"
    assert await team.codes(request) == set()
