"""Reading Projects v2."""

from bot.sandbox.access import Caller
from bot.sandbox.board import FieldValue, ProjectV2, ProjectV2Field, ProjectV2Item
from bot.sandbox.errors import Json, Refusal, found
from bot.sandbox.graph.fields import derive, resolves
from bot.sandbox.graph.paging import Ordered
from bot.sandbox.model import Account, Event, Item

derive("ProjectV2", closed=lambda _: False)
derive("ProjectV2SingleSelectFieldOption", id=lambda option: option.id)
derive("ProjectV2ItemFieldTextValue", text=lambda it: it.value)
derive("ProjectV2ItemFieldDateValue", date=lambda it: it.value)
derive("ProjectV2ItemFieldNumberValue", number=lambda it: it.value)


@resolves("Organization User", "projectV2")
def project(caller: Caller, owner: Account | Json, number: int) -> ProjectV2:
    """To an App, a person's project does not exist."""
    owner = caller.account if isinstance(owner, dict) else owner
    if owner.kind == "Organization":
        caller.must_use_projects(owner)
    visible = owner.projects.get(number) if caller.may_use_projects(owner) else None
    return found(visible, f"Could not resolve to a ProjectV2 with the number {number}.")


@resolves("ProjectV2", "viewerCanUpdate")
def viewer_can_update(caller: Caller, project: ProjectV2) -> bool:
    return caller.may_use_projects(project.owner, "write")


@resolves("ProjectV2", "field")
def field(_: Caller, project: ProjectV2, name: str) -> ProjectV2Field:
    missing = f"Could not resolve to a Unions::ProjectV2FieldConfiguration with the name {name}"
    return found(project.field_named(name), missing)


@resolves("ProjectV2", "items")
def items(
    _: Caller,
    project: ProjectV2,
    order_by: Json | None = None,
    query: str | None = None,
    archived_states: list[str] | None = None,
) -> Ordered:
    states = archived_states or ["NOT_ARCHIVED"]
    chosen = [
        item
        for item in project.items
        if ("ARCHIVED" if item.is_archived else "NOT_ARCHIVED") in states
        and all(_matches(item, term) for term in (query or "").lower().split())
    ]
    descending = order_by is not None and order_by["direction"] == "DESC"
    return Ordered(chosen, lambda item: (item.id,), descending)


@resolves("ProjectV2Item", "content")
def content(caller: Caller, item: ProjectV2Item) -> Item | None:
    return item.content if caller.sees(item.content.repo) else None


@resolves("ProjectV2Item", "fieldValueByName")
def field_value(_: Caller, item: ProjectV2Item, name: str) -> FieldValue | None:
    field = item.project.field_named(name)
    return item.values.get(field) if field else None


@resolves("Issue PullRequest", "projectItems")
def project_items(
    caller: Caller, content: Item, include_archived: bool = True
) -> list[ProjectV2Item | Refusal]:
    """A person's project is left out in silence; a forbidden one leaves a null and an error."""
    return [
        item if caller.may_use_projects(item.project.owner) else caller.forbidden()
        for item in content.project_items
        if (include_archived or not item.is_archived)
        and (item.project.owner is content.repo.owner or not caller.token)
        and (item.project.owner.kind != "User" or caller.may_use_projects(item.project.owner))
    ]


@resolves("ProjectV2ItemStatusChangedEvent", "project")
def event_project(caller: Caller, event: Event) -> ProjectV2 | None:
    project: ProjectV2 = event.details["project"]
    return project if caller.may_use_projects(project.owner) else None


def _matches(item: ProjectV2Item, term: str) -> bool:
    content, (qualifier, colon, value) = item.content, term.partition(":")
    if not colon:
        return term in content.title.lower()
    if qualifier == "is":
        kind = "issue" if content.typename == "Issue" else "pr"
        return value in (kind, content.state.lower(), "closed" if content.closed else "open")
    if qualifier == "repo":
        return value == content.repo.name_with_owner.lower()
    raise Refusal(422, f"The sandbox does not know the project filter {qualifier}:")
