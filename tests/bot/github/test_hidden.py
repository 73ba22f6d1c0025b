"""An object that a token may not see costs no page, and is not taken for absent."""

import json

import pytest

from bot.github import Forbidden, QueryProblem
from bot.github.http.hidden import hidden_in, mark_hidden
from bot.github.nodes import nodes
from tests.bot.cli.test_claim import NEXT, task
from tests.scenarios.workflow.test_wakes import block, other_check

CHECK_RUNS = "/repos/acme/app/check-runs"


@pytest.mark.parametrize(
    ("data", "path", "read_on"),
    [
        ({"repo": {"item": {"closer": None}}}, ("repo", "item", "closer"), True),
        ({"repo": {"item": {"rollup": None}}}, ("repo", "item", "rollup", "contexts"), True),
        ({"cards": [{}, None]}, ("cards", 1), True),
        ({"repo": {"list": {"nodes": [None]}}}, ("repo", "list", "nodes", 0, "commits"), True),
        ({"repo": {"policy": None}}, ("repo", "policy"), False),
        ({"repo": {"item": None}}, ("repo", "item", "commits"), False),
        ({"repo": None}, ("repo", "issues", "nodes"), False),
        ({"repo": {}}, (), False),
        (None, ("repo",), False),
    ],
)
def test_a_part_may_be_hidden_but_not_what_the_query_is_about(data, path, read_on):
    problem = QueryProblem("FORBIDDEN", path, "Resource not accessible")
    assert [mark_hidden(data, problem) for _ in range(2)] == [read_on] * 2
    assert len(hidden_in(data)) == read_on


def test_a_hidden_list_is_not_an_empty_one():
    data = {"repo": {"item": {"labels": None}}}
    mark_hidden(data, QueryProblem("FORBIDDEN", ("repo", "item", "labels"), "No access"))
    with pytest.raises(Forbidden, match=r"No access \(repo.item.labels\)"):
        nodes(data["repo"]["item"]["labels"])


async def request_team(world, pull):
    path = f"{pull.pull_path}/requested_reviewers"
    await world.dev.send("POST", path, reviewers=["qa"], team_reviewers=["core"])


@pytest.mark.parametrize(
    "hidden",
    [
        "Team",
        "CheckSuite.app",
        "CheckSuite.workflowRun",
        "PullRequest.headRepository",
        "PullRequest.reviewRequests",
        "Issue.closedByPullRequestsReferences",
        "Ref.rules",
    ],
)
async def test_a_sweep_keeps_every_card_and_check_and_then_writes_nothing(world, hidden):
    async with world.outage():
        await world.control("faults", hidden=[hidden])
        issue = await world.dev.open_issue(labels=["next:qa", "wake:now"])
        pull = await world.dev.open_pull()
        await request_team(world, pull)
        await world.control("workflow-run", repo=pull.repo, branch=pull.branch, jobs={"a": None})
    await world.advance(seconds=2)  # With the fork hidden, only the check dates the head.
    await world.qa.review(pull)
    assert "`qa` must act" in await world.card(issue)
    assert await world.check(pull) == "success"
    async with world.counting() as requests:
        await world.restart()
    assert [each for each in requests if each.is_write] == []


async def test_an_issue_is_closed_though_what_closed_it_is_hidden(world):
    issue = await world.dev.open_issue(labels=["next:qa", "wake:now"])
    await world.faults(hidden=["ClosedEvent.closer"])
    await world.lead.merge(await world.dev.open_pull(body=f"Closes #{issue.number}"))
    assert (await world.card(issue)).startswith("**Closed as done.**")


async def test_an_item_that_is_hidden_whole_costs_only_itself(world, caplog):
    async with world.outage():
        await world.control("faults", hidden=["PullRequest.commits"])
        await world.dev.open_pull()
        issue = await world.dev.open_issue(labels=["next:qa", "wake:now"])
    assert "`qa` must act" in await world.card(issue)
    assert "an item is hidden" in caplog.text


async def test_the_card_says_that_a_team_is_hidden_and_the_person_still_reviews(world):
    await world.faults(hidden=["Team"])
    async with world.outage():
        pull = await world.dev.open_pull()
        await request_team(world, pull)
    assert "next:qa" in await world.labels(pull)
    assert "`members: read` would show it" in await world.card(pull)


async def test_among_private_apps_it_knows_its_own_check_and_asks_once(world):
    await world.faults(hidden=["CheckSuite.app"])
    pull = await world.dev.open_pull()
    own = await world.check_run(pull)
    forged = {"name": own["name"], "external_id": own["external_id"], "conclusion": "success"}
    await world.droid.send("POST", CHECK_RUNS, head_sha=own["head_sha"], **forged)
    await world.dev.comment(pull, "Ready")
    await world.settle()
    async with world.counting() as requests:
        await world.dev.comment(pull, "Still ready")
    assert [each.route for each in requests if "check-runs" in each.route] == []
    await world.lead.merge(pull)
    await world.settle()
    assert (await world.record(pull)).review.bypass.how == "unchecked"


async def test_a_failure_of_its_own_private_check_is_no_failure_of_ci(world):
    await world.faults(hidden=["CheckSuite.app"])
    pull = await world.dev.open_pull()
    await world.qa.review(pull, "REQUEST_CHANGES", "No")
    assert await world.check(pull) == "failure"
    await world.qa.review(pull)
    assert await world.check(pull) == "success"
    assert "next:operator" in await world.labels(pull)


