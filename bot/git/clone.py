"""A clone, and the two ways to run git in it.

An agent can write the clone's hooks and settings, and often the user's global ones. Commands that
only read or move refs run no program that those name, so they run in the clone (`plumbing`). Those
that reach the network or touch files run in an empty repository that borrows the clone's objects
(`isolated`), with a copy of the settings that was made before the first agent started.
"""

import json
import os
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from bot.config.files import replace_file
from bot.git.command import Git, GitError, Setting, without_passwords

PINNED = "git.json"
TRACKING = "refs/remotes/origin/"
_NEEDED = re.compile(
    r"remote\.origin\.(url|pushurl|proxy|promisor|partialclonefilter)|commit\.gpgsign"
    r"|(credential|http|url|protocol|ssh|user|gpg|filter|lfs)\..*"
    r"|core\.(sshcommand|askpass|autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode"
    r"|excludesfile)"
)


class Fetched(NamedTuple):
    """By full names, such as `refs/heads/main`."""

    default: str
    commits: dict[str, str]


@dataclass(frozen=True)
class Clone:
    """`folder` is outside it, and holds its worktrees and the copy of its settings."""

    root: Path
    git_dir: Path
    folder: Path
    settings: Sequence[Setting]

    @classmethod
    async def find(cls, inside: Path, state: Path) -> Self:
        """The clone that a directory belongs to. Its folder is made under `state`."""
        where = ("--path-format=absolute", "--show-toplevel", "--git-common-dir")
        root, git_dir = map(Path, (await Git(inside)("rev-parse", *where)).splitlines())
        key = sha256(os.fsencode(git_dir)).hexdigest()[:8]
        folder = state.resolve() / "runs" / f"{git_dir.parent.name}-{key}"
        pinned = cls.pinned_in(folder)
        return cls(root, git_dir, folder, pinned.settings if pinned else await settings_of(root))

    @classmethod
    def pinned_in(cls, folder: Path) -> Self | None:
        if not (folder / PINNED).is_file():
            return None
        try:
            saved = json.loads((folder / PINNED).read_text())
            settings = [(key, value) for key, value in saved["settings"]]
            return cls(Path(saved["root"]), Path(saved["git_dir"]), folder, settings)
        except (OSError, ValueError, KeyError, TypeError):
            raise GitError(f"{folder / PINNED} cannot be read. Delete it.") from None

    def pin(self) -> None:
        """Keep the settings as they were read, for this process and all later ones."""
        saved = {"root": str(self.root), "git_dir": str(self.git_dir), "settings": self.settings}
        if not (self.folder / PINNED).exists():
            replace_file(self.folder / PINNED, json.dumps(saved))

    async def changed_settings(self) -> list[str]:
        """The names of those that differ from the copy."""
        changed = set(self.settings) ^ set(await settings_of(self.root))
        return sorted({without_passwords(key) for key, _ in changed})

    @property
    def has_origin(self) -> bool:
        return "remote.origin.url" in dict(self.settings)

    def plumbing(self, git_dir: Path | None = None) -> Git:
        # A partial clone would fetch what it lacks, by the clone's own settings.
        offline = {"GIT_DIR": str(git_dir or self.git_dir), "GIT_ALLOW_PROTOCOL": "none"}
        return Git(self.git_dir, offline)

    @asynccontextmanager
    async def isolated(
        self, files: Path | None = None, index: Path | None = None
    ) -> AsyncIterator[Git]:
        with TemporaryDirectory(prefix="wakeline-git-") as empty:
            self._init_empty(Path(empty))
            variables = {
                "GIT_DIR": empty,
                "GIT_OBJECT_DIRECTORY": str(self.git_dir / "objects"),
                "GIT_CONFIG_GLOBAL": os.devnull,
                "GIT_CONFIG_NOSYSTEM": "1",
                "GIT_WORK_TREE": str(files or empty),
                "GIT_INDEX_FILE": str(index or Path(empty, "index")),
            }
            large_files = ("lfs.storage", str(self.git_dir / "lfs"))
            yield Git(files or self.root, variables, (large_files, *self.settings))

    def _init_empty(self, empty: Path) -> None:
        (empty / "refs").mkdir()
        (empty / "info").mkdir()
        (empty / "HEAD").write_text("ref: refs/heads/none\n")
        for name in ("shallow", "info/exclude"):
            if (self.git_dir / name).is_file():
                (empty / name).symlink_to(self.git_dir / name)

    async def fetch(self, *wanted: str) -> Fetched:
        """The default branch, and those of the wanted refs that the origin has."""
        known = await self.tracking()
        async with self.isolated() as git:
            listed = await git("ls-remote", "--symref", "origin", "HEAD", *wanted)
            default, tips = _read_listing(listed, wanted)
            if news := [ref for ref, sha in tips.items() if known.get(_tracking(ref)) != sha]:
                tips |= await _download(git, news, known.values())
        await self.move(
            {_tracking(ref): tips[ref] for ref in news if ref.startswith("refs/heads/")}
        )
        return Fetched(default, tips)

    async def push(self, sha: str, branch: str) -> None:
        """Never by force, and nothing but this branch."""
        async with self.isolated() as git:
            await git("push", "--quiet", "origin", f"{sha}:refs/heads/{branch}")
        await self.move({TRACKING + branch: sha})

    async def tracking(self) -> dict[str, str]:
        listed = await self.plumbing()(
            "for-each-ref", "--format=%(refname) %(objectname)", TRACKING
        )
        return dict(line.split(" ") for line in listed.splitlines())

    async def commit_of(self, ref: str) -> str | None:
        try:
            return await self.plumbing()("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
        except GitError:
            return None

    async def move(self, refs: dict[str, str]) -> None:
        if refs:
            lines = "".join(f"update {ref}\0{sha}\0\0" for ref, sha in refs.items())
            await self.plumbing()("update-ref", "--no-deref", "--stdin", "-z", stdin=lines)


async def settings_of(root: Path) -> list[Setting]:
    """Without those of the environment, which every command inherits anyway."""
    fields = (await Git(root)("config", "--list", "--show-scope", "-z")).split("\0")
    scoped = zip(fields[::2], fields[1::2], strict=False)
    entries = (entry.partition("\n") for scope, entry in scoped if scope != "command")
    return [
        (key, value if cut else "true") for key, cut, value in entries if _NEEDED.fullmatch(key)
    ]


def _read_listing(listed: str, wanted: Sequence[str]) -> Fetched:
    rows = [line.split("\t") for line in listed.splitlines()]
    head = [value for value, ref in rows if ref == "HEAD"]
    if len(head) != 2:
        raise GitError("The origin has no default branch. Push a first commit to it.")
    default = head[0].removeprefix("ref: ")
    return Fetched(default, {default: head[1]} | {ref: sha for sha, ref in rows if ref in wanted})


async def _download(git: Git, refs: Sequence[str], have: Iterable[str]) -> dict[str, str]:
    # Git tells the origin which commits its refs hold, and is sent only the rest.
    held = "".join(f"{sha} refs/have/{sha}\n" for sha in sorted(set(have)))
    Path(git.variables["GIT_DIR"], "packed-refs").write_text(held)
    await git(
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-recurse-submodules",
        "origin",
        *(f"{it}:{it}" for it in refs),
    )
    return dict(zip(refs, (await git("rev-parse", *refs)).split(), strict=True))


def _tracking(ref: str) -> str:
    return TRACKING + ref.removeprefix("refs/heads/")
