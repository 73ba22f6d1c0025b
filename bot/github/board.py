"""Reading a project and its entries, and the mutations that change them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime

from bot.github.http.documents import Mutation, document
from bot.github.http.errors import Forbidden, Invalid, NotFound
from bot.github.http.gateway import Gateway
from bot.github.http.problems import QueryProblem
from bot.github.nodes import AppIdentity, Node, absent, account, instant, nodes, present
from contracts.board.model import OWNER, STATUS, WAKE, BoardEntry, Field, Layout, Option, board_name
from contracts.policy.sections import Board
from handlers.board.projection import DATA_TYPES, mistyped, with_every_column

BATCHES = ("first", "second", "third")
MOST_ENTRIES = 100 * len(BATCHES)
MOST_OPTIONS = 50
AUTOMATION = "github-project-automation[bot]"
_ALIASES = {"column": STATUS, "owner": OWNER, "wake": WAKE}


class BoardProblem(Exception):
    """`what` finishes a sentence that starts with the project's name."""

    def __init__(self, board: Board, what: str, fix: str) -> None:
        super().__init__(f"Project {board.number} of {board.org} {what}")
        self.fix = fix


async def read_board(
    gateway: Gateway, board: Board, ids: Sequence[str] = ()
) -> tuple[Layout, dict[str, BoardEntry]]:
    """The layout, and those of the entries `ids` that still exist. Raises `BoardProblem`."""
    variables: Node = {"org": board.org, "project": board.number}
    variables |= {name: ids[100 * n : 100 * (n + 1)] for n, name in enumerate(BATCHES)}
    try:
        data = await gateway.query(document("board"), variables, tolerate=absent(*BATCHES))
    except (NotFound, Forbidden):
        raise _hidden(board) from None
    except Invalid as error:
        fix = "This GitHub may be too old for boards. Remove `board` from the policy."
        raise BoardProblem(board, f"cannot be read. {error}", fix) from None
    if not (project := (data["organization"] or {}).get("projectV2")):
        raise _hidden(board)
    if project["closed"]:
        raise BoardProblem(board, "is closed.", f"Reopen it at {project['url']}")
    entries = (entry_of(node) for name in BATCHES for node in present(data[name]))
    return _layout(project), {entry.id: entry for entry in entries}


def _hidden(board: Board) -> BoardProblem:
    fix = (
        "Check `board` in the policy. An organisation, not a user, must own the project, "
        "and the App needs its Projects permission."
    )
    return BoardProblem(board, "is missing, or hidden from the App.", fix)


def flaw_in(board: Board, layout: Layout) -> BoardProblem | None:
    """What keeps one field from being kept. The others still are."""
    for name in mistyped(layout):
        kind = DATA_TYPES[name].lower().replace("_", " ")
        what = f"has a field `{name}` that is not a {kind} field, so it is left alone."
        return BoardProblem(board, what, "Rename that field, and the App will make its own.")
    if STATUS in layout.fields and not _has_room(layout.fields[STATUS]):
        fix = f"Delete Status options that are not in use; GitHub allows {MOST_OPTIONS}."
        return BoardProblem(board, "has no room for a column for each state.", fix)
    return None


def _has_room(status: Field) -> bool:
    return len(with_every_column(status.options)) <= MOST_OPTIONS


def _layout(project: Node) -> Layout:
    found = {node["name"].lower(): node for node in nodes(project["fields"])}
    fields = {name: _field(found[name.lower()]) for name in DATA_TYPES if name.lower() in found}
    return Layout(project["id"], project["url"], fields)


def _field(node: Node) -> Field:
    options = tuple(Option(**option) for option in node.get("options", ()))
    return Field(node["id"], node["dataType"], options)


def entry_of(node: Node) -> BoardEntry:
    values = {name: (node[alias] or {}).get("value") for alias, name in _ALIASES.items()}
    filled = {name: value for name, value in values.items() if value}
    return BoardEntry(node["id"], filled, node["isArchived"])


def entries_of(item: Node, events: list[Node], recently: datetime) -> dict[str, BoardEntry]:
    """An item's entries, by board."""
    announced = {_name(node["project"]): node["status"] for node in events if node.get("project")}
    entries = {}
    for node in nodes(item.get("projectItems") or None):
        name, column = _name(node["project"]), node["column"]
        unannounced = bool(column) and column["value"] != announced.get(name)
        just_moved = unannounced and instant(column["updatedAt"]) > recently
        entries[name] = replace(entry_of(node), just_moved=just_moved)
    return entries


def read_move(node: Node, _: AppIdentity) -> list[Node]:
    if not node["project"]:
        return []
    automated = node["wasAutomated"] or account(node["actor"]) == AUTOMATION
    move = {"project": _name(node["project"]), "status": node["status"], "automated": automated}
    return [{"kind": "status", **move}]


def _name(project: Node) -> str:
    return board_name(project["owner"].get("login", ""), project["number"])


def is_about_a_board(problem: QueryProblem) -> bool:
    """Such an error does not fail the read of an item."""
    return "projectItems" in problem.path or "project" in problem.path


def completing(layout: Layout) -> Iterator[Mutation]:
    """GitHub replaces all options at once, and empties any column that is sent with no id."""
    for name, data_type in DATA_TYPES.items():
        if name not in layout.fields:
            input: Node = {"projectId": layout.id, "name": name, "dataType": data_type}
            if name == STATUS:
                input["singleSelectOptions"] = _options(with_every_column(()))
            yield Mutation("createProjectV2Field", input)
    status = layout.fields.get(STATUS)
    usable = status and STATUS not in mistyped(layout) and _has_room(status)
    if status and usable and (columns := with_every_column(status.options)) != status.options:
        replacement = {"fieldId": status.id, "singleSelectOptions": _options(columns)}
        yield Mutation("updateProjectV2Field", replacement)


def _options(options: Sequence[Option]) -> list[Node]:
    return [{key: it for key, it in asdict(each).items() if it is not None} for each in options]


def adding(layout: Layout, item_id: str) -> Mutation:
    input = {"projectId": layout.id, "contentId": item_id}
    return Mutation("addProjectV2ItemById", input, returns="item { ...Entry }")


def setting(layout: Layout, entry: BoardEntry, values: Mapping[str, str | None]) -> list[Mutation]:
    return [_setting(layout, entry, name, value) for name, value in values.items()]


def _setting(layout: Layout, entry: BoardEntry, name: str, text: str | None) -> Mutation:
    field = layout.fields[name]
    place = {"projectId": layout.id, "itemId": entry.id, "fieldId": field.id}
    if text is None:
        return Mutation("clearProjectV2ItemFieldValue", place)
    if name == STATUS:
        value = {"singleSelectOptionId": next(o.id for o in field.options if o.name == text)}
    else:
        value = {"date": text} if name == WAKE else {"text": text}
    return Mutation("updateProjectV2ItemFieldValue", place | {"value": value})
