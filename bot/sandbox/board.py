"""What GitHub stores for Projects v2."""

from __future__ import annotations

from dataclasses import field

from bot.sandbox.model import Account, Entity, Item, Node


class Option(Entity):
    id: str
    name: str
    color: str
    description: str


class ProjectV2(Node):
    prefix = "PVT"
    owner: Account
    number: int
    title: str
    fields: list[ProjectV2Field] = field(default_factory=list)
    items: list[ProjectV2Item] = field(default_factory=list)

    @property
    def url(self) -> str:
        section = "orgs" if self.owner.kind == "Organization" else "users"
        return f"{self.owner.site.url}/{section}/{self.owner.login}/projects/{self.number}"

    def field_named(self, name: str) -> ProjectV2Field | None:
        return next((each for each in self.fields if each.name.lower() == name.lower()), None)


class ProjectV2Field(Node):
    prefix = "PVTF"
    project: ProjectV2
    name: str
    data_type: str
    options: list[Option] = field(default_factory=list)

    @property
    def typename(self) -> str:
        is_select = self.data_type == "SINGLE_SELECT"
        return "ProjectV2SingleSelectField" if is_select else "ProjectV2Field"

    def option(self, option_id: object) -> Option | None:
        return next((option for option in self.options if option.id == option_id), None)


class ProjectV2Item(Node):
    prefix = "PVTI"
    project: ProjectV2
    content: Item
    creator: Account
    is_archived: bool = False
    values: dict[ProjectV2Field, FieldValue] = field(default_factory=dict)


class FieldValue(Node):
    prefix = "PVTFV"
    field: ProjectV2Field
    creator: Account
    value: str | float  # for a single select, the option's id

    @property
    def typename(self) -> str:
        return f"ProjectV2ItemField{self.field.data_type.title().replace('_', '')}Value"

    @property
    def name(self) -> str:
        option = self.field.option(self.value)
        return option.name if option else ""
