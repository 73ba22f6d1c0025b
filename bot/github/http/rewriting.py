"""Queries made from other queries. Import it only when needed: graphql-core is slow to load."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TypeVar

from graphql import (
    REMOVE,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    Node,
    VariableDefinitionNode,
    VariableNode,
    Visitor,
    parse,
    print_ast,
    visit,
)

N = TypeVar("N", bound=Node)


@lru_cache(maxsize=64)
def without(document: str, fields: frozenset[str]) -> str:
    class Cutter(Visitor):
        def enter_field(self, node: FieldNode, *_: object) -> object:
            return REMOVE if node.name.value in fields else None

    return print_ast(visit(parse(document), Cutter()))


@lru_cache(maxsize=64)
def next_page(document: str, typename: str, key: str) -> tuple[str, frozenset[str]]:
    """A query for the list `key` of `$holder` after `$cursor`, and its other variables."""
    tree = parse(document)
    field = next(each for each in _all(FieldNode, tree) if _key(each) == key and _is_paged(each))
    fragments = {each.name.value: each for each in _all(FragmentDefinitionNode, tree)}
    parts: list[Node] = [field]
    for part in parts:
        spread = {each.name.value for each in _all(FragmentSpreadNode, part)}
        parts += [fragments[name] for name in sorted(spread) if fragments[name] not in parts]
    used = frozenset(each.name.value for part in parts for each in _all(VariableNode, part))
    declared = (it for it in _all(VariableDefinitionNode, tree) if it.variable.name.value in used)
    variables = ", ".join(["$holder: ID!", "$cursor: String!", *map(print_ast, declared)])
    selection = f"node(id: $holder) {{ ... on {typename} {{ {_continued(field)} }} }}"
    query = f"query NextPage({variables}) {{ {selection} }}"
    return "\n\n".join([query, *map(print_ast, parts[1:])]), used


def _continued(field: FieldNode) -> str:
    assert field.selection_set is not None
    others = (print_ast(each) for each in field.arguments or () if each.name.value != "first")
    arguments = ", ".join(["first: 100", "after: $cursor", *others])
    return f"{_key(field)}: {field.name.value}({arguments}) {print_ast(field.selection_set)}"


def _is_paged(field: FieldNode) -> bool:
    return any(_key(each) == "more" for each in _all(FieldNode, field))


def _key(field: FieldNode) -> str:
    return (field.alias or field.name).value


def _all(kind: type[N], tree: Node) -> Iterator[N]:
    found: list[N] = []

    class Collector(Visitor):
        def enter(self, node: Node, *_: object) -> None:
            if isinstance(node, kind):
                found.append(node)

    visit(tree, Collector())
    return iter(found)
