"""The files that `publish` commits, and the git settings that it may trust.

A runner copies a clone's settings before its first agent starts. In any other clone an earlier
agent may have written them, so only the user's global ones count, and GitHub names the remote.
"""

import base64
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from bot.client.state_folder import state_folder
from bot.git.clone import Clone, settings_of
from bot.git.command import Git, GitError
from bot.git.worktree import Worktree

_OF_A_REMOTE = ("remote.", "url.", "credential.")
_ONLY_DATA = ("core.filemode", "core.symlinks", "core.ignorecase", "core.autocrlf", "core.eol")
"""The clone's own settings that describe its files, and name no program and no place."""


@dataclass(frozen=True)
class Checkout:
    """`repo` is what the clone's remotes say, which guards against a slip and no more."""

    tree: Worktree
    pinned: bool
    repo: str | None = None

    @classmethod
    async def at(cls, directory: Path, repo: str | None) -> Self:
        tree = await Worktree.containing(directory, state_folder())
        if tree.path.parent == tree.clone.folder:
            return cls(tree, pinned=True)
        _require_own(tree, directory.resolve())
        kept = [it for it in tree.clone.settings if it[0] in _ONLY_DATA]
        users = await settings_of(Path(tree.path.anchor))
        settings = [it for it in users if not it[0].startswith(_OF_A_REMOTE)] + kept
        return cls(replace(tree, clone=replace(tree.clone, settings=settings)), False, repo)

    def toward(self, url: str, token: str) -> Clone:
        """The clone, ready to push. `url` is what GitHub gave for the item's repository."""
        if self.pinned:
            return self.tree.clone
        basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        remote = [
            ("remote.origin.url", url),
            ("http.followRedirects", "false"),
            (f"http.{url}.extraHeader", f"Authorization: Basic {basic}"),
        ]
        return replace(self.tree.clone, settings=(*self.tree.clone.settings, *remote))

    async def leave(self, default: str, branch: str) -> None:
        """Work that was begun on the default branch is committed to the item's own."""
        if self.pinned:
            return
        _require_own(self.tree, self.tree.path)
        git, current = Git(self.tree.path), ""
        with suppress(GitError):  # The head is detached.
            current = await git("symbolic-ref", "HEAD")
        if current == f"refs/heads/{default}":
            await git("update-ref", f"refs/heads/{branch}", "HEAD", "")
            await git("symbolic-ref", "HEAD", f"refs/heads/{branch}")


def _require_own(tree: Worktree, directory: Path) -> None:
    """`core.worktree`, or a rewritten `.git`, would point git at other files or another clone."""
    nearest = next((it for it in (directory, *directory.parents) if (it / ".git").exists()), None)
    if nearest != tree.path or not _belongs(tree.path / ".git", tree.clone.git_dir.resolve()):
        raise GitError(f"The git settings in {directory} point to another place.")


def _belongs(dot_git: Path, git_dir: Path) -> bool:
    """It is the clone's own folder, or names a worktree's record that names it in return."""
    if dot_git.is_dir():
        return dot_git == git_dir
    record = _named_in(dot_git)
    listed = record.parent == git_dir / "worktrees" and (record / "gitdir").is_file()
    return listed and _named_in(record / "gitdir") == dot_git


def _named_in(file: Path) -> Path:
    return (file.parent / os.fsdecode(file.read_bytes()).removeprefix("gitdir:").strip()).resolve()
