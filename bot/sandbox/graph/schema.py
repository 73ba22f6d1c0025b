"""Builds the schema, once, and gives each field its resolver."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module, resources
from typing import Any

from graphql import (
    GraphQLField,
    GraphQLObjectType,
    GraphQLResolveInfo,
    GraphQLScalarType,
    GraphQLSchema,
    build_schema,
    get_named_type,
    is_leaf_type,
)

from bot.sandbox.access import Caller
from bot.sandbox.graph.fields import ALIASES, RESOLVERS, attribute, presentable
from bot.sandbox.graph.hiding import shown
from bot.sandbox.graph.paging import Page

RESOLVER_MODULES = (
    *("roots", "repos", "commits", "items", "merging", "projects", "search", "absent"),
    *("mutations", "authoring"),
)
PAGING = ("first", "last", "before", "after")

Info = GraphQLResolveInfo[Caller]


@cache
def schema() -> GraphQLSchema:
    for module in RESOLVER_MODULES:
        import_module(f"bot.sandbox.graph.{module}")
    built = build_schema((resources.files("bot.sandbox") / "schema.graphql").read_text())
    for name, kind in built.type_map.items():
        if isinstance(kind, GraphQLObjectType) and not name.startswith("__"):
            for field_name, field in kind.fields.items():
                field.resolve = _resolver(name, field_name, field)
    return built


def typename(value: Any, *_: object) -> str:
    return str(value["__typename"] if isinstance(value, dict) else value.typename)


def _resolver(kind: str, name: str, field: GraphQLField) -> Callable[..., Any]:
    read = RESOLVERS.get(f"{kind}.{name}") or attribute(ALIASES.get(name, _snake(name)), name)
    for argument_name, argument in field.args.items():
        argument.out_name = _snake(argument_name)
    result = get_named_type(field.type)

    def resolve_connection(source: Any, info: Info, **arguments: Any) -> Page:
        paging = {key: arguments.pop(key) for key in PAGING if key in arguments}
        return Page(read(info.context, source, **arguments), **paging)

    def resolve_big_int(source: Any, info: Info) -> str:
        return str(read(info.context, source))

    def resolve(source: Any, info: Info, **arguments: Any) -> Any:
        return presentable(source, read(info.context, source, **arguments))

    if isinstance(result, GraphQLScalarType) and result.name == "BigInt":
        return resolve_big_int
    plain: Callable[..., Any] = (
        resolve_connection if result.name.endswith("Connection") else resolve
    )

    def resolve_unless_hidden(source: Any, info: Info, **arguments: Any) -> Any:
        value = plain(source, info, **arguments)
        hides = info.context.world.faults.settings.hidden
        return shown(info.context, f"{kind}.{name}", value) if hides else value

    return plain if is_leaf_type(result) else resolve_unless_hidden


def _snake(name: str) -> str:
    return re.sub(r"(?=[A-Z])", "_", name).lower()
