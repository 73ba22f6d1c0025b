"""Pushes, pull requests, reviews, checks and merges."""

from tests.bot.sandbox.conftest import APP

PULL = f"{APP}/pulls/1"


async def report(client, sha, conclusion="success"):
    return await client.post(
        f"{APP}/check-runs", name="wakeline/verdict", head_sha=sha, conclusion=conclusion
    )


async def approved_commit(hub):
    return (await hub.qa.get(f"{PULL}/reviews"))[0]["commit_id"]


async def test_a_push_has_a_second_to_itself(hub):
    before = await hub.dev.issue()
    sha = await hub.push()
    after = await hub.dev.issue()
    (push,) = await hub.dev.get(f"{APP}/activity?ref=topic")
    assert before["created_at"] < push["timestamp"] < after["created_at"]
    assert (push["activity_type"], push["before"], push["after"]) == (
        "branch_creation",
        "0" * 40,
        sha,
    )


async def test_going_back_to_an_old_sha_needs_force(hub):
    old = (await hub.pull())["head"]["sha"]
    await hub.push(files={"more": "x"})
    back = {"repo": "acme/app", "branch": "topic", "sha": old}
    assert await hub.dev.status("POST", "/_sandbox/push", back) == 422
    await hub.control("push", **back, force=True)
    assert (await hub.dev.get(PULL))["head"]["sha"] == old
    events = [each["event"] for each in await hub.dev.get(f"{APP}/issues/1/timeline")]
    assert events == ["committed", "head_ref_force_pushed"]


async def test_an_approval_stays_through_a_push_but_follows_a_force_push(hub):
    first = (await hub.pull())["head"]["sha"]
    assert await hub.dev.status("POST", f"{PULL}/reviews", {"event": "APPROVE"}) == 422
    await hub.qa.post(f"{PULL}/reviews", event="APPROVE")
    amended = await hub.push(force=True)
    assert await approved_commit(hub) == amended != first
    await hub.push(files={"more": "x"})
    assert await approved_commit(hub) == amended


async def test_an_approval_follows_update_branch(hub):
    await hub.pull()
    await hub.qa.post(f"{PULL}/reviews", event="APPROVE")
    await hub.push("main")
    await hub.dev.ok("PUT", f"{PULL}/update-branch")
    pull = await hub.dev.get(PULL)
    assert await approved_commit(hub) == pull["head"]["sha"]
    assert (pull["commits"], pull["changed_files"]) == (2, 1)


async def test_files_show_renames_and_deletions(hub):
    await hub.push("main", {"old": "same", "gone": "x"})
    await hub.pull(files={"old": None, "new": "same", "gone": None})
    files = await hub.dev.get(f"{PULL}/files")
    assert [
        (each["filename"], each["status"], each.get("previous_filename")) for each in files
    ] == [
        ("gone", "removed", None),
        ("new", "renamed", "old"),
    ]
    assert (await hub.dev.get(f"{APP}/compare/topic...main"))["status"] == "behind"


async def test_only_the_pinned_apps_check_lets_a_writer_merge(hub):
    sha = (await hub.pull(body="Closes #2"))["head"]["sha"]
    await hub.dev.issue()
    await hub.dev.ok("PATCH", PULL, {"body": "Fixes acme/app#2"})
    await report(hub.codex, sha)
    await hub.dev.post(f"{APP}/statuses/{sha}", state="success", context="wakeline/verdict")
    assert await hub.dev.status("PUT", f"{PULL}/merge") == 405
    await report(await hub.app(), sha, "neutral")
    assert await hub.dev.status("PUT", f"{PULL}/merge", {"sha": "0" * 40}) == 409
    await hub.hooks()
    merged = await hub.dev.ok("PUT", f"{PULL}/merge")
    assert (await hub.dev.get(f"{APP}/commits/main"))["sha"] == merged["sha"]
    assert (await hub.heard())[:3] == ["pull_request.closed", "issues.closed", "push"]


async def test_an_admin_bypasses_the_ruleset_unless_it_says_otherwise(hub):
    await hub.pull()
    await hub.control("ruleset", repo="acme/app", admins_bypass=False)
    assert await hub.lead.status("PUT", f"{PULL}/merge") == 405
    await hub.control("ruleset", repo="acme/app")
    assert await hub.lead.status("PUT", f"{PULL}/merge") == 200
    await hub.control("ruleset", repo="acme/app", rules=[])
    assert await hub.dev.get(f"{APP}/rules/branches/main") == []


