"""Projects v2."""

import pytest

from tests.bot.sandbox.conftest import APP

PROJECT = """{organization(login: "acme") {projectV2(number: 1) {id field(name: "Status") {
    ... on ProjectV2SingleSelectField {id options {id name color description}}}}}}"""
STATUS = """projectItems(first: 5) {nodes {
    fieldValueByName(name: "Status") {... on ProjectV2ItemFieldSingleSelectValue {name}}}}"""


@pytest.fixture
async def card(hub):
    """Issue 1 on the board, in Todo. Gives the ids that name its Status, and the options."""
    project = (await hub.dev.data(PROJECT))["organization"]["projectV2"]
    where = {"projectId": project["id"], "contentId": (await hub.dev.issue())["node_id"]}
    added = [await hub.dev.mutate("addProjectV2ItemById", "item {id}", **where) for _ in range(2)]
    assert added[0] == added[1]
    field = project["field"]
    ids = {"projectId": project["id"], "itemId": added[0]["item"]["id"], "fieldId": field["id"]}
    value = {"singleSelectOptionId": field["options"][0]["id"]}
    await hub.dev.mutate("updateProjectV2ItemFieldValue", **ids, value=value)
    return ids, field["options"]


async def status(hub):
    (item,) = (await hub.dev.item(1, STATUS))["projectItems"]["nodes"]
    return item["fieldValueByName"] and item["fieldValueByName"]["name"]


async def test_closing_moves_a_card_to_done_and_says_that_it_was_automated(hub, card):
    await hub.dev.ok("PATCH", f"{APP}/issues/1", {"state": "closed"})
    seen = await hub.dev.item(
        1,
        """timelineItems(first: 5, itemTypes: PROJECT_V2_ITEM_STATUS_CHANGED_EVENT) {
        nodes {... on ProjectV2ItemStatusChangedEvent {previousStatus status wasAutomated}}}""",
    )
    moves = [tuple(node.values()) for node in seen["timelineItems"]["nodes"]]
    assert moves == [("", "Todo", False), ("Todo", "Done", True)]
    edit = (await hub.hooks())[-1]
    assert (edit.name, "repository" in edit.payload) == ("projects_v2_item.edited", False)


async def test_options_that_are_resent_without_their_ids_lose_their_cards(hub, card):
    ids, options = card
    more = [*options, {"name": "New", "color": "RED", "description": ""}]
    await hub.dev.mutate("updateProjectV2Field", fieldId=ids["fieldId"], singleSelectOptions=more)
    assert await status(hub) == "Todo"
    bare = [option | {"id": None} for option in options]
    await hub.dev.mutate("updateProjectV2Field", fieldId=ids["fieldId"], singleSelectOptions=bare)
    assert await status(hub) is None


async def test_a_new_field_takes_values_of_its_own_type(hub, card):
    made = await hub.dev.mutate(
        "createProjectV2Field",
        "projectV2Field {... on ProjectV2Field {id}}",
        projectId=card[0]["projectId"],
        name="Wake",
        dataType="DATE",
    )
    ids = card[0] | {"fieldId": made["projectV2Field"]["id"]}
    read = """projectV2Item {
        value: fieldValueByName(name: "Wake") {... on ProjectV2ItemFieldDateValue {date}}}"""
    changed = await hub.dev.mutate(
        "updateProjectV2ItemFieldValue", read, **ids, value={"date": "2030-01-02"}
    )
    assert changed["projectV2Item"]["value"] == {"date": "2030-01-02"}
    with pytest.raises(AssertionError, match="UNPROCESSABLE"):
        await hub.dev.mutate("updateProjectV2ItemFieldValue", **ids, value={"text": "soon"})
    cleared = await hub.dev.mutate("clearProjectV2ItemFieldValue", read, **ids)
    assert cleared["projectV2Item"]["value"] is None


async def test_a_forbidden_board_spoils_only_its_part_of_a_reply(hub, card):
    await hub.control("installations", account="acme", permissions={"organization_projects": None})
    query = f'{{repository(owner: "acme", name: "app") {{issue(number: 1) {{title {STATUS}}}}}}}'
    reply = await (await hub.app()).graphql(query)
    assert reply["data"]["repository"]["issue"] == {
        "title": "Work",
        "projectItems": {"nodes": [None]},
    }
    assert [error["type"] for error in reply["errors"]] == ["FORBIDDEN"]


async def test_an_app_cannot_reach_a_persons_project(hub):
    await hub.control("projects", owner="dev")
    query = '{user(login: "dev") {projectV2(number: 1) {number}}}'
    assert await hub.dev.data(query) == {"user": {"projectV2": {"number": 1}}}
    assert (await (await hub.app()).graphql(query))["data"] == {"user": {"projectV2": None}}
