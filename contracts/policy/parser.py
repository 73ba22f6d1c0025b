"""A policy file as a `Policy`, or as problems that each name a line and a fix."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from contracts.core.base import InputError, Model
from contracts.core.text import as_code
from contracts.policy.model import POLICY_PATH, Policy, PolicyProblem
from contracts.policy.values import BadValue, normalised
from contracts.policy.yaml_tree import Node, YamlError, read_yaml

MAX_PROBLEMS = 20

Location = tuple[str | int, ...]

_SHAPES: dict[type, str] = {list: "a list", dict: "a group of settings"}
_SETTINGS = "Write settings as `name: value`, each on its own line, indented under their section."
_FIXES = {
    "literal_error": "Use {expected}.",
    "greater_than_equal": "Use {ge} or more.",
    "less_than_equal": "Use at most {le}.",
    "less_than": "Use less than {lt}.",
    "int_parsing": "Write a whole number.",
    "int_parsing_size": "Write a smaller number.",
    "int_type": "Write a whole number.",
    "string_type": "Write one value, in quotes if it holds a colon or brackets.",
    "tuple_type": "Write a list, as in `[one, two]`.",
    "model_type": _SETTINGS,
    "dict_type": _SETTINGS,
}


class PolicyError(InputError):
    def __init__(self, problems: Iterable[PolicyProblem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(map(str, self.problems)))


def parse_policy(text: str, path: str = POLICY_PATH) -> Policy:
    try:
        root = read_yaml(text)
    except YamlError as error:
        problem = PolicyProblem(path=path, line=error.line, message=error.message, fix=error.fix)
        raise PolicyError([problem]) from None
    try:
        return Policy.model_validate(root.data())
    except ValidationError as error:
        problems = [_problem(details, root, path) for details in error.errors()[:MAX_PROBLEMS]]
        raise PolicyError(sorted(problems, key=lambda problem: problem.line)) from None


def _problem(details: ErrorDetails, root: Node, path: str) -> PolicyProblem:
    at = details["loc"]
    if isinstance(bad := details.get("ctx", {}).get("error"), BadValue):
        at, message, fix = at + bad.at, bad.message, bad.fix
    else:
        message, fix = _explain(details)
    return PolicyProblem(path=path, line=_line(root, at), message=message, fix=fix)


def _explain(details: ErrorDetails) -> tuple[str, str]:
    at, kind, given = details["loc"], details["type"], details["input"]
    if kind == "extra_forbidden":
        return f"{as_code(str(at[-1]))} is not a setting of {_name(at[:-1])}.", _suggestion(at)
    if kind == "missing":
        return f"`{at[-1]}` is missing from {_name(at[:-1])}.", f"Add `{at[-1]}:` with a value."
    if given is None:
        return f"{_name(at)} is empty.", "Fill it in, or remove it."
    shown = _SHAPES.get(type(given)) or as_code(str(given))
    fix = _FIXES.get(kind, "Correct or remove it.").format_map(details.get("ctx", {}))
    return f"{_name(at, 'The policy')} cannot be {shown}.", fix.replace("'", "`")


def _name(at: Location, top: str = "the policy") -> str:
    return as_code(".".join(part for part in at if isinstance(part, str))) if at else top


def _suggestion(at: Location) -> str:
    """The setting that was probably meant: one spelled alike, or this one in another section."""
    key, known = str(at[-1])[:50].lower(), _section(at[:-1]).model_fields
    homes = [name for name in Policy.model_fields if key in _fields_under(name)]
    close = get_close_matches(key, known, n=1, cutoff=0.8 if homes else 0.6)
    if close:
        return f"Did you mean `{close[0]}`?"
    if homes and len(at) == 1:
        return f"Indent it under `{homes[0]}`."
    return f"Remove it, or use one of {', '.join(f'`{name}`' for name in known)}."


def _fields_under(name: str) -> list[str]:
    models = _models(Policy.model_fields[name].annotation)
    return [field for model in models for field in model.model_fields]


def _section(at: Location) -> type[Model]:
    """Sections nest one deep, so the first name on the way decides."""
    return next(_models(Policy.model_fields[str(at[0])].annotation)) if at else Policy


def _models(annotation: Any) -> Iterator[type[Model]]:
    candidates = (annotation, *get_args(annotation))
    return (kind for kind in candidates if isinstance(kind, type) and issubclass(kind, Model))


def _line(node: Node, at: Location) -> int:
    """The line of the deepest part of `at` that the file holds."""
    for part in at:
        if isinstance(node.value, list) and isinstance(part, int):
            node = node.value[part]
        elif isinstance(node.value, dict) and isinstance(part, str):
            folded = {normalised(key): child for key, child in node.value.items()}
            node = node.value.get(part) or folded.get(part, node)
    return node.line
