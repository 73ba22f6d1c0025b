"""Compares JSON with an OpenAPI schema. A field may be left out, but not made up or mistyped."""

from datetime import datetime

from tests.conformance.references import openapi

TYPES = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
}


def resolved(schema):
    while "$ref" in schema:
        _, _, section, name = schema["$ref"].split("/")
        schema = openapi()["components"][section][name]
    return schema


def alternatives(schema):
    """The plain schemas that `schema` allows, with `oneOf`, `anyOf` and `allOf` worked out."""
    schema = resolved(schema)
    found = [{key: it for key, it in schema.items() if key not in ("oneOf", "anyOf", "allOf")}]
    for part in schema.get("allOf", ()):
        found = [_merged(a, b) for a in found for b in alternatives(part)]
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        found = [_merged(a, b) for a in found for each in choices for b in alternatives(each)]
    return found


def _merged(first, second):
    ours, theirs = first.get("properties", {}), second.get("properties", {})
    both = {name: {"allOf": [ours[name], theirs[name]]} for name in ours.keys() & theirs.keys()}
    return second | first | {"properties": ours | theirs | both}


def mismatches(value, schema, path=""):
    return min((list(_against(value, each, path)) for each in alternatives(schema)), key=len)


def _against(value, schema, path):
    kind = schema.get("type")
    if value is None:
        if kind and not schema.get("nullable"):
            yield f"{path} is never null"
    elif kind and type(value) not in TYPES[kind]:
        yield f"{path} is not of type {kind}"
    elif value not in schema.get("enum", [value]):
        yield f"{path} is never {value!r}"
    elif schema.get("format") == "date-time" and not _is_instant(value):
        yield f"{path} is not a time"
    elif isinstance(value, list):
        for each in value:
            yield from mismatches(each, schema.get("items", {}), f"{path}[]")
    elif isinstance(value, dict):
        yield from _fields(value, schema, path)


def _fields(value, schema, path):
    known, others = schema.get("properties", {}), schema.get("additionalProperties")
    for name, each in value.items():
        if name in known or isinstance(others, dict):
            yield from mismatches(each, known.get(name, others), f"{path}.{name}")
        elif known and not others:
            yield f"{path}.{name} does not exist"


def _is_instant(text):
    try:
        return datetime.fromisoformat(text).tzinfo is not None
    except ValueError:
        return False
