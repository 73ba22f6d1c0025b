"""Just enough git: commits that hold whole trees of text, their ancestry, diffs and merges."""

from __future__ import annotations

import difflib
import io
import itertools
from collections.abc import Container
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.sandbox.clock import Stamp
from bot.sandbox.objects import Files as Files
from bot.sandbox.objects import Special, misfit
from bot.sandbox.objects import content_id as content_id
from bot.sandbox.objects import entries as entries

if TYPE_CHECKING:
    from bot.sandbox.model import Account


@dataclass(frozen=True)
class Signature:
    name: str
    email: str
    date: Stamp
    account: Account | None  # whoever has that address


@dataclass(eq=False, repr=False, kw_only=True)
class Commit:
    sha: str
    tree: str
    parents: list[Commit]
    files: Files
    message: str
    authored: Signature
    committed: Signature
    sequence: int
    raw: bytes = b""  # the git object, unless git brought it and so has it

    @property
    def committed_at(self) -> Stamp:
        return self.committed.date


@dataclass(frozen=True)
class Change:
    path: str
    status: str
    before: str = ""
    after: str = ""
    previous_path: str | None = None

    @property
    def additions(self) -> int:
        return self._lines_marked("+")

    @property
    def deletions(self) -> int:
        return self._lines_marked("-")

    @property
    def patch(self) -> str:
        lines = difflib.unified_diff(self.before.splitlines(), self.after.splitlines(), lineterm="")
        return "\n".join(list(lines)[2:])

    def _lines_marked(self, mark: str) -> int:
        return sum(line.startswith(mark) for line in self.patch.splitlines())


def content_at(files: Files, path: str) -> str | Files | None:
    """The text of a file, or the files under a directory."""
    if not path or path in files:
        return files.get(path, files)
    folder = path.rstrip("/") + "/"
    inside = {name[len(folder) :]: text for name, text in files.items() if name.startswith(folder)}
    return inside or None


def history(tip: Commit) -> list[Commit]:
    """The commit and its ancestors, newest first."""
    seen, pending = {tip}, [tip]
    while pending:
        unseen = set(pending.pop().parents) - seen
        seen |= unseen
        pending += unseen
    return sorted(seen, key=lambda commit: -commit.sequence)


def between(base: Commit, head: Commit) -> list[Commit]:
    """What `head` adds to `base`, oldest first."""
    shared = set(history(base))
    return [commit for commit in reversed(history(head)) if commit not in shared]


def merge_base(one: Commit, other: Commit) -> Commit | None:
    theirs = set(history(other))
    return next((commit for commit in history(one) if commit in theirs), None)


def touches(commit: Commit, path: str) -> bool:
    content = content_at(commit.files, path)
    earlier = [content_at(parent.files, path) for parent in commit.parents] or [None]
    return content not in earlier


def diff(old: Files, new: Files) -> list[Change]:
    """A file that moved with its text unchanged is a rename."""
    removed = {path: text for path, text in old.items() if path not in new}
    changes = []
    for path, text in new.items():
        if path in old:
            changes += [Change(path, "modified", old[path], text)] if old[path] != text else []
        elif source := next((gone for gone in removed if removed[gone] == text), None):
            changes.append(Change(path, "renamed", removed.pop(source), text, source))
        else:
            changes.append(Change(path, "added", after=text))
    changes += [Change(path, "removed", before=text) for path, text in removed.items()]
    return sorted(changes, key=lambda change: change.path)


def proposed(base: Commit, head: Commit) -> list[Change]:
    """The three-dot diff that a pull request shows."""
    return diff(_common_files(base, head), head.files)


def merged_files(ours: Commit, theirs: Commit, settled: Container[str] = ()) -> Files | None:
    """None is a conflict: both sides changed one place differently, and nobody settled it."""
    common = _common_files(ours, theirs)
    merged = {}
    for path in ours.files | theirs.files:
        was, mine, yours = common.get(path), ours.files.get(path), theirs.files.get(path)
        text = yours if mine == was else mine
        is_contested = len({was, mine, yours}) == 3 and path not in settled
        if is_contested and (text := _merged_text(was, mine, yours)) is None:
            return None
        if text is not None:
            merged[path] = text
    is_new_layout = merged.keys() not in (ours.files.keys(), theirs.files.keys())
    return None if is_new_layout and misfit(merged, ()) else merged


def _merged_text(was: str | None, mine: str | None, yours: str | None) -> str | None:
    """As in git, edits merge if an unchanged line lies between them."""
    if was is None or mine is None or yours is None:
        return None
    if any(isinstance(text, Special) or "\0" in text for text in (was, mine, yours)):
        return None
    lines = _lines(was)
    edits = sorted(_edits(lines, _lines(mine)) | _edits(lines, _lines(yours)))
    if any(start <= end for (_, end, _), (start, _, _) in itertools.pairwise(edits)):
        return None
    for start, end, text in reversed(edits):
        lines[start:end] = [text]
    return "".join(lines)


def _edits(old: list[str], new: list[str]) -> set[tuple[int, int, str]]:
    """Each range of the old lines that changes, and its new text."""
    steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return {(i, j, "".join(new[m:n])) for kind, i, j, m, n in steps if kind != "equal"}


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="\n").readlines()


def _common_files(one: Commit, other: Commit) -> Files:
    common = merge_base(one, other)
    return common.files if common else {}
