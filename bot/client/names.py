"""Reading the names of actors, repositories and items. The current clone can complete them."""

import re
from collections.abc import Sequence
from pathlib import Path

from bot.git.as_user import git
from contracts.core.base import InputError
from contracts.core.refs import REPO_NAME, ItemRef

_REPO = re.compile(rf"(?:\w[\w+]*://[^/\s]+/|[\w.@-]+:)?(?P<name>{REPO_NAME})/?", re.ASCII)


def read_actor(text: str | None) -> str | None:
    return (text or "").strip().lower().removeprefix("@") or None


def read_repo(text: str | None) -> str:
    """`owner/name` in lower case, from that, a URL, or with no text the current clone."""
    if repo := (clone_repo() if text is None else _repo_in(text)):
        return repo
    cause = "This is not a clone from GitHub." if text is None else f"{text!r} is no repository."
    raise InputError(f"{cause} Name one as `owner/name`.")


def read_repos(texts: Sequence[str]) -> list[str]:
    """With none named, the current clone's, if this is one."""
    if texts:
        return list(dict.fromkeys(map(read_repo, texts)))
    return [here] if (here := clone_repo()) else []


def read_item(text: str) -> ItemRef:
    number = text.strip().removeprefix("#")
    if not number.isdecimal():
        return ItemRef.parse(text)
    if here := clone_repo():
        return ItemRef.parse(f"#{number}", here)
    raise InputError(f"This is not a clone from GitHub. Name the item as `owner/name#{number}`.")


def clone_repo() -> str | None:
    """The repository that the current directory is a clone of. A fork's issues are upstream."""
    for remote in ("upstream", "origin"):
        url = git(Path(), "config", "--get", f"remote.{remote}.url").stdout.strip()
        if ":" in url and (repo := _repo_in(url)):
            return repo
    return None


def clone_root() -> Path:
    """The top of the current clone, as a relative path. Outside one, the current directory."""
    return Path(git(Path(), "rev-parse", "--show-cdup").stdout.strip())


def _repo_in(text: str) -> str | None:
    match = _REPO.fullmatch(text.strip().rstrip("/").removesuffix(".git"))
    return match["name"].lower() if match else None
