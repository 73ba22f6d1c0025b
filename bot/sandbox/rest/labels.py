"""Labels, of a repository and of an item."""

from pydantic import TypeAdapter

from bot.sandbox import shapes
from bot.sandbox.actions import labels
from bot.sandbox.errors import Json, found
from bot.sandbox.model import Label
from bot.sandbox.routing import Call, Routes

NAMES = TypeAdapter(list[str | Json])

routes = Routes()


@routes.on("GET /repos/{owner}/{repo}/labels")
def list_labels(call: Call) -> list[Json]:
    return call.page([label for _, label in sorted(call.repo.labels.items())], shapes.label)


@routes.on("POST /repos/{owner}/{repo}/labels", 201)
def create_label(
    call: Call, name: str, color: str = "ededed", description: str | None = None
) -> Json:
    return shapes.label(labels.create(call.caller, call.repo, name, color, description))


@routes.on("GET /repos/{owner}/{repo}/labels/{name}")
def get_label(call: Call) -> Json:
    return shapes.label(_label(call))


@routes.on("PATCH /repos/{owner}/{repo}/labels/{name}")
def edit_label(
    call: Call, new_name: str = "", color: str = "", description: str | None = None
) -> Json:
    label = _label(call)
    about = label.description if description is None else description
    labels.edit(call.caller, label, new_name or label.name, color or label.color, about)
    return shapes.label(label)


@routes.on("DELETE /repos/{owner}/{repo}/labels/{name}", 204)
def delete_label(call: Call) -> None:
    labels.delete(call.caller, _label(call))


@routes.on("GET /repos/{owner}/{repo}/issues/{issue_number}/labels")
def list_item_labels(call: Call) -> list[Json]:
    return call.page(list(call.item.labels), shapes.label)


@routes.on("POST /repos/{owner}/{repo}/issues/{issue_number}/labels")
def add_item_labels(call: Call) -> list[Json]:
    labels.add(call.caller, call.item, given_labels(call))
    return _carried(call)


@routes.on("PUT /repos/{owner}/{repo}/issues/{issue_number}/labels")
def set_item_labels(call: Call) -> list[Json]:
    labels.replace(call.caller, call.item, given_labels(call))
    return _carried(call)


@routes.on("DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels", 204)
def clear_item_labels(call: Call) -> None:
    labels.replace(call.caller, call.item, [])


@routes.on("DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}")
def remove_item_label(call: Call, name: str) -> list[Json]:
    label = call.repo.labels.get(name.lower())
    carried = found(label if label in call.item.labels else None, "Label does not exist")
    labels.remove(call.caller, call.item, [carried])
    return _carried(call)


def given_labels(call: Call) -> list[Label]:
    """The request's `labels`, each a name or an object with one."""
    given = NAMES.validate_python(call.given.get("labels", []))
    names = [each if isinstance(each, str) else str(each.get("name", "")) for each in given]
    return labels.named(call.caller, call.repo, names)


def _label(call: Call) -> Label:
    return found(call.repo.labels.get(call.path["name"].lower()))


def _carried(call: Call) -> list[Json]:
    return [shapes.label(label) for label in call.item.labels]
