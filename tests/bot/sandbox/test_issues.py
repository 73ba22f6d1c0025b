"""Issues, comments and labels."""

import pytest

from tests.bot.sandbox.conftest import APP


def names(labels):
    return [label["name"] for label in labels]


def numbers(items):
    return [item["number"] for item in items]


async def test_labels_ignore_case_and_keep_their_id_through_a_rename(hub):
    label = await hub.dev.post(f"{APP}/labels", name="State: Ready/🚀")
    assert await hub.dev.status("POST", f"{APP}/labels", {"name": "state: ready/🚀"}) == 422
    issue = await hub.dev.issue(labels=["STATE: READY/🚀", "new"])
    assert names(issue["labels"]) == ["State: Ready/🚀", "new"]
    await hub.dev.ok("PATCH", f"{APP}/labels/state:%20ready%2F🚀", {"new_name": "ready"})
    left = await hub.dev.ok("DELETE", f"{APP}/issues/1/labels/NEW")
    assert [(each["id"], each["name"]) for each in left] == [(label["id"], "ready")]
    assert await hub.dev.status("DELETE", f"{APP}/issues/1/labels/new") == 404


async def test_a_reader_may_open_and_close_their_own_issue_but_not_label_it(hub):
    assert (await hub.visitor.issue(labels=["bug"]))["labels"] == []
    assert await hub.visitor.status("POST", f"{APP}/issues/1/labels", ["bug"]) == 403
    assert await hub.visitor.status("PATCH", f"{APP}/issues/1", {"state": "closed"}) == 200
    await hub.dev.issue()
    assert await hub.visitor.status("PATCH", f"{APP}/issues/2", {"state": "closed"}) == 403


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("issues", {}),
        ("issues", {"title": "x" * 257}),
        ("issues", {"title": "x", "type": "Saga"}),
        ("issues/1/comments", {"body": " "}),
        ("issues/1/comments", {"body": ["x"]}),
        ("issues/1/comments", {"body": "x" * 65_537}),
        ("issues/1/labels", {"labels": [str(n) for n in range(101)]}),
        ("labels", {"name": "x" * 51}),
        ("labels", {"name": "x", "color": "#ffffff"}),
        ("labels", {"name": "x", "description": "x" * 101}),
    ],
)
async def test_input_past_githubs_limits_is_refused(hub, path, body):
    await hub.dev.issue()
    assert await hub.dev.status("POST", f"{APP}/{path}", body) == 422


async def test_an_oversized_body_edit_succeeds_and_stores_nothing(hub):
    await hub.dev.issue(body="short")
    edited = await hub.dev.ok("PATCH", f"{APP}/issues/1", {"body": "x" * 300_000})
    assert edited["body"] == "short"


async def test_comments_stop_at_the_limit(hub, monkeypatch):
    monkeypatch.setattr("bot.sandbox.actions.comments.MOST_PER_ITEM", 1)
    await hub.dev.issue()
    path, body = f"{APP}/issues/1/comments", {"body": "x"}
    assert [await hub.dev.status("POST", path, body) for _ in range(2)] == [201, 403]


async def test_a_writer_can_edit_and_delete_the_apps_comment_and_graphql_shows_it(hub):
    app, _ = await hub.app(), await hub.dev.issue()
    comment = await app.post(f"{APP}/issues/1/comments", body="Card")
    assert await hub.visitor.status("PATCH", comment["url"], {"body": "Forged"}) == 403
    assert (await hub.dev.ok("PATCH", comment["url"], {"body": "Forged"}))["user"][
        "login"
    ] == "wakeline[bot]"
    fields = "comments(first: 5) {nodes {author {__typename login} editor {login} viewerDidAuthor}}"
    assert (await app.item(1, fields))["comments"]["nodes"] == [
        {
            "author": {"__typename": "Bot", "login": "wakeline"},
            "editor": {"login": "dev"},
            "viewerDidAuthor": True,
        }
    ]
    await hub.dev.ok("DELETE", comment["url"])
    assert [each["event"] for each in await app.get(f"{APP}/issues/1/timeline")] == [
        "comment_deleted"
    ]


async def test_a_deleted_account_is_a_ghost_in_rest_and_null_in_graphql(hub):
    await hub.qa.issue(assignees=["qa", "codex[bot]", "nobody"])
    await hub.control("accounts/delete", login="qa")
    issue = await hub.dev.get(f"{APP}/issues/1")
    assert (issue["user"]["login"], issue["assignees"]) == ("ghost", [])
    assert await hub.dev.item(1, "author {login}") == {"author": None}


