"""YAML as lists, dicts and strings, with the line that each came from.

Scalars stay as typed, and the model that receives them decides what they mean: `no` and `1234e5`
are good logins. Limits are applied while reading, so an oversized file is never built.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from contracts.core.base import InputError
from contracts.core.text import as_code

MAX_SIZE = 65_536
MAX_DEPTH = 10
MAX_VALUES = 10_000

_UNCLOSED = re.compile("quoted scalar|flow|simple key")
_HINTS = {
    r"^```": "Remove the Markdown fence around the settings.",
    r"\t": "Replace the tab with spaces.",
    r"(?<![\w\"'])@": 'Leave out the `@`, or put the name in quotes: `"@octocat"`.',
    r"\[bot\](?![\"'])": 'Put the login in quotes: `"codex[bot]"`.',
}


class YamlError(InputError):
    def __init__(self, line: int, message: str, fix: str) -> None:
        super().__init__(f"{message} {fix}")
        self.line, self.message, self.fix = line, message, fix


class Node(NamedTuple):
    line: int
    value: "str | list[Node] | dict[str, Node] | None"

    def data(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.data() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.data() for node in self.value]
        return self.value

    def height(self) -> int:
        children = self.value.values() if isinstance(self.value, dict) else self.value
        if not children or isinstance(children, str):
            return 0
        return 1 + max(child.height() for child in children)


def read_yaml(text: str) -> Node:
    if len(text) > MAX_SIZE:
        raise YamlError(1, f"The file has more than {MAX_SIZE:,} characters.", "Shorten it.")
    text = re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")
    try:
        return _Builder(YAML(typ="safe", pure=True).parse(text)).document()
    except YamlError:
        raise
    except (ValueError, OverflowError):  # how ruamel.yaml refuses an escape beyond Unicode
        line = text.count("\n", 0, max(0, text.find("\\U"))) + 1
        raise YamlError(line, "An escape names no character.", "Use single quotes.") from None
    except MarkedYAMLError as error:
        raise _bad_syntax(error, text) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        fix = "Remove it, and save the file as UTF-8."
        raise YamlError(line, "This line holds a control character.", fix) from None
    except AssertionError:  # how ruamel.yaml refuses a `%YAML` version that it does not know
        raise YamlError(1, "This is not YAML 1.2.", "Remove the `%YAML` line.") from None


def _bad_syntax(error: MarkedYAMLError, text: str) -> YamlError:
    line = error.problem_mark.line
    culprit = "".join(text.split("\n")[line : line + 1])
    hint = next((fix for pattern, fix in _HINTS.items() if re.search(pattern, culprit)), None)
    if not hint and error.context_mark and _UNCLOSED.search(error.context or ""):
        line = error.context_mark.line  # where it was opened, not where that was noticed
    fix = hint or "Check the indentation, the space after each colon, and quotes and brackets."
    return YamlError(line + 1, f"This is not valid YAML: {as_code(str(error.problem))}.", fix)


class _Builder:
    def __init__(self, stream: Iterator[Any]) -> None:
        self._events = stream
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._values = 0

    def document(self) -> Node:
        starts = (event for event in self._events if isinstance(event, events.NodeEvent))
        roots = (self._node(event, depth=0) for event in starts)
        filled = (root for root in roots if root.value is not None)
        first = next(filled, Node(1, {}))
        if second := next(filled, None):
            raise YamlError(second.line, "A second document starts here.", "Remove the `---`.")
        return first

    def _node(self, event: Any, depth: int) -> Node:
        line, before = event.start_mark.line + 1, self._values
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, line, depth)
        _check_depth(depth, line)
        if event.tag and not str(event.tag).startswith("tag:yaml.org"):
            fix = "Remove the `!`, or put the value in quotes."
            raise YamlError(line, f"{as_code(str(event.tag))} reads as a YAML tag.", fix)
        self._count(1, line)
        node = Node(line, self._value(event, depth))
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - before
        return node

    def _value(self, event: Any, depth: int) -> str | list[Node] | dict[str, Node] | None:
        if isinstance(event, events.ScalarEvent):
            self._count(len(event.value) // 100, event.start_mark.line + 1)
            return str(event.value) if event.style or event.value not in ("", "~") else None
        children = []
        while not isinstance(child := next(self._events), events.CollectionEndEvent):
            children.append(self._node(child, depth + 1))
        if isinstance(event, events.MappingStartEvent):
            return _mapping(children)
        return [child for child in children if child.value is not None]

    def _alias(self, anchor: str, line: int, depth: int) -> Node:
        if anchor not in self._anchors:
            fix = "Define the anchor above this line, or put the value in quotes."
            raise YamlError(line, f"{as_code('*' + anchor)} refers to nothing.", fix)
        node, size = self._anchors[anchor]
        self._count(size, line)
        _check_depth(depth + node.height(), line)
        return node

    def _count(self, values: int, line: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            message = f"With aliases written out, the file has more than {MAX_VALUES:,} values."
            raise YamlError(line, message, "Use fewer entries or aliases.")


def _check_depth(depth: int, line: int) -> None:
    if depth > MAX_DEPTH:
        raise YamlError(line, f"This is nested more than {MAX_DEPTH} deep.", "Flatten it.")


def _mapping(children: list[Node]) -> dict[str, Node]:
    entries: dict[str, Node] = {}
    for key, node in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise YamlError(key.line, "This key is not a name.", "Write it as `name: value`.")
        if key.value in entries:
            message = f"{as_code(key.value)} is already set on line {entries[key.value].line}."
            raise YamlError(key.line, message, "Merge the two.")
        # In a list `null` can only be a name; as a whole value it means "not set".
        entries[key.value] = Node(key.line, None if node.value == "null" else node.value)
    return _inherited(entries.pop("<<")) | entries if "<<" in entries else entries


def _inherited(merge: Node) -> dict[str, Node]:
    entries: dict[str, Node] = {}
    for source in merge.value if isinstance(merge.value, list) else [merge]:
        if not isinstance(source.value, dict):
            raise YamlError(merge.line, "`<<` takes settings.", "Write it as `<<: *anchor`.")
        entries = source.value | entries
    return entries
