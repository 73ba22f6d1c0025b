"""The policy's JSON Schema, for editors. It accepts whatever the parser accepts.

The parser takes every scalar as text and an empty setting as its default, while an editor sees
numbers, booleans and nulls there. So the models' own schema is widened to match.
"""

import json
from typing import Any

from contracts.policy.model import Policy

Schema = dict[str, Any]

_ALSO = {"string": ["number", "boolean"], "integer": ["string"]}


def policy_schema() -> Schema:
    schema = _widen(Policy.model_json_schema(), optional=True)
    return {"$schema": "http://json-schema.org/draft-07/schema#", **schema, "title": "Wakeline"}


def schema_text() -> str:
    return json.dumps(policy_schema(), indent=2) + "\n"


def _widen(schema: Schema, optional: bool) -> Schema:
    wide = {key: value for key, value in schema.items() if key != "title"} | _parts(schema)
    if "enum" in schema:
        del wide["type"], wide["enum"]
        spellings = {"type": "string", "pattern": _any_case(schema["enum"])}
        return wide | {"anyOf": [{"enum": [*schema["enum"], None]}, spellings]}
    if (kind := schema.get("type")) not in (None, "null"):
        wide["type"] = [kind, *_ALSO.get(kind, []), *(["null"] if optional else [])]
    return wide


def _parts(schema: Schema) -> Schema:
    """The schemas inside this one, widened."""
    parts: Schema = {}
    required = schema.get("required", ())
    for key in ("$defs", "properties"):
        if key in schema:
            members = schema[key].items()
            parts[key] = {name: _widen(each, name not in required) for name, each in members}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            parts[key] = _widen(schema[key], optional=True)
    if "anyOf" in schema:
        parts["anyOf"] = [_widen(each, optional=True) for each in schema["anyOf"]]
    return parts


def _any_case(words: list[str]) -> str:
    """JSON Schema's patterns have no flag for this."""
    spelled = ("".join(f"[{letter.upper()}{letter}]" for letter in word) for word in words)
    return f"^({'|'.join(spelled)})$"
