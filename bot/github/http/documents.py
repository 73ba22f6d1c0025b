"""GraphQL documents: queries kept in files, and batches of mutations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / "graphql"
BOARD_LINE = re.compile(r"^.*# with a board$", re.M)
"""Left out unless asked for: a token with no project scope, or an older server, refuses it."""
STRING = r'"(?:\\.|[^"\\])*"'
FRAGMENT = re.compile(r"\bfragment\s+(\w+)\s+on\b")
SPREAD = re.compile(rf"{STRING}|\.\.\.\s*(?!on\b)(\w+)")


@dataclass(frozen=True)
class Mutation:
    name: str
    input: Mapping[str, Any]
    returns: str = "clientMutationId"

    @property
    def input_type(self) -> str:
        return f"{self.name[0].upper()}{self.name[1:]}Input"


class Library:
    """The operations in a folder, by file name, and the fragments that they share."""

    def __init__(self, folder: Path, board: bool = False) -> None:
        self._fragments: dict[str, str] = {}
        sources = {}
        for file in sorted(folder.glob("*.graphql")):
            text = file.read_text("utf-8")
            text = text if board else BOARD_LINE.sub("", text)
            sources[file.stem] = self._take_fragments(_without_comments(text))
        self.documents = {name: self.complete(text) for name, text in sources.items() if text}

    def complete(self, operation: str) -> str:
        """Append just the fragments that it needs: GitHub refuses a document with a spare one."""
        parts = [operation]
        for part in parts:
            for name in filter(None, SPREAD.findall(part)):
                if name not in self._fragments:
                    raise LookupError(f"No .graphql file defines the fragment {name}.")
                if self._fragments[name] not in parts:
                    parts.append(self._fragments[name])
        return "\n\n".join(parts)

    def _take_fragments(self, text: str) -> str:
        while found := FRAGMENT.search(text):
            if found[1] in self._fragments:
                raise ValueError(f"The fragment {found[1]} is defined twice.")
            end = _end_of_block(text, found.end())
            self._fragments[found[1]] = text[found.start() : end]
            text = text[: found.start()] + text[end:]
        return text.strip()


def document(name: str, board: bool = False) -> str:
    """The operation in graphql/NAME.graphql, with its fragments."""
    return _library(board).documents[name]


def with_fragments(operation: str) -> str:
    """For an operation that has to be composed at run time."""
    return _library(False).complete(operation)


def all_documents(board: bool = False) -> dict[str, str]:
    return dict(_library(board).documents)


def aliased(batch: Sequence[Mutation]) -> dict[str, Mutation]:
    """Each part under the name of both its variable and its result."""
    return {f"m{index}": part for index, part in enumerate(batch)}


def batch_document(batch: Sequence[Mutation]) -> str:
    parts = aliased(batch).items()
    variables = ", ".join(f"${alias}: {part.input_type}!" for alias, part in parts)
    fields = "".join(
        f"  {alias}: {part.name}(input: ${alias}) {{ {part.returns} }}\n" for alias, part in parts
    )
    return with_fragments(f"mutation Batch({variables}) {{\n{fields}}}")


@cache
def _library(board: bool) -> Library:
    return Library(FOLDER, board)


def _without_comments(text: str) -> str:
    return re.sub(rf"({STRING})|#.*", lambda found: found[1] or "", text)


def _end_of_block(text: str, start: int) -> int:
    depth = 0
    for token in re.compile(rf"{STRING}|[{{}}]").finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if token[0] == "}" and depth == 0:
            return token.end()
    raise ValueError("A fragment lacks its closing brace.")
