"""The files that `publish` commits, and the git settings that it may trust.

A runner copies a clone's settings before its first agent starts. In any other clone an earlier
agent may have written them, so only the user's global ones count, and GitHub names the remote.
"""

import base64
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from bot.client.state_folder import state_folder
from bot.git.branches import number_in
from bot.git.clone import TRACKING, Clone, settings_of
from bot.git.command import Git, GitError, Setting
from bot.git.worktree import Worktree

_OF_A_REMOTE = ("remote.", "url.", "credential.")
_ONLY_DATA = re.compile(r"core\.(filemode|symlinks|ignorecase|autocrlf|eol|excludesfile)")
"""The clone's own settings that describe its files, and name no program and no remote."""
_FILTER = re.compile(r"filter\.(?!lfs\.).*")
"""Even the user's own runs among the agent's files, and may be a script there, or import one."""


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
            return cls(_with(tree, tree.clone.settings), True, repo)
        _require_own(tree, directory.resolve())
        kept = [it for it in tree.clone.settings if _ONLY_DATA.fullmatch(it[0])]
        users = await settings_of(Path(tree.path.anchor))
        settings = [it for it in users if not it[0].startswith(_OF_A_REMOTE)] + kept
        return cls(_with(tree, settings), False, repo)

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

    async def require_unfiltered(self) -> None:
        """Without its filter, git-crypt's file would be pushed in the clear, and LFS's be lost."""
        clone, path = self.tree.clone, self.tree.path
        defined = {key.split(".")[1] for key, _ in await settings_of(clone.root) if _is_filter(key)}
        changed = await self.tree.changes() if defined else ""
        listed = ("check-attr", "-z", "--stdin", "filter")
        async with clone.isolated(path) as git:
            attributes = clone.git_dir / "info/attributes"
            Path(git.variables["GIT_DIR"], "info/attributes").symlink_to(attributes)
            fields = (await git(*listed, stdin=changed)).split("\0")
        for name, driver in zip(fields[::3], fields[2::3], strict=False):
            if driver in defined and os.path.lexists(path / name):  # A deletion needs none.
                raise GitError(
                    f"{name} needs the git filter {driver}, which this tool does not run. "
                    "Commit and push with git, or hand off as released."
                )

    async def is_on(self, branch: str, sha: str) -> bool:
        """Whether the origin's branch held the commit when it was last fetched."""
        with suppress(GitError):
            await self.tree.clone.plumbing()("merge-base", "--is-ancestor", sha, TRACKING + branch)
            return True
        return False

    async def leave(self, default: str, branch: str) -> None:
        """Work that was begun on the default branch is committed to the item's own."""
        if self.pinned:
            return
        _require_own(self.tree, self.tree.path)
        git, current = Git(self.tree.path), ""
        with suppress(GitError):  # The head is detached.
            current = await git("symbolic-ref", "HEAD")
        name = current.removeprefix("refs/heads/")
        is_anothers = name != branch and number_in(name) is not None
        if is_anothers or (name == default and await self.tree.clone.commit_of(f"heads/{branch}")):
            raise GitError(
                f"{name} is checked out, and this item's branch is {branch}. Switch to it."
            )
        if name == default:
            await git("update-ref", f"refs/heads/{branch}", "HEAD", "")
            await git("symbolic-ref", "HEAD", f"refs/heads/{branch}")


def _with(tree: Worktree, settings: Sequence[Setting]) -> Worktree:
    safe = [it for it in settings if not _FILTER.fullmatch(it[0])]
    return replace(tree, clone=replace(tree.clone, settings=safe))


def _is_filter(key: str) -> bool:
    return key.startswith("filter.") and key.endswith((".clean", ".process"))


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
