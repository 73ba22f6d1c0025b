"""Paging, errors, cost and search."""

import pytest

from tests.bot.sandbox.conftest import APP

PAGE = "{nodes {number} pageInfo {startCursor endCursor hasNextPage hasPreviousPage}}"


async def page(hub, arguments):
    issues = (await hub.dev.repo(f"issues({arguments}) {PAGE}"))["issues"]
    return [node["number"] for node in issues["nodes"]], issues["pageInfo"]


async def test_closing_what_was_read_skips_nothing_on_the_next_page(hub):
    await hub.control("issues", repo="acme/app", count=4)
    seen, info = await page(hub, "first: 2, states: OPEN")
    for number in seen:
        await hub.dev.ok("PATCH", f"{APP}/issues/{number}", {"state": "closed"})
    rest, info = await page(hub, f'first: 2, states: OPEN, after: "{info["endCursor"]}"')
    assert (seen, rest, info["hasNextPage"]) == ([1, 2], [3, 4], False)


async def test_pages_run_backwards_in_a_descending_order_too(hub):
    await hub.control("issues", repo="acme/app", count=3)
    order = "last: 2, orderBy: {field: UPDATED_AT, direction: DESC}"
    end, info = await page(hub, order)
    assert (end, info["hasPreviousPage"]) == ([2, 1], True)
    start, info = await page(hub, f'{order}, before: "{info["startCursor"]}"')
    assert (start, info["hasPreviousPage"]) == ([3], False)


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        ("states: OPEN", "MISSING_PAGINATION_BOUNDARIES"),
        ("first: 101", "EXCESSIVE_PAGINATION"),
        ('first: 1, after: "nonsense"', "INVALID_CURSOR_ARGUMENTS"),
    ],
)
async def test_bad_paging_is_an_error(hub, arguments, kind):
    query = f'{{repository(owner: "acme", name: "app") {{issues({arguments}) {PAGE}}}}}'
    assert (await hub.dev.graphql(query))["errors"][0]["type"] == kind


async def test_a_query_that_does_not_validate_gets_errors_and_no_data(hub):
    for query in ("{viewer {nothing}}", "{", ""):
        assert list(await hub.dev.graphql(query)) == ["errors"]


async def test_what_is_missing_is_null_beside_what_is_there(hub):
    issue = await hub.dev.issue()
    query = (
        'query($id: ID!) {nodes(ids: ["gone", $id]) {id} repository(owner: "a", name: "b") {id}}'
    )
    reply = await hub.dev.graphql(query, id=issue["node_id"])
    assert reply["data"] == {"nodes": [None, {"id": issue["node_id"]}], "repository": None}
    errors = [(error["type"], error["path"]) for error in reply["errors"]]
    assert errors == [("NOT_FOUND", ["nodes", 0]), ("NOT_FOUND", ["repository"])]


async def test_each_mutation_of_a_batch_fails_by_itself(hub):
    app, issue = await hub.app(), await hub.dev.issue()
    batch = """mutation Batch($id: ID!) {
        a: addComment(input: {subjectId: $id, body: "x"}) {clientMutationId}
        b: addLabelsToLabelable(input: {labelableId: $id, labelIds: ["gone"]}) {clientMutationId}
        c: closeIssue(input: {issueId: $id}) {issue {state comments {totalCount}}}}"""
    reply = await app.graphql(batch, id=issue["node_id"])
    assert [(error["type"], error["path"]) for error in reply["errors"]] == [("NOT_FOUND", ["b"])]
    assert reply["data"]["c"] == {"issue": {"state": "CLOSED", "comments": {"totalCount": 1}}}
    logged = hub.sandbox.requests[-1]
    assert (logged.operation, logged.who, logged.is_write) == ("Batch", "wakeline[bot]", True)


async def test_a_query_costs_what_githubs_formula_says(hub):
    query = """{rateLimit {cost remaining nodeCount} repository(owner: "acme", name: "app") {
        issues(first: 100) {nodes {labels(first: 20) {totalCount}
        comments(last: 5) {totalCount}}}}}"""
    seen = await (await hub.app()).data(query)
    assert seen["rateLimit"] == {"cost": 2, "remaining": 4998, "nodeCount": 2600}


async def test_search_knows_the_usual_qualifiers(hub):
    await hub.codex.issue(labels=["next: dev"], assignees=["dev"])
    await hub.pull()
    await hub.dev.post(f"{APP}/pulls/2/requested_reviewers", reviewers=["qa"])
    await hub.dev.post("/repos/acme/lib/issues", title="Lib")
    expected = {
        'label:"next: dev",other assignee:@me author:app/codex': ["Work"],
        "is:pr is:open review-requested:qa archived:false": ["topic"],
        "is:issue repo:acme/app repo:acme/lib": ["Lib", "Work"],
        "is:issue -author:dev": ["Work"],
        "is:closed": [],
    }
    query = """query($q: String!) {search(query: $q, type: ISSUE, first: 9) {
        nodes {... on Issue {title} ... on PullRequest {title}}}}"""
    for terms, titles in expected.items():
        hits = (await hub.dev.data(query, q=terms))["search"]["nodes"]
        assert [hit["title"] for hit in hits] == titles, terms