async def test_closing_keywords_count_only_towards_the_default_branch(hub):
    await hub.dev.issue()
    await hub.pull(body="resolves #1")
    await hub.push("release")
    links = "closedByPullRequestsReferences(first: 5) {totalCount}"
    assert (await hub.dev.item(1, f"links: {links}"))["links"]["totalCount"] == 1
    await hub.dev.ok("PATCH", f"{APP}/pulls/2", {"base": "release"})
    assert (await hub.dev.item(1, f"links: {links}"))["links"]["totalCount"] == 0


async def test_a_completed_run_cannot_reopen_and_belongs_to_its_app(hub):
    app, sha = await hub.app(), await hub.push()
    path = f"{APP}/check-runs/{(await report(app, sha))['id']}"
    assert (await app.ok("PATCH", path, {"status": "in_progress"}))["conclusion"] == "success"
    assert await hub.codex.status("PATCH", path, {"conclusion": "failure"}) == 403
    assert await hub.lead.status("POST", f"{APP}/check-runs", {"name": "x", "head_sha": sha}) == 403
    await app.post(f"{APP}/check-runs", name="wakeline/verdict", head_sha=sha, status="in_progress")
    latest = await hub.dev.get(f"{APP}/commits/{sha}/check-runs")
    assert [run["status"] for run in latest["check_runs"]] == ["in_progress"]


async def test_a_check_on_a_forks_head_lists_no_pull_requests(hub):
    await hub.control("repos", repo="visitor/app", fork_of="acme/app")
    await hub.push("fix", repo="visitor/app")
    await hub.visitor.post(f"{APP}/pulls", title="Fix", head="visitor:fix", base="main")
    sha = await hub.push("fix", {"more": "x"}, repo="visitor/app")
    assert await hub.heard() == ["pull_request.opened", "pull_request.synchronize"]
    assert (await report(await hub.app(), sha))["pull_requests"] == []
    assert [each["number"] for each in await hub.dev.get(f"{APP}/commits/{sha}/pulls")] == [1]


async def test_the_merge_queue_waits_for_the_check_on_each_group(hub):
    app, pulls = await hub.app(), [await hub.pull("one"), await hub.pull("two")]
    for pull in pulls:
        await report(app, pull["head"]["sha"])
        await hub.dev.mutate("enqueuePullRequest", pullRequestId=pull["node_id"])
    groups = [
        hook.payload["merge_group"] for hook in await hub.hooks() if "merge_group" in hook.payload
    ]
    assert groups[1]["base_sha"] == groups[0]["head_sha"]

    await report(app, groups[0]["head_sha"], "failure")
    entry = await app.item(2, "mergeQueueEntry {headCommit {oid}}", "pullRequest")
    rebuilt = entry["mergeQueueEntry"]["headCommit"]["oid"]
    assert rebuilt != groups[1]["head_sha"]
    await report(app, rebuilt)
    assert [(await app.get(pull["url"]))["merged"] for pull in pulls] == [False, True]


async def test_blobs_have_gits_own_ids_and_a_path_has_its_history(hub):
    first = await hub.push("main", {".github/policy.yml": "hello\n"})
    await hub.push("main", {"other": "x"})
    seen = await hub.dev.repo("""
        blob: object(expression: "HEAD:.github/policy.yml") {... on Blob {oid text}}
        tree: object(expression: "main:.github") {... on Tree {entries {path type}}}
        none: object(expression: "HEAD:absent") {oid}
        head: object(expression: "HEAD") {
          ... on Commit {history(first: 5, path: ".github/policy.yml") {nodes {oid}}}}""")
    assert seen == {
        "blob": {"oid": "ce013625030ba8dba906f756967f9e9ca394464a", "text": "hello\n"},
        "tree": {"entries": [{"path": ".github/policy.yml", "type": "blob"}]},
        "none": None,
        "head": {"history": {"nodes": [{"oid": first}]}},
    }
    assert (await hub.dev.get(f"{APP}/contents/.github/policy.yml"))["sha"] == seen["blob"]["oid"]
