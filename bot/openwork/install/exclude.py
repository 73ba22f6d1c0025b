"""Keeping what `--project` installs out of commits, since `publish` takes every new file."""

from collections.abc import Iterable
from pathlib import Path

from bot.openwork.install.files import Files
from bot.openwork.state import common_git_dir

MARK = "# Added by `open-work install`, which removes it."


def set_excluded(files: Files, project: Path, names: Iterable[str], *, excluded: bool) -> None:
    path = common_git_dir(project) / "info/exclude"
    text = files.read(path)
    for entry in (f"\n{MARK}\n/{name}\n" for name in names):
        if not excluded:
            text = text.replace(entry, "")
        elif entry not in text:
            text += entry
    files.write(path, text)
