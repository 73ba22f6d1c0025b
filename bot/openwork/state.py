"""What the last listing saved. It holds names and times only, and losing it loses no work."""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from bot.client.state_folder import state_folder
from bot.config.files import replace_file

FORMAT = 1


class Scope(NamedTuple):
    """`--as` and `--repo`, as typed."""

    actor: str | None = None
    repos: tuple[str, ...] = ()

    @property
    def options(self) -> list[str]:
        actor = ["--as", self.actor] if self.actor else []
        return actor + [word for repo in self.repos for word in ("--repo", repo)]

    @property
    def path(self) -> Path:
        """One file for each list that differs, told without loading settings or running git."""
        env, here = os.environ, Path.cwd()
        actor = (self.actor or env.get("WAKELINE_ACTOR", "")).strip().lower().removeprefix("@")
        who = actor or env.get("GH_TOKEN") or env.get("GITHUB_TOKEN")
        repos = sorted(map(str.lower, self.repos)) or env.get("WAKELINE_REPOS")
        dotenv = _found(r"(?:WAKELINE_(?:ACTOR|REPOS)|GITHUB_API_URL|GH_TOKEN)\b.*", here / ".env")
        key = json.dumps([env.get("GITHUB_API_URL"), who, repos or _remotes(here), dotenv])
        return state_folder() / f"open-work-{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"


def _remotes(here: Path) -> list[str]:
    """They are the same in every worktree and every clone of a repository."""
    return _found(r"^\s*url\s*=.*[:/](.+/.+?)(?:\.git)?/?$", common_git_dir(here) / "config")


def common_git_dir(here: Path) -> Path:
    folder = next((at / ".git" for at in (here, *here.parents) if (at / ".git").exists()), here)
    for named in _found(r"^gitdir: (.+)", folder):
        folder = folder.parent / named
    for named in _found(r".+", folder / "commondir"):
        folder /= named
    return folder.resolve()


def _found(pattern: str, path: Path) -> list[str]:
    with suppress(OSError):
        if path.is_file():
            return re.findall(pattern, path.read_text("utf-8", "replace"), re.MULTILINE)
    return []


class State:
    """Times are Unix seconds by GitHub's clock, but for `tried_at`, which is by this machine's."""

    def __init__(self, saved: dict[str, Any]) -> None:
        self._saved = saved
        self.tried_at = float(saved.get("tried_at", 0))
        self.clock_offset = float(saved.get("clock_offset", 0))
        self.overdue_at = _times(saved.get("overdue_at", {}))
        self.noticed = _times(saved.get("noticed", {}))
        """The items that the last idle check found overdue, and since when."""
        self.blocked_at = _times(saved.get("blocked_at", {}))
        self.held = {item: str(session) for item, session in saved.get("held", {}).items()}
        """The actor's running claims, and the session that holds each."""
        self.session: str | None = saved.get("session")
        self.shown = _names(saved.get("shown"))
        """The items that the actor last saw."""
        self.shown_before = _names(saved.get("shown_before"))
        """The same, as the previous session left it."""

    def now(self) -> float:
        return time.time() + self.clock_offset

    def as_json(self) -> str:
        """With the keys that a later release added."""
        known = {name: value for name, value in vars(self).items() if name != "_saved"}
        return json.dumps(self._saved | {"version": FORMAT} | known)


def _times(saved: dict[str, Any]) -> dict[str, float]:
    return {item: float(at) for item, at in saved.items()}


def _names(saved: list[Any] | None) -> list[str] | None:
    return None if saved is None else list(map(str, saved))


def read_state(path: Path) -> State:
    """A file that is missing, damaged or of another format is an empty one."""
    with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
        saved = json.loads(path.read_bytes())
        if saved.get("version") == FORMAT:
            return State(saved)
    return State({})


@contextmanager
def editing(path: Path) -> Iterator[State]:
    """Raises `OSError` if the state cannot be kept."""
    from filelock import FileLock  # It is slow to import, and most stops write nothing.

    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(path.with_suffix(".lock")):
        state = read_state(path)
        yield state
        replace_file(path, state.as_json())
