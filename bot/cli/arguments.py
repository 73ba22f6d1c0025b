"""The arguments that many commands share."""

import re
import subprocess
from pathlib import Path
from typing import Annotated

import typer

from contracts.core.base import InputError
from contracts.core.refs import REPO_NAME, ItemRef

OptionalRepoArgument = Annotated[
    str | None,
    typer.Argument(metavar="[REPO]", help="owner/name, or its URL. Default: this clone's."),
]
ItemArgument = Annotated[
    str, typer.Argument(metavar="ITEM", help="owner/name#12, a URL, or 12 inside a clone.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SinceOption = Annotated[
    str, typer.Option("--since", metavar="WHEN", help="Such as 30d, 2w, 1 Nov or 2026-11-01.")
]

_REPO = re.compile(rf"(?:\w[\w+]*://[^/\s]+/|[\w.@-]+:)?(?P<name>{REPO_NAME})/?", re.ASCII)


def read_repo(text: str | None) -> str:
    """`owner/name` in lower case, from that, a URL, or with no text the current clone."""
    if repo := (clone_repo() if text is None else _repo_in(text)):
        return repo
    cause = "This is not a clone from GitHub." if text is None else f"{text!r} is no repository."
    raise InputError(f"{cause} Name one as `owner/name`.")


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
        url = _git("config", "--get", f"remote.{remote}.url")
        if ":" in url and (repo := _repo_in(url)):
            return repo
    return None


def clone_root() -> Path:
    """The top of the current clone, as a relative path. Outside one, the current directory."""
    return Path(_git("rev-parse", "--show-cdup"))


def _git(*args: str) -> str:
    try:
        return subprocess.run(["git", *args], capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        return ""


def _repo_in(text: str) -> str | None:
    match = _REPO.fullmatch(text.strip().rstrip("/").removesuffix(".git"))
    return match["name"].lower() if match else None
