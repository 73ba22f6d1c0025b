"""An item's worktree. Nothing here discards a commit or a file that the origin lacks."""

import asyncio
import os
import shutil
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Self

from bot.git.branches import branch_for
from bot.git.clone import TRACKING, Clone
from bot.git.command import Git, GitError


@dataclass(frozen=True)
class Worktree:
    clone: Clone
    path: Path

    @classmethod
    def of_item(cls, clone: Clone, number: int) -> Self:
        return cls(clone, clone.folder / str(number))

    @classmethod
    async def containing(cls, directory: Path, state: Path) -> Self:
        """One of the runner's is known by its place, since an agent can rewrite its `.git`."""
        directory = directory.resolve()
        # Outermost first, or a repository could ship a copy of settings for us to trust.
        for path in reversed((directory, *directory.parents)):
            ours = path.name.isdecimal() and path.parts[-4:-2] == (state.name, "runs")
            if ours and (pinned := Clone.pinned_in(path.parent)):
                return cls(pinned, path)
        clone = await Clone.find(directory, state)
        return cls(clone, clone.root)

    @property
    def branch(self) -> str:
        """Of an item's worktree."""
        return branch_for(int(self.path.name))

    async def head(self) -> str:
        return await self._plumbing()("rev-parse", "--verify", "HEAD")

    async def create(self, start: str) -> None:
        """Unless it exists. A branch that outlived its worktree is taken up as it stands."""
        if not self.path.exists():
            if stale := self._git_dir():
                shutil.rmtree(stale)
            if not await self.clone.commit_of(self._ref):
                await self.clone.move({self._ref: start, self._published: start})
            await self.clone.plumbing()(
                "worktree", "add", "--no-checkout", str(self.path), self.branch
            )
        # Whoever prepares it has it alone, so these are from a git that was killed.
        for lock in (
            *self._index().parent.glob("*.lock"),
            self.clone.git_dir / f"{self._ref}.lock",
        ):
            lock.unlink(missing_ok=True)

    async def track(self, branch: str) -> None:
        """Make a plain `git push` or `git pull` go to this branch of the origin."""
        git = self.clone.plumbing()
        await git("config", f"branch.{self.branch}.remote", "origin")
        await git("config", f"branch.{self.branch}.merge", f"refs/heads/{branch}")

    async def catch_up(self, target: str) -> bool:
        """Check out the origin's commit. False if local work is in the way, and so stays."""
        head = await self.head()
        async with self._isolated() as git:
            if not self._index().exists():
                await git("read-tree", "--reset", "-u", head)
            if head == target:
                return True
            if await self._on_another_branch() or await self._unpushed(head, target):
                return False
            try:
                await git("update-index", "-q", "--ignore-submodules", "--refresh")
                await git("read-tree", "-m", "-u", head, target)
            except GitError:
                return False
        await self.clone.move({self._ref: target, self._published: target})
        return True

    async def set_aside_for(self, target: str) -> None:
        """Check out this commit whatever is in the way. That is kept in `refs/wakeline/aside`."""
        kept = {await self.commit_all("Set aside", ("Wakeline", "wakeline@localhost"))}
        kept |= {await self.clone.commit_of(self._ref) or target}
        await self.clone.move(
            {f"refs/wakeline/aside/{self.path.name}-{it[:12]}": it for it in kept}
        )
        async with self._isolated() as git:
            await git("read-tree", "--reset", "-u", target)
        await self._plumbing()("symbolic-ref", "HEAD", self._ref)
        await self.clone.move({self._ref: target, self._published: target})

    async def changes(self) -> str:
        """The paths that `commit_all` would add, each ended by a NUL."""
        async with self._isolated() as git:
            return await _changes(git)

    async def commit_all(self, message: str, author: tuple[str, str] | None = None) -> str:
        """Commit every change that is not ignored, if there is one. Returns the head."""
        head = await self.head()
        who = ("-c", f"user.name={author[0]}", "-c", f"user.email={author[1]}") if author else ()
        merged = await self._merging()
        async with self._isolated() as git:
            # `git add` would run `git status` in a nested repository, by that one's own settings.
            changes = await _changes(git)
            await git(
                "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=changes
            )
            tree = await git("write-tree")
            if not merged and tree == await git("rev-parse", f"{head}^{{tree}}"):
                return head
            signs = await git("config", "--type=bool", "--default=false", "commit.gpgsign")
            flags = [f"-p{parent}" for parent in (head, *merged)] + ["-S"] * (signs == "true")
            commit = await git(*who, "commit-tree", *flags, tree, stdin=message)
        await self._plumbing()("update-ref", "-m", "commit", "HEAD", commit, head)
        if merged:
            await self._plumbing()("update-ref", "-d", "MERGE_HEAD")
        return commit

    async def push_work(self, branch: str) -> bool:
        """Push the item's local branch to this one, if it has commits that the origin lacks."""
        if (tip := await self.clone.commit_of(self._ref)) is None:
            return False
        if pushes := await self._unpushed(tip):
            await self.clone.push(tip, branch)
        await self.clone.move({self._published: tip})
        return pushes

    async def holds_work(self) -> bool:
        """Whether removing it would lose anything but ignored files."""
        head = await self.head()
        tips = {head, await self.clone.commit_of(self._ref) or head}
        has_submodules = (self._index().parent / "modules").exists()
        if has_submodules or any([await self._unpushed(tip) for tip in tips]):
            return True
        async with self._isolated() as git:
            staged = ("diff-index", "--cached", "--name-only", head)
            return self._index().exists() and bool(await _changes(git) or await git(*staged))

    async def remove(self) -> None:
        """With its branch. Ask `holds_work` first."""
        git_dir, git = self._index().parent, self.clone.plumbing()
        # Moved first, since one that is half deleted would seem to hold changes.
        trash = self.clone.folder / "trash"
        trash.mkdir(exist_ok=True)
        self.path.rename(mkdtemp(dir=trash))
        shutil.rmtree(git_dir)
        await git("update-ref", "-d", self._published)
        with suppress(GitError):  # Git refuses while someone has it checked out.
            await git("branch", "--delete", "--force", self.branch)
        await asyncio.to_thread(shutil.rmtree, trash, ignore_errors=True)

    @property
    def _ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def _published(self) -> str:
        """What the origin last had. It outlasts a force-push, and the branch's deletion."""
        return f"refs/wakeline/published/{self.path.name}"

    async def _unpushed(self, tip: str, *also_pushed: str) -> bool:
        published = await self.clone.commit_of(self._published)
        pushed = (f"--glob={TRACKING}*", *also_pushed, *filter(None, [published]))
        return bool(await self.clone.plumbing()("rev-list", "-1", tip, "--not", *pushed, "--"))

    async def _on_another_branch(self) -> bool:
        return await self._plumbing()("rev-parse", "--symbolic-full-name", "HEAD") != self._ref

    async def _merging(self) -> list[str]:
        with suppress(GitError):
            return [await self._plumbing()("rev-parse", "--verify", "--quiet", "MERGE_HEAD")]
        return []

    def _git_dir(self) -> Path | None:
        """As the clone records it, whatever the worktree's own `.git` says."""
        for record in self.clone.git_dir.glob("worktrees/*/gitdir"):
            with suppress(FileNotFoundError):
                named = record.parent / os.fsdecode(record.read_bytes()).strip()
                if named.parent.resolve() == self.path:
                    return record.parent
        return self.clone.git_dir if self.path == self.clone.root else None

    def _index(self) -> Path:
        if (git_dir := self._git_dir()) is None:
            raise GitError(f"{self.path} is no worktree of {self.clone.root}. Move it away.")
        return git_dir / "index"

    def _plumbing(self) -> Git:
        return self.clone.plumbing(self._index().parent)

    def _isolated(self) -> AbstractAsyncContextManager[Git]:
        return self.clone.isolated(self.path, self._index())


async def _changes(git: Git) -> str:
    """The paths that differ from the index, each ended by a NUL."""
    return await git("ls-files", "-z", "--modified", "--others", "--exclude-standard")
