"""Git's objects, byte for byte, so that an id made in memory is the one that a clone sees."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Self

Files = dict[str, str]
Keep = Callable[[str, bytes], str]
"""Takes an object's kind and content, and gives its id."""

PLAIN, FOLDER, SUBMODULE = "100644", "40000", "160000"
_BAD_PATH = re.compile(r"(^|/)(\.{0,2}|\.git)(/|\Z)|[\0\ud800-\udfff]", re.IGNORECASE)


class Special(str):
    """A file that its text does not fully describe: binary, executable, a link or a submodule."""

    mode: str
    data: bytes

    def __new__(cls, mode: str, data: bytes) -> Self:
        self = super().__new__(cls, data.decode(errors="replace"))
        self.mode, self.data = mode, data
        return self

    def encode(self, encoding: str = "utf-8", errors: str = "strict") -> bytes:
        return self.data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Special) and (self.mode, self.data) == (other.mode, other.data)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.data)


def file_of(mode: str, data: bytes) -> str:
    text = data.decode(errors="replace")
    return text if mode == PLAIN and text.encode() == data else Special(mode, data)


def mode_of(content: str | Files) -> str:
    if isinstance(content, dict):
        return FOLDER
    return content.mode if isinstance(content, Special) else PLAIN


def framed(kind: str, content: bytes) -> bytes:
    return f"{kind} {len(content)}\0".encode() + content


def object_id(kind: str, content: bytes) -> str:
    return hashlib.sha1(framed(kind, content), usedforsecurity=False).hexdigest()


def content_id(content: str | Files, keep: Keep = object_id) -> str:
    """The id of a blob or a tree. `keep` sees it, and every object in it."""
    if isinstance(content, str):
        return str(content) if mode_of(content) == SUBMODULE else keep("blob", content.encode())
    names = entries(content)
    order = sorted(names, key=lambda name: _bytes(name + "/" * isinstance(names[name], dict)))
    return keep("tree", b"".join(_row(name, names[name], keep) for name in order))


def _row(name: str, content: str | Files, keep: Keep) -> bytes:
    if keep is object_id and isinstance(content, str):
        return _file_row(name, content)
    return _bytes(f"{mode_of(content)} {name}\0") + bytes.fromhex(content_id(content, keep))


@lru_cache(4096)
def _file_row(name: str, text: str) -> bytes:
    """Most of a commit's files are its parent's."""
    return _bytes(f"{mode_of(text)} {name}\0") + bytes.fromhex(content_id(text))


def entries(files: Files) -> dict[str, str | Files]:
    """What lies directly in a directory, by name."""
    folders: dict[str, Files] = {}
    for path, text in files.items():
        name, _, rest = path.partition("/")
        folders.setdefault(name, {})[rest] = text
    return {name: folders[name].get("", folders[name]) for name in sorted(folders)}


def misfit(files: Files, new: Iterable[str]) -> str | None:
    """A path that no tree can hold: a new one is malformed, or any is a file and a directory."""
    parents = {path.rpartition("/")[0] + "/" for path in files if "/" in path}
    folders = {path[: slash.start()] for path in parents for slash in re.finditer("/", path)}
    return min([*(folders & files.keys()), *filter(_BAD_PATH.search, new)], default=None)


def _bytes(name: str) -> bytes:
    return name.encode(errors="surrogateescape")
