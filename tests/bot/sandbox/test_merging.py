"""Mergeability, auto-merge, line comments and teams, as their users meet them."""

import pytest

from tests.bot.sandbox.conftest import APP

PULL, TEAM = f"{APP}/pulls/1", "/orgs/acme/teams/core"
ENABLE = "mutation($id: ID!) {enablePullRequestAutoMerge(input: {pullRequestId: $id}) {__typename}}"


async def test_mergeability_is_unknown_until_it_has_been_asked_for(hub):
    await hub.pull(files={"a.txt": "ours"})
    assert [(await hub.dev.get(PULL))["mergeable"] for _ in range(2)] == [None, True]
    await hub.push("main", {"a.txt": "theirs"})
    answers = [await hub.dev.item(1, "mergeable", "pullRequest") for _ in range(2)]
    assert [each["mergeable"] for each in answers] == ["UNKNOWN", "CONFLICTING"]


async def test_an_outsiders_push_turns_auto_merge_off(hub):
    await hub.dev.data(ENABLE, id=(await hub.pull())["node_id"])
    await hub.push(files={"b.txt": "text"})
    assert (await hub.dev.get(PULL))["auto_merge"]["enabled_by"]["login"] == "dev"
    await hub.push(files={"c.txt": "text"}, **{"as": "visitor"})
    assert (await hub.dev.get(PULL))["auto_merge"] is None


async def test_auto_merge_is_refused_where_nothing_is_left_to_wait_for(hub):
    await hub.control("ruleset", repo="acme/app", rules=[])
    reply = await hub.dev.graphql(ENABLE, id=(await hub.pull())["node_id"])
    assert reply["errors"][0]["message"] == "Pull request is in clean status"


@pytest.mark.parametrize("line", [{"path": "other.txt", "body": "Why?"}, {"path": "topic.txt"}])
async def test_a_wrong_line_comment_leaves_no_review(hub, line):
    await hub.pull()
    assert await hub.qa.status("POST", f"{PULL}/comments", {"body": ""} | line) == 422
    assert await hub.qa.get(f"{PULL}/reviews") == []


async def test_a_member_has_the_teams_role_and_answers_its_request(hub):
    await hub.lead.post("/orgs/acme/teams", name="Core")
    assert await hub.dev.status("PUT", f"{TEAM}/memberships/visitor") == 403
    await hub.lead.ok("PUT", f"{TEAM}/memberships/visitor")
    await hub.lead.ok("PUT", f"{TEAM}{APP}", {"permission": "push"})
    assert (await hub.lead.get(f"{APP}/collaborators/visitor/permission"))["permission"] == "write"
    await hub.pull()
    await hub.dev.post(f"{PULL}/requested_reviewers", team_reviewers=["core"])
    for reviewer, left in ((hub.qa, 1), (hub.visitor, 0)):
        await reviewer.post(f"{PULL}/reviews", event="APPROVE")
        assert len((await hub.dev.get(PULL))["requested_teams"]) == left
