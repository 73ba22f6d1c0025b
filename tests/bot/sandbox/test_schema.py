"""Every field of the schema answers, on a repository where everything has happened."""

from graphql import get_named_type, is_abstract_type, is_leaf_type, is_required_argument

from bot.sandbox.graph.schema import schema
from tests.bot.sandbox.conftest import APP


def everything(kind, depth):
    """A selection of every field that needs no argument."""
    if is_abstract_type(kind):
        members = schema().get_possible_types(kind)
        return "__typename " + " ".join(
            f"... on {each.name} {{__typename {everything(each, depth)}}}" for each in members
        )
    parts = []
    for name, field in kind.fields.items():
        result, alias = get_named_type(field.type), f"{kind.name}_{name}: {name}"
        is_wrapper = name in ("nodes", "pageInfo")
        if name == "edges" or any(map(is_required_argument, field.args.values())):
            continue
        if is_leaf_type(result):
            parts.append(alias + "(pullRequestNumber: 3)" * ("pullRequestNumber" in field.args))
        elif depth or is_wrapper:
            inner = everything(result, depth if is_wrapper else depth - 1)
            parts.append(f"{alias}{'(first: 50)' * ('first' in field.args)} {{__typename {inner}}}")
    return " ".join(parts)


async def test_every_node_answers_for_all_its_fields(hub):
    app = await hub.app()
    issue = await hub.dev.issue(labels=["bug"], assignees=["qa"], type="Bug")
    blocker = await hub.dev.issue()
    await hub.dev.post(f"{APP}/issues/1/dependencies/blocked_by", issue_id=blocker["id"])
    comment = await app.post(f"{APP}/issues/1/comments", body="Hello")
    await app.mutate("addReaction", subjectId=comment["node_id"], content="EYES")
    await hub.dev.ok("PATCH", f"{APP}/issues/1", {"title": "New", "labels": [], "assignees": []})
    pull = await hub.pull(body="Fixes #1")
    await hub.dev.post(f"{APP}/pulls/3/requested_reviewers", reviewers=["qa"], team_reviewers=["x"])
    review = await hub.qa.post(f"{APP}/pulls/3/reviews", event="APPROVE")
    await hub.lead.ok("PUT", f"{APP}/pulls/3/reviews/{review['id']}/dismissals", {"message": "No"})
    sha = await hub.push(force=True)
    await app.post(f"{APP}/check-runs", name="wakeline/verdict", head_sha=sha, conclusion="success")
    await hub.codex.post(f"{APP}/statuses/{sha}", state="success")
    owner = await app.data('{organization(login: "acme") {projectV2(number: 1) {id}}}')
    project = owner["organization"]["projectV2"]["id"]
    await app.mutate("addProjectV2ItemById", projectId=project, contentId=issue["node_id"])
    await hub.dev.mutate("enqueuePullRequest", pullRequestId=pull["node_id"])
    await hub.lead.ok("PUT", f"{APP}/pulls/3/merge")

    nodes = {node.typename: node.node_id for node in hub.sandbox.world.nodes.values()}
    nodes |= {"Issue": issue["node_id"], "Repository": pull["base"]["repo"]["node_id"]}
    nodes["Commit"] = (await app.repo(f'object(oid: "{sha}") {{... on Commit {{id}}}}'))["object"][
        "id"
    ]
    served = {name: node for name, node in nodes.items() if name in schema().type_map}
    assert len(served) > 30
    for name, node in served.items():
        fields = everything(schema().type_map[name], 1)
        query = f'{{node(id: "{node}") {{__typename ... on {name} {{{fields}}}}}}}'
        assert (await hub.dev.data(query))["node"]["__typename"] == name
