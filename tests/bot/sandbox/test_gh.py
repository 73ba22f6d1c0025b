"""The real `gh` works against the sandbox."""

import asyncio
import subprocess

import pytest

from bot.demo.clone import Clone
from tests.bot.sandbox.conftest import APP
from tests.gh import REMOTE, Gh
from tests.processes import eventually

VERDICT = "wakeline/verdict"


@pytest.fixture
def gh(hub, tmp_path):
    for command in (["init", "-q", "-b", "topic"], ["remote", "add", "origin", REMOTE]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True)
    return Gh(hub.sandbox.url, tmp_path)


async def everything(gh, kind, number):
    """`view --json` with every field that this release of `gh` knows."""
    _, _, fields = (await gh.run(f"{kind} view {number} --json")).errors.partition("\n")
    return await gh.json(f"{kind} view {number} --json {','.join(fields.split())}")


def values(things, key):
    return [thing[key] for thing in things]


async def test_issues_are_made_read_listed_and_discussed(hub, gh):
    await hub.dev.issue("Old", labels=["bug"], body="For @qa-team")
    made = await gh.ok("issue create --title Crash --body 'On start' --label bug --assignee qa")
    assert made.strip() == f"{hub.sandbox.url}/acme/app/issues/2"
    await gh.ok("issue comment 2 --body 'Ask @qa'", by="lead")

    assert "On start" in await gh.ok("issue view 2")
    assert "Ask @qa" in await gh.ok("issue view 2 --comments")
    issue = await everything(gh, "issue", 2)
    assert (issue["title"], issue["state"], issue["author"]["login"]) == ("Crash", "OPEN", "dev")
    assert values(issue["labels"], "name") == ["bug"]
    assert values(issue["assignees"], "login") == ["qa"]
    assert values(issue["comments"], "author") == [{"login": "lead"}]

    rows = (await gh.ok("issue list")).splitlines()
    assert [row.split("\t")[2] for row in rows] == ["Crash", "Old"]
    for only in ("--assignee qa", "--mention qa", "--label bug --search crash"):
        assert await gh.json(f"issue list {only} --json number") == [{"number": 2}]


async def test_sub_issues_keep_their_order_and_are_counted(hub):
    _, *children = [await hub.dev.issue() for _ in range(3)]
    for child in reversed(children):
        await hub.dev.post(f"{APP}/issues/1/sub_issues", sub_issue_id=child["id"])
    await hub.dev.mutate("closeIssue", issueId=children[0]["node_id"])
    fields = "subIssues(first: 5) {nodes {number parent {number}}} subIssuesSummary {completed}"
    assert await hub.dev.item(1, fields) == {
        "subIssues": {"nodes": [{"number": n, "parent": {"number": 1}} for n in (3, 2)]},
        "subIssuesSummary": {"completed": 1},
    }


async def test_a_pull_request_goes_from_creation_to_its_merge(hub, gh):
    await hub.dev.issue(labels=["bug"])
    sha = await hub.push(files={"a.txt": "one\ntwo\n"})
    made = await gh.ok("pr create --head topic -t Fix -b 'Fixes #1' --reviewer qa --label bug")
    assert made.strip() == f"{hub.sandbox.url}/acme/app/pull/2"
    assert "qa (Requested)" in await gh.ok("pr view topic")
    assert (await gh.ok("pr diff 2")).endswith("+++ b/a.txt\n@@ -0,0 +1,2 @@\n+one\n+two\n")

    assert "your own pull request" in (await gh.run("pr review 2 --approve")).errors
    await gh.ok("pr review 2 --request-changes --body 'Add a test'", by="qa")
    pull = await everything(gh, "pr", 2)
    assert (pull["headRefOid"], pull["additions"]) == (sha, 2)
    assert (pull["reviewDecision"], pull["mergeStateStatus"]) == ("CHANGES_REQUESTED", "BLOCKED")
    assert values(pull["latestReviews"], "body") == ["Add a test"]
    assert values(pull["labels"], "name") == ["bug"]
    assert "policy prohibits the merge" in (await gh.run("pr merge 2 --squash")).errors

    await gh.ok("pr review 2 --approve", by="qa")
    app = await hub.app()
    await app.post(f"{APP}/check-runs", name=VERDICT, head_sha=sha, conclusion="success")
    await gh.ok(f"pr merge 2 --squash --delete-branch --match-head-commit {sha}")
    assert (await hub.dev.get(f"{APP}/pulls/2"))["merged"]
    assert (await hub.dev.get(f"{APP}/issues/1"))["state"] == "closed"
    assert await hub.dev.status("GET", f"{APP}/commits/topic") != 200


async def test_a_pull_request_is_opened_from_a_pushed_clone(hub, gh):
    clone = await Clone.of(f"{hub.sandbox.url}/acme/app.git", gh.folder / "app", "dev")
    await clone.git("switch", "--create", "fix")
    await clone.commit({"a.txt": "text"}, "Fix it\n\nBecause.")
    await clone.git("push", "--set-upstream", "origin", "fix")
    await clone.git("remote", "set-url", "origin", REMOTE)
    gh.folder = clone.path
    await gh.ok("pr create --fill")
    shown = await gh.json("pr view fix --json title,body,headRefName")
    assert (shown["title"], shown["body"].strip()) == ("Fix it", "Because.")


async def test_checks_are_listed_and_watched_until_the_last_one_ends(hub, gh):
    sha, app = (await hub.pull())["head"]["sha"], await hub.app()
    await hub.codex.post(f"{APP}/statuses/{sha}", state="success", context="tests")
    run = await app.post(f"{APP}/check-runs", name=VERDICT, head_sha=sha, status="in_progress")

    async def listed(options=""):
        rows = (await gh.run(f"pr checks 1 {options}")).text.splitlines()
        return dict(row.split("\t")[:2] for row in rows)

    assert await listed() == {"tests": "pass", VERDICT: "pending"}
    assert await listed("--required") == {VERDICT: "pending"}

    async def asked_again():
        return sum(each.operation == "PullRequestStatusChecks" for each in hub.sandbox.requests) > 1

    hub.sandbox.requests.clear()
    watch = await gh.start("pr checks 1 --watch --interval 1")
    try:
        await eventually(asked_again)
    finally:
        await app.ok("PATCH", f"{APP}/check-runs/{run['id']}", {"conclusion": "success"})
    await asyncio.wait_for(watch.communicate(), 60)
    assert watch.returncode == 0