async def test_hidden_checks_are_not_green(world):
    pull = await world.dev.open_pull()
    status = f"/repos/acme/app/statuses/{await world.head(pull)}"
    await world.faults(hidden=["StatusContext"])
    await world.dev.send("POST", status, state="failure")
    await world.dev.comment(pull, "/park ci")
    await other_check(world, pull, conclusion="success")
    assert "wake:ci" in await world.labels(pull)
    assert "Checks are hidden" in await world.card(pull)


@pytest.fixture
async def secret(world):
    """An issue in a private repository on which the App is not installed."""
    await world.control("repos", repo="acme/vault", private=True, installed=False)
    await world.faults(hidden=["unseen"])
    return await world.dev.open_issue(repo="acme/vault")


async def test_a_hidden_blocker_still_blocks_until_patience_ends(world, secret):
    issue, visible = await world.dev.open_issue(), await world.dev.open_issue()
    await block(world, issue, secret)
    await block(world, issue, visible)
    await world.dev.comment(issue, "/next qa wake=blockers")
    await world.settle()
    await world.dev.edit(visible, state="closed")
    await world.advance(hours=2)
    assert "wake:blockers" in await world.labels(issue)
    assert "A blocker is hidden" in await world.card(issue)
    assert "vault" not in (await world.app_comments(issue, "card"))[0]["body"]
    await world.advance(days=8)
    assert "wake:now" in await world.labels(issue)


async def test_a_wait_for_a_hidden_blocker_alone_is_alive_and_ends_when_it_shows(world, secret):
    issue = await world.dev.open_issue()
    await block(world, issue, secret)
    await world.dev.label(issue, "next:qa", "wake:blockers")
    await world.advance(hours=2)
    assert "when a hidden item closes" in await world.card(issue)
    assert await world.codes(issue) == set()
    await world.dev.edit(secret, state="closed")
    await world.control("installations", account="acme", add=["acme/vault"])
    await world.restart()
    assert "wake:now" in await world.labels(issue)


async def test_a_hidden_blocker_stops_a_claim(team, secret, run):
    ready = await task(team)
    await block(team, ready, secret)
    await team.settle()
    assert "No task is free" in (await run(*NEXT, token="codex[bot]")).out
    await team.codex.comment(ready, "/claim")
    assert "blocked by a private item" in (await team.said(ready))[0]


async def test_a_hidden_linked_pull_request_is_waited_for(world, secret):
    issue = await world.dev.open_issue()
    await world.dev.open_pull(repo=secret.repo, body=f"Closes {issue}")
    await world.dev.comment(issue, "/next qa wake=pr")
    await world.advance(hours=2)
    assert "wake:pr" in await world.labels(issue)
    assert "A linked pull request is hidden" in await world.card(issue)


async def test_a_named_blocker_that_goes_out_of_sight_still_blocks(world):
    await world.control("repos", repo="acme/vault", private=True)
    blocker, issue = await world.dev.open_issue(repo="acme/vault"), await world.dev.open_issue()
    await world.dev.comment(issue, f"/next qa wake={blocker}")
    assert "wake:blockers" in await world.labels(issue)
    await world.control("installations", account="acme", remove=["acme/vault"])
    await world.restart()
    assert "wake:blockers" in await world.labels(issue)


@pytest.mark.parametrize("hidden", ["CheckRun", "Commit.statusCheckRollup", "CheckSuite.app"])
async def test_personal_commands_work_where_checks_are_hidden(team, run, tmp_path, hidden):
    ready, pull = await task(team), await team.codex.open_pull()
    await other_check(team, pull, conclusion="failure")
    await team.faults(hidden=[hidden], hidden_from="codex[bot]")
    why = await run("why", str(pull), token="codex[bot]")
    seen = (
        "pending, other checks failed"
        if hidden == "CheckSuite.app"
        else "hidden, other checks unknown"
    )
    assert (why.code, why.err) == (0, "")
    assert f"verdict check {seen}" in " ".join(why.out.split())
    assert (await run(*NEXT, token="codex[bot]")).out.startswith(f"{ready}: accepted")
    work = await team.run(
        "--repo", pull.repo, cwd=tmp_path, token="codex[bot]", module="bot.openwork"
    )
    assert work.err == ""
    assert f"fix {(await team.head(pull))[:7]}" in work.out


@pytest.mark.parametrize(("approved", "bypass"), [(True, None), (False, "unchecked")])
async def test_a_merge_whose_check_is_hidden_is_judged_by_its_verdicts(world, approved, bypass):
    pull = await world.dev.open_pull()
    if approved:
        await world.qa.review(pull)
    async with world.outage():
        await world.lead.merge(pull)
        await world.control("faults", hidden=["CheckRun"])
    await world.settle()
    record = await world.record(pull)
    assert record.terminal
    assert (record.review.bypass and record.review.bypass.how) == bypass


async def test_why_names_the_part_that_it_was_refused(world, run):
    issue = await world.dev.open_issue()
    await world.faults(hidden=["Issue.userContentEdits"], hidden_from="dev")
    why = await run("why", str(issue), token="dev")
    assert why.code != 0
    assert "userContentEdits" in why.err


async def test_doctor_says_what_is_hidden_and_finds_no_fault_in_the_queries(github, patient):
    await request_team(github, await github.dev.open_pull())
    await github.control("faults", hidden=["Team", "Ref.rules"])
    checks = json.loads((await patient.run("acme/app", "--json")).out)["checks"]
    queries = [each for each in checks if each["check"] == "queries"]
    assert "problem" not in {each["status"] for each in checks}
    assert "`members: read`" in str(queries)
    assert "rules are hidden" in str(queries)
