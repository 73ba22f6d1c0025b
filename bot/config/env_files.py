"""The files that hold settings: the App's own, and the `.env` of whatever project we are run in."""

import io
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dotenv.parser import parse_stream

from bot.config.environment import SettingsError, without_blanks

DOTENV = Path(".env")


def app_file() -> Path:
    """Where the setup page saves the App. A relative XDG_CONFIG_HOME would be in the project."""
    named = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    return (named if named.is_absolute() else Path.home() / ".config") / "wakeline" / "app.env"


def read_own(path: Path) -> dict[str, str]:
    try:
        return _variables(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return {}
    except (OSError, UnicodeError):
        raise SettingsError(f"Cannot read {path}. Make it a readable UTF-8 file.") from None


def read_project() -> dict[str, str]:
    """It may be anything, even a pipe that never ends, and is no reason to fail."""
    with suppress(OSError):
        if DOTENV.is_file():
            return _variables(DOTENV.read_text("utf-8-sig", errors="replace"))
    return {}


def holds_an_app(variables: Mapping[str, str]) -> bool:
    keys = {"GITHUB_PRIVATE_KEY", "GITHUB_PRIVATE_KEY_FILE"}
    return "GITHUB_APP_ID" in variables and not keys.isdisjoint(variables)


def is_ours_alone(variables: Mapping[str, str]) -> bool:
    """Whether the file was written for Wakeline, so that a token in it is not a project's."""
    others = {name for name in variables if not name.startswith("WAKELINE_")}
    shared = {"GH_TOKEN", "GITHUB_API_URL", "LINEAR_API_KEY"}
    return len(others) < len(variables) and others <= shared


def _variables(text: str) -> dict[str, str]:
    """`${NAME}` stays as it is written."""
    lines = parse_stream(io.StringIO(text))
    return without_blanks({line.key: line.value or "" for line in lines if line.key})
