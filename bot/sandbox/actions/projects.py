"""Projects v2: fields, items, their values, and the workflow that every project starts with."""

import secrets
from datetime import date

from bot.sandbox import shapes
from bot.sandbox.access import Caller
from bot.sandbox.actions import timeline
from bot.sandbox.board import FieldValue, Option, ProjectV2, ProjectV2Field, ProjectV2Item
from bot.sandbox.errors import Json, Refusal
from bot.sandbox.events import emit
from bot.sandbox.model import Account, Item
from bot.sandbox.world import World

MOST_OPTIONS = 50
MOST_ITEMS = 50_000
DEFAULT_STATUSES = {"Todo": "GREEN", "In Progress": "YELLOW", "Done": "PURPLE"}
DONE = "98236657"  # the workflow follows this option through renames, and stops if it is dropped
VALUE_KEYS = {
    "TEXT": "text",
    "NUMBER": "number",
    "DATE": "date",
    "SINGLE_SELECT": "singleSelectOptionId",
}


def create(world: World, owner: Account, title: str) -> ProjectV2:
    project = world.add(ProjectV2(owner=owner, number=len(owner.projects) + 1, title=title))
    owner.projects[project.number] = project
    statuses = [
        Option(id=DONE if name == "Done" else _option_id(), name=name, color=color, description="")
        for name, color in DEFAULT_STATUSES.items()
    ]
    for name, kind, options in (("Title", "TITLE", []), ("Status", "SINGLE_SELECT", statuses)):
        field = ProjectV2Field(project=project, name=name, data_type=kind, options=options)
        project.fields.append(world.add(field))
    return project


def create_field(
    caller: Caller, project: ProjectV2, name: str, data_type: str, options: list[Json] | None
) -> ProjectV2Field:
    caller.must_use_projects(project.owner, "write")
    if project.field_named(name):
        raise Refusal(422, "Name has already been taken")
    field = ProjectV2Field(project=project, name=name, data_type=data_type)
    if data_type == "SINGLE_SELECT":
        field.options = _options(field, options or [])
    project.fields.append(caller.world.add(field))
    return field


def update_field(
    caller: Caller, field: ProjectV2Field, name: str | None, options: list[Json] | None
) -> None:
    """The options replace all earlier ones. One that comes without its id is a new option."""
    caller.must_use_projects(field.project.owner, "write")
    if name and field.project.field_named(name) not in (None, field):
        raise Refusal(422, "Name has already been taken")
    if options is not None:
        field.options = _options(field, options)
        for item in field.project.items:
            if field in item.values and not field.option(item.values[field].value):
                del item.values[field]
    field.name, field.updated_at = name or field.name, caller.now


def add_item(caller: Caller, project: ProjectV2, content: Item) -> ProjectV2Item:
    caller.must_use_projects(project.owner, "write")
    for item in content.project_items:
        if item.project is project:
            return item
    if len(project.items) >= MOST_ITEMS:
        raise Refusal(422, f"Projects cannot have more than {MOST_ITEMS} items.")
    item = caller.world.add(ProjectV2Item(project=project, content=content, creator=caller.account))
    project.items.append(item)
    content.project_items.append(item)
    _announce(caller, item, "created")
    return item


def discard(caller: Caller, item: ProjectV2Item) -> None:
    item.project.items.remove(item)
    item.content.project_items.remove(item)
    del caller.world.nodes[item.node_id]
    _announce(caller, item, "deleted")


def set_archived(caller: Caller, item: ProjectV2Item, archived: bool) -> None:
    caller.must_use_projects(item.project.owner, "write")
    if item.is_archived != archived:
        was = item.updated_at if item.is_archived else None
        item.is_archived, item.updated_at = archived, caller.now
        changes = {"archived_at": {"from": was, "to": caller.now if archived else None}}
        _announce(caller, item, "archived" if archived else "restored", changes=changes)


def set_value(
    caller: Caller, item: ProjectV2Item, field: ProjectV2Field, given: Json | None
) -> None:
    """`given` is GraphQL's ProjectV2FieldValue, or None to clear the field."""
    caller.must_use_projects(item.project.owner, "write")
    if field.project is not item.project:
        raise Refusal(422, "The field does not exist in the project")
    if item.is_archived:
        raise Refusal(422, "The item is archived and cannot be updated")
    _store(caller, item, field, None if given is None else _value(field, given))


def mark_done(world: World, content: Item) -> None:
    for item in content.project_items:
        status = item.project.field_named("Status")
        if status and status.option(DONE) and not item.is_archived:
            workflow = Caller(world, world.account("github-project-automation[bot]"))
            _store(workflow, item, status, DONE, automated=True)


def _store(
    caller: Caller,
    item: ProjectV2Item,
    field: ProjectV2Field,
    value: str | float | None,
    automated: bool = False,
) -> None:
    old = item.values.get(field)
    if value == (old.value if old else None):
        return
    item.values.pop(field, None)
    if value is not None:
        new = FieldValue(field=field, creator=caller.account, value=value)
        item.values[field] = caller.world.add(new)
    item.updated_at = caller.now
    if field.name == "Status":
        timeline.note(
            caller,
            item.content,
            "ProjectV2ItemStatusChangedEvent",
            project=item.project,
            previous_status=old.name if old else "",
            status=item.values[field].name if value else "",
            was_automated=automated,
        )
    _announce(caller, item, "edited", changes={"field_value": _naming(field)})


def _naming(field: ProjectV2Field) -> Json:
    return {
        "field_node_id": field.node_id,
        "field_type": field.data_type.lower(),
        "field_name": field.name,
        "project_number": field.project.number,
    }


def _value(field: ProjectV2Field, given: Json) -> str | float:
    key = VALUE_KEYS.get(field.data_type)
    if key is None or [name for name in given if given[name] is not None] != [key]:
        raise Refusal(422, f"Did not receive one value to update a {field.data_type} field")
    value: str | float = given[key]
    if field.data_type == "SINGLE_SELECT" and not field.option(value):
        raise Refusal(422, "The single select option Id does not belong to the field")
    return _day(str(value)) if field.data_type == "DATE" else value


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text.partition("T")[0]).isoformat()
    except ValueError:
        raise Refusal(422, f"Could not coerce value {text!r} to Date") from None


def _options(field: ProjectV2Field, given: list[Json]) -> list[Option]:
    if field.data_type != "SINGLE_SELECT" or not 1 <= len(given) <= MOST_OPTIONS:
        raise Refusal(422, f"A single select field takes 1 to {MOST_OPTIONS} options")
    if any(each.get("id") and not field.option(each["id"]) for each in given):
        raise Refusal(422, "The single select option Id does not belong to the field")
    return [Option(**each | {"id": each.get("id") or _option_id()}) for each in given]


def _option_id() -> str:
    return secrets.token_hex(4)


def _announce(caller: Caller, item: ProjectV2Item, action: str, **details: Json) -> None:
    def payload() -> Json:
        return {"projects_v2_item": shapes.project_item(item), **details}

    if item.project.owner.kind == "Organization":
        emit(caller, f"projects_v2_item.{action}", item.project.owner, payload)