async def test_locks_stop_apps_and_archives_stop_everyone(hub):
    app, _ = await hub.app(), await hub.dev.issue()
    path, body = f"{APP}/issues/1/comments", {"body": "x"}
    await hub.lead.ok("PUT", f"{APP}/issues/1/lock")
    assert [await each.status("POST", path, body) for each in (app, hub.dev)] == [403, 201]
    await hub.lead.ok("PATCH", APP, {"archived": True})
    assert await hub.lead.status("POST", path, body) == 403
    await hub.lead.ok("PATCH", APP, {"archived": False})
    assert await hub.lead.status("POST", path, body) == 201


async def test_lists_filter_and_sort(hub):
    await hub.dev.issue(labels=["a", "b"])
    await hub.qa.issue(labels=["a"])
    await hub.pull()
    since = (await hub.control("clock", advance=60))["now"]
    await hub.dev.ok("PATCH", f"{APP}/issues/1", {"state": "closed", "state_reason": "not_planned"})
    expected = {
        "": [3, 2],
        "state=all&labels=A,b": [1],
        "creator=qa": [2],
        f"state=all&since={since}": [1],
        "state=all&sort=updated": [1, 3, 2],
    }
    assert {
        query: numbers(await hub.dev.get(f"{APP}/issues?{query}")) for query in expected
    } == expected
    either = await hub.dev.repo('issues(first: 5, labels: ["a", "b"]) {nodes {stateReason}}')
    assert either["issues"]["nodes"] == [{"stateReason": "NOT_PLANNED"}, {"stateReason": None}]


async def test_a_renamed_repository_redirects(hub):
    await hub.dev.issue()
    await hub.lead.ok("PATCH", APP, {"name": "core"})
    read = await hub.dev.send("GET", f"{APP}/issues?state=all")
    write = await hub.dev.send("POST", f"{APP}/issues/1/comments", {"body": "x"})
    assert (read.status, write.status) == (301, 307)
    assert numbers(await hub.dev.get(read.headers["Location"])) == [1]
    assert await hub.dev.status("POST", write.headers["Location"], {"body": "x"}) == 201
    assert await hub.dev.repo("nameWithOwner") == {"nameWithOwner": "acme/core"}


async def test_a_transferred_issue_redirects_and_a_deleted_one_is_gone(hub):
    lib = await hub.dev.get("/repos/acme/lib")
    await hub.dev.post("/repos/acme/lib/labels", name="shared")
    moved, doomed = await hub.dev.issue(labels=["shared", "local"]), await hub.dev.issue()
    await hub.dev.mutate("transferIssue", issueId=moved["node_id"], repositoryId=lib["node_id"])
    await hub.lead.mutate("deleteIssue", issueId=doomed["node_id"])
    arrived = await hub.dev.get((await hub.dev.send("GET", f"{APP}/issues/1")).headers["Location"])
    assert arrived["html_url"].endswith("acme/lib/issues/1")
    assert (names(arrived["labels"]), arrived["id"] != moved["id"]) == (["shared"], True)
    assert await hub.dev.status("GET", f"{APP}/issues/2") == 410
    assert (await hub.dev.issue())["number"] == 3


async def test_dependencies_reach_across_repositories(hub):
    await hub.dev.issue()
    blocker = await hub.dev.post("/repos/acme/lib/issues", title="First")
    path = f"{APP}/issues/1/dependencies/blocked_by"
    await hub.hooks()
    await hub.dev.post(path, issue_id=blocker["id"])
    assert await hub.heard() == [
        "issue_dependencies.blocked_by_added",
        "issue_dependencies.blocking_added",
    ]
    seen = await hub.dev.item(1, "blockedBy(first: 5) {nodes {title}}")
    assert seen["blockedBy"]["nodes"] == [{"title": "First"}]
    await hub.dev.ok("DELETE", f"{path}/{blocker['id']}")
    assert await hub.dev.get(path) == []


async def test_a_sub_issue_has_one_parent_and_is_not_its_own_ancestor(hub):
    async def add(parent, child, **more):
        body = {"sub_issue_id": ids[child - 1], **more}
        return await hub.dev.status("POST", f"{APP}/issues/{parent}/sub_issues", body)

    ids = [(await hub.dev.issue())["id"] for _ in range(3)]
    assert [await add(1, 2), await add(2, 3)] == [201, 201]
    assert [await add(3, 1), await add(1, 1), await add(1, 3)] == [422, 422, 422]
    await hub.hooks()
    assert await add(1, 3, replace_parent=True) == 201
    assert await hub.heard() == [
        f"sub_issues.{end}_issue_{verb}"
        for verb in ("removed", "added")
        for end in ("sub", "parent")
    ]
    assert await hub.dev.get(f"{APP}/issues/2/sub_issues") == []
