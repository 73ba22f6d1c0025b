"""The sandbox's project 1, as a person uses it."""

POLICY = "board: {org: acme, number: 1}\n"

PROJECT = """query($number: Int!) { organization(login: "acme") { projectV2(number: $number) {
  id
  fields(first: 20) { nodes {
    ... on ProjectV2FieldCommon { id name }
    ... on ProjectV2SingleSelectField { options { id name color description } }
  } }
  items(first: 100, archivedStates: [ARCHIVED, NOT_ARCHIVED]) { nodes {
    id
    content { ... on Issue { url } ... on PullRequest { url } }
    a: fieldValueByName(name: "Status") { ... on ProjectV2ItemFieldSingleSelectValue { v: name } }
    b: fieldValueByName(name: "Next owner") { ... on ProjectV2ItemFieldTextValue { v: text } }
    c: fieldValueByName(name: "Wake date") { ... on ProjectV2ItemFieldDateValue { v: date } }
  } }
} } }"""


class Board:
    def __init__(self, world, number=1):
        self.world, self.number = world, number

    async def project(self):
        data = await self.world.graphql(self.world.lead, PROJECT, number=self.number)
        return data["organization"]["projectV2"]

    async def mutate(self, name, by=None, /, **input):
        kind = f"{name[0].upper()}{name[1:]}Input"
        text = f"mutation($input: {kind}!) {{ {name}(input: $input) {{ clientMutationId }} }}"
        await self.world.graphql(by or self.world.lead, text, input=input)

    async def field(self, name):
        fields = (await self.project())["fields"]["nodes"]
        return next(field for field in fields if field["name"] == name)

    async def columns(self):
        await self.world.settle()
        return [option["name"] for option in (await self.field("Status"))["options"]]

    async def set_options(self, options):
        field = await self.field("Status")
        await self.mutate("updateProjectV2Field", fieldId=field["id"], singleSelectOptions=options)

    async def entry(self, item):
        url = (await self.world.issue(item))["html_url"]
        entries = (await self.project())["items"]["nodes"]
        return next((entry for entry in entries if entry["content"]["url"] == url), None)

    async def row(self, item):
        """Status, Next owner and Wake date; None if it is not on the board."""
        entry = await self.entry(item)
        return entry and tuple(entry[key] and entry[key]["v"] for key in "abc")

    async def column(self, item):
        return (await self.row(item))[0]

    async def add(self, item):
        content, project = await self.world.issue(item), await self.project()
        input = {"projectId": project["id"], "contentId": content["node_id"]}
        await self.mutate("addProjectV2ItemById", **input)

    async def on_card(self, name, item, by=None, **input):
        card = {"projectId": (await self.project())["id"], "itemId": (await self.entry(item))["id"]}
        await self.mutate(name, by, **card, **input)

    async def set(self, item, name, by=None, **value):
        input = {"fieldId": (await self.field(name))["id"], "value": value}
        await self.on_card("updateProjectV2ItemFieldValue", item, by, **input)

    async def drag(self, item, column, by=None):
        options = (await self.field("Status"))["options"]
        id = next(option["id"] for option in options if option["name"] == column)
        await self.set(item, "Status", by, singleSelectOptionId=id)
