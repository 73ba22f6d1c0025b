"""Other programs' settings. All are read and changed first, so that a bad one stops every write."""

import json
import re
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import InlineTable, Table

from bot.config.files import replace_file
from contracts.core.base import InputError

Document = MutableMapping[str, Any]

_DROPPED = "dropped by Wakeline"
_DROPPED_HEADER = re.compile(rf"(?:^\r?\n)?^.*# {_DROPPED}\r?\n", re.MULTILINE)


class Place(NamedTuple):
    """A file, and the keys that lead to a table in it."""

    path: Path
    keys: tuple[str, ...] = ()


class Files:
    def __init__(self) -> None:
        self._changed: dict[Path, str] = {}

    def read(self, path: Path) -> str:
        if path in self._changed:
            return self._changed[path]
        with _blaming(path):
            return path.read_bytes().decode("utf-8-sig") if path.exists() else ""

    def write(self, path: Path, text: str) -> None:
        """An empty text deletes the file."""
        if text != self.read(path):
            self._changed[path] = text

    @contextmanager
    def editing(self, path: Path) -> Iterator[Document]:
        """JSON or TOML, by the file's name. A `ValueError` in the block is blamed on the file."""
        text = self.read(path)
        with _blaming(path):
            document, render = (_toml if path.suffix == ".toml" else _json)(text)
            before = render()
            yield document
            if (after := render()) != before:
                self.write(path, after if after.strip() != "{}" or path.is_symlink() else "")

    def put(self, place: Place, name: str, entry: dict[str, Any]) -> None:
        """Add a table, or set these keys in it."""
        keys = (*place.keys, name)
        with self.editing(place.path) as document:
            above = (lookup(document, *keys[:depth]) for depth in range(1, len(keys)))
            is_new = lookup(document, *keys) is None
            if place.path.suffix != ".toml" or not is_new or any(map(_is_closed, above)):
                found = table(document, *keys)
                found.update({key: it for key, it in entry.items() if found.get(key) != it})
                return
        # At the end, since tomlkit would put it among dotted keys, or under another's comment.
        nested = reduce(lambda inner, key: {key: inner}, reversed(keys), entry)
        text = self.read(place.path)
        self.write(place.path, _toml(f"{text}\n{tomlkit.dumps(nested)}".lstrip())[1]())

    def save(self) -> list[Path]:
        for path, text in self._changed.items():
            with _blaming(path):
                _save(path, text)
        return list(self._changed)


def table(document: Document, *keys: str) -> Document:
    """The table under these keys, which is made if it is missing."""
    for key in keys:
        document = document.setdefault(key, {})
        if not isinstance(document, dict):
            raise ValueError(f"expected names and values under {key}")
    return document


def lookup(document: Any, *keys: str) -> Any:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def drop(document: Document, first: str, *rest: str) -> None:
    """Remove a key, and each table above it that holds nothing else."""
    value = document[first]
    if rest:
        drop(value, *rest)
        if not _is_spent(value):
            return
    if isinstance(value, Table) and re.search(r"^\s*#", value.as_string(), re.MULTILINE):
        # tomlkit gives a table the comments that follow it, which are about the next one.
        for key in list(value):
            drop(value, key)
        value.comment(_DROPPED)
    else:
        del document[first]


def _is_closed(value: Any) -> bool:
    """No header can add to it."""
    return isinstance(value, InlineTable) or not isinstance(value, dict | None)


def _is_spent(value: Any) -> bool:
    return all(isinstance(it, Table) and _DROPPED in it.trivia.comment for it in value.values())


def _toml(text: str) -> tuple[Document, Callable[[], str]]:
    document = tomlkit.parse(text)
    newline = "\r\n" if "\r\n" in text else "\n"

    def render() -> str:
        lines = _DROPPED_HEADER.sub("", document.as_string()).rstrip()
        return lines and re.sub(r"\r?\n", newline, f"{lines}\n")

    return document, render


def _json(text: str) -> tuple[Document, Callable[[], str]]:
    document = json.loads(text.strip() or "{}")
    if not isinstance(document, dict):
        raise ValueError("expected an object")
    indent = found[0] if (found := re.search(r"^[ \t]+", text, re.MULTILINE)) else "  "
    return document, lambda: json.dumps(document, indent=indent, ensure_ascii=False) + "\n"


def _save(path: Path, text: str) -> None:
    if text or path.is_symlink():
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path.resolve(), text, path.stat().st_mode if path.exists() else 0o600)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} was left as it is: {error}") from None
