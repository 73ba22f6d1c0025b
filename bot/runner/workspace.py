"""What the runners of one clone keep on disk, and the locks that keep them apart.

The system frees the lock of a runner that is killed, so a free lock means that no runner is there.
"""

import asyncio
import fcntl
import secrets
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from bot.git.clone import Clone
from bot.git.worktree import Worktree
from bot.runner import process_tree
from contracts.core.base import InputError

LOGS_KEEP = 30 * 24 * 3600
"""Seconds."""


class Busy(Exception):
    """Another run has the worktree."""


class Workspace:
    def __init__(self, clone: Clone) -> None:
        self.clone, self._folder = clone, clone.folder
        try:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            for name in ("locks", "logs", "notes"):
                (self._folder / name).mkdir(exist_ok=True)
            self._id = self._read_id()
        except OSError as error:
            raise InputError(
                f"Cannot write to {self._folder} ({error.strerror}). Set XDG_STATE_HOME."
            ) from None

    def new_session(self, number: int) -> str:
        return f"{self._id}-{number}-{secrets.token_hex(3)}"

    def has_made(self, session: str, number: int) -> bool:
        """Whether the session is one of those that ran in this worktree."""
        return session.startswith(f"{self._id}-{number}-")

    def log(self, number: int) -> Path:
        stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime())
        return self._folder / "logs" / f"{number}-{stamp}-{secrets.token_hex(2)}.log"

    def notes(self, number: int) -> Path:
        return self._folder / "notes" / str(number)

    def starts(self, actor: str) -> Path:
        return self._folder / f"starts-{actor}"

    def worktrees(self) -> list[int]:
        return sorted(int(path.name) for path in self._folder.iterdir() if path.name.isdecimal())

    def worktree(self, number: int) -> Worktree:
        return Worktree.of_item(self.clone, number)

    def is_free(self, number: int) -> bool:
        with suppress(Busy), self._lock(str(number)):
            return True
        return False

    @asynccontextmanager
    async def hold(self, number: int) -> AsyncIterator[str]:
        """Have a worktree to ourselves, or raise `Busy`. Yields the mark for its processes."""
        with self._lock(str(number)) as file:
            # If a runner was killed together with its guard, its agent is still there.
            if (left := file.read()) and not await asyncio.to_thread(process_tree.stop, left):
                raise Busy
            file.truncate(0)
            file.write(mark := secrets.token_hex(16))
            file.flush()
            yield mark

    @asynccontextmanager
    async def changing_the_clone(self) -> AsyncIterator[None]:
        """Git fails, and does not wait, when two commands want one of its files."""
        with (self._folder / "locks" / "clone").open("a") as file:
            while not _try_lock(file):
                await asyncio.sleep(0.02)
            yield

    def drop_old_logs(self) -> None:
        for log in (self._folder / "logs").iterdir():
            with suppress(FileNotFoundError):
                if log.stat().st_mtime < time.time() - LOGS_KEEP:
                    log.unlink()

    @contextmanager
    def _lock(self, name: str) -> Iterator[TextIO]:
        with (self._folder / "locks" / name).open("a+") as file:
            if not _try_lock(file):
                raise Busy
            file.seek(0)
            yield file

    def _read_id(self) -> str:
        """Random, since two machines can have a clone at the same path."""
        with (self._folder / "id").open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            if not (found := file.read()):
                file.write(found := secrets.token_hex(4))
            return found


def _try_lock(file: TextIO) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False
