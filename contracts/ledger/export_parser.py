"""Reading an export, one item at a time."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any, TextIO

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from contracts.core.base import InputError
from contracts.core.refs import Sha
from contracts.core.text import one_line
from contracts.ledger.export import (
    EXPORT_FORMAT,
    AnyLine,
    Case,
    End,
    EntryLine,
    Header,
    ItemHeading,
    PolicyText,
    is_as_written,
)
from contracts.policy.model import Policy
from contracts.policy.parser import PolicyError, parse_policy

LONGEST_LINE = 1_000_000
"""Characters. The JSON parser has a limit of its own: 200 levels of nesting."""

_LINE: TypeAdapter[AnyLine] = TypeAdapter(AnyLine)


class BadExport(InputError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line, self.problem = line, problem


def read_cases(file: TextIO) -> Iterator[Case]:
    """Several exports may follow one another in a file."""
    case = None
    for number, line in _lines(file):
        if isinstance(line, EntryLine):
            if case is None:
                raise BadExport(number, "This entry belongs to no item.")
            case.entries.append(line)
            case.lines[line.seq] = number
            continue
        if case:
            yield case
        case = None
        if isinstance(line, Header):
            exported_at = line.at
            policies: dict[Sha | None, Policy] = {None: Policy()}
        elif isinstance(line, ItemHeading):
            case = Case(line, [], {0: number}, policies, exported_at)
        elif isinstance(line, PolicyText) and line.text is not None:
            with suppress(PolicyError):  # Its entries are then reported as not replayed.
                policies[line.sha] = parse_policy(line.text)


def _lines(file: TextIO) -> Iterator[tuple[int, AnyLine]]:
    """Each line is as it was written, and each export has its header and its end."""
    previous, last = "", 0
    for number in count(1):
        if not (text := file.readline(LONGEST_LINE + 1)):
            break
        if len(text) > LONGEST_LINE:
            raise BadExport(number, f"The line has more than {LONGEST_LINE:,} characters.")
        if text := text.lstrip("\ufeff").strip():
            line, last = _verified(number, text, previous), number
            previous = "" if isinstance(line, End) else line.sum
            yield number, line
    if not last:
        raise BadExport(1, "The file is empty.")
    if previous:
        raise BadExport(last, "The file is truncated: it stops after this line, with no `end`.")


def _verified(number: int, text: str, previous: str) -> AnyLine:
    if not previous:
        _check_header(number, _fields(number, text))
    # Another tool may have changed the spacing or the escapes, and no value.
    if not (
        is_as_written(text.encode(), previous)
        or is_as_written(to_json(_fields(number, text)), previous)
    ):
        raise BadExport(number, "This line was altered, or one before it was removed or moved.")
    try:
        return _LINE.validate_json(text)
    except ValidationError as error:
        field = one_line(".".join(map(str, error.errors()[0]["loc"][1:])) or "kind")
        raise BadExport(number, f"This release cannot read `{field}`. Try a newer one.") from None


def _fields(number: int, text: str) -> dict[str, Any]:
    try:
        fields = from_json(text)
    except ValueError as error:
        cause = str(error).replace("at line 1 column", "at column")
        raise BadExport(number, f"The line is truncated, or is not JSON: {cause}.") from None
    if not isinstance(fields, dict):
        raise BadExport(number, "The line is not a JSON object.")
    return fields


def _check_header(number: int, fields: dict[str, Any]) -> None:
    version = fields.get("version")
    if fields.get("kind") != "export" or not isinstance(version, int):
        raise BadExport(number, "This is not the first line of what `wakeline export` prints.")
    if version > EXPORT_FORMAT:
        reads = f"The export has format {version} and this release reads {EXPORT_FORMAT}."
        raise BadExport(number, f"{reads} Upgrade Wakeline.")
