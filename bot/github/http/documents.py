"""GraphQL documents: queries kept in files, and batches of mutations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bot.github.http.syntax import Definition

FOLDER = Path(__file__).parents[1] / "graphql"
BOARD_LINE = "# with a board"
"""Ends a line that is left out by default: some tokens and older servers refuse it."""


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
        # Not at the top: a command that sends no query should not wait for graphql-core to load.
        from bot.github.http.syntax import definitions

        self._fragments: dict[str, Definition] = {}
        operations = {}
        for file in sorted(folder.glob("*.graphql")):
            lines = file.read_text("utf-8").splitlines()
            wanted = (line if board or not line.endswith(BOARD_LINE) else "" for line in lines)
            for definition in definitions("\n".join(wanted), file.name):
                if definition.fragment is None:
                    operations[file.stem] = definition
                elif self._fragments.setdefault(definition.fragment, definition) is not definition:
                    raise ValueError(f"The fragment {definition.fragment} is defined twice.")
        self.documents = {name: self._completed(it) for name, it in operations.items()}

    def complete(self, operation: str) -> str:
        from bot.github.http.syntax import lexed

        return self._completed(lexed(operation))

    def _completed(self, operation: "Definition") -> str:
        """Append just the fragments that it needs: GitHub refuses a document with a spare one."""
        parts = [operation]
        for part in parts:
            for name in part.spreads:
                if name not in self._fragments:
                    raise LookupError(f"No .graphql file defines the fragment {name}.")
                if self._fragments[name] not in parts:
                    parts.append(self._fragments[name])
        return "\n\n".join(part.text for part in parts)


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
