"""The hidden last line by which the App knows its own comments and issues."""

import re
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, JsonValue, TypeAdapter, ValidationError

from contracts.core.base import Model

MarkerKind = Literal["card", "page", "said", "relay", "report", "tracker"]

LONGEST_COMMENT = 65_536
"""Characters. None has over four bytes, so this also keeps to the 262,144 that GitHub stores."""

_MARKER = re.compile(r"<!-- wakeline:([a-z]+) (\{.*\}) -->")
# Inside JSON strings these could end the comment, or read as a mention or a link in raw mail.
_ESCAPES = str.maketrans({character: f"\\u{ord(character):04x}" for character in "<>@"})
_ANY = TypeAdapter[Any](Any)


class Marker(NamedTuple):
    kind: str
    json: str


class Said(Model):
    """Marks the comment that fulfils the effect `id`."""

    id: str


class Relay(Model):
    """Marks a comment or an issue's body that the fold reads as a `Relayed` event.

    An issue's `key` is its identity, by which it is found before it is opened again.
    """

    topic: str
    key: str = ""
    data: dict[str, JsonValue] = Field(default_factory=dict)


def hidden_json(content: BaseModel) -> str:
    return content.model_dump_json(exclude_defaults=True).translate(_ESCAPES)


def hidden_size(content: object) -> int:
    """The characters that a model, or a JSON value, takes up in a marker."""
    json = _ANY.dump_json(content, exclude_defaults=True).decode()
    return len(json) + 5 * sum(json.count(chr(escaped)) for escaped in _ESCAPES)


def marked(text: str, kind: MarkerKind, content: BaseModel) -> str:
    return f"{text.rstrip()}\n\n<!-- wakeline:{kind} {hidden_json(content)} -->"


def text_of(body: str) -> str:
    """What readers see."""
    return body.rstrip().rpartition("\n")[0].rstrip() if read_marker(body) else body


def read_marker(body: str) -> Marker | None:
    """Only the last line counts, so text that the App quotes cannot pose as a marker."""
    match = _MARKER.fullmatch(body.rstrip().rpartition("\n")[2])
    return Marker(match[1], match[2]) if match else None


def read_relay(body: str) -> Relay | None:
    marker = read_marker(body)
    try:
        return Relay.model_validate_json(marker.json) if marker and marker.kind == "relay" else None
    except ValidationError:
        return None
