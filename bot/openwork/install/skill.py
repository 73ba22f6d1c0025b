"""The skill, which tells an agent how to work from the queue."""

from importlib.resources import files as package_files
from pathlib import Path

from bot.openwork.install.files import Files
from bot.openwork.state import Scope
from contracts.core.base import InputError

MARK = "<!-- Written by `open-work install`, which replaces and removes it. -->"


def set_skill(files: Files, path: Path, scope: Scope | None) -> None:
    found = files.read(path)
    if not found or MARK in found:
        files.write(path, _text(scope) if scope else "")
    elif scope:
        raise InputError(f"{path} was left as it is: it is another skill. Rename or remove it.")


def _text(scope: Scope) -> str:
    text = package_files(__package__).joinpath("SKILL.md").read_text("utf-8")
    actor = f"- Add `--as {scope.actor}` to every command.\n" if scope.actor else ""
    return f"{text}{actor}\n{MARK}\n"
