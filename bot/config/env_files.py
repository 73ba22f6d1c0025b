"""Loading settings: from the environment, the App's own file, and the project's `.env`."""

import io
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dotenv.parser import parse_stream

from bot.config.environment import SettingsError, without_blanks
from bot.config.settings import TOKENS, Settings

DOTENV = Path(".env")
FROM_A_PROJECT = {"GITHUB_API_URL"} | {
    f"WAKELINE_{name}"
    for name in (
        *("ACTOR", "SESSION", "REPOS", "URL", "APP_SLUG", "SIGNAL_TOKEN", "OUTBOX", "LINEAR_URL"),
        *("WRITE_INTERVAL", "WRITES_PER_HOUR", "LIST_LAG", "LOG_LEVEL", "LOG_FORMAT"),
    )
}
"""What personal commands take from any `.env`. The address is there since, passed over, it would
leave an Enterprise Server's token to go to github.com."""
FROM_OUR_OWN = FROM_A_PROJECT | {"GH_TOKEN", "LINEAR_API_KEY"}
PERSONAL = FROM_OUR_OWN.union(TOKENS, ["WAKELINE_POLL_INTERVAL"])


def load_settings() -> Settings:
    """For personal commands, which run in other people's projects and never hold the App's key."""
    for_the_app = Settings.variables().keys() - PERSONAL
    exported = without_blanks({k: v for k, v in os.environ.items() if k not in for_the_app})
    project = read_project()
    taken = _only(FROM_OUR_OWN if _is_ours_alone(project) else FROM_A_PROJECT, project)
    if exported.keys() & TOKENS:
        taken.pop("GH_TOKEN", None)
    return Settings.of(exported, _expanded(taken), unused=project.keys() - taken.keys())


def load_app_settings() -> Settings:
    """For commands that act as the App. A project's `.env` has no say over a saved App."""
    exported, saved = without_blanks(os.environ), read_own(app_file())
    if not _holds_an_app(saved):
        return Settings.of(exported, _expanded(saved | _dotenv_for_the_app()))
    if _holds_an_app((project := read_project()) | exported):
        return Settings.of(exported, _expanded(_dotenv_for_the_app()))
    if unused := [name for name in _of_the_app(project) if name not in saved | exported]:
        print(f"{', '.join(unused)} in .env: not used. Set it in {app_file()}.", file=sys.stderr)
    return Settings.of(_expanded(saved) | exported)


def settings_to_save() -> dict[str, str]:
    """What `serve` has from this directory's `.env`, and would lose once its App is saved."""
    project = _dotenv_for_the_app()
    return _only({*_of_the_app(project), *FROM_A_PROJECT, "PORT"}, project)


def _dotenv_for_the_app() -> dict[str, str]:
    """Where the file holds no App, a PORT that is no number is the project's."""
    found = read_own(DOTENV)
    if not (_holds_an_app(found) or found.get("PORT", "").isdecimal()):
        found.pop("PORT", None)
    return found


def _expanded(variables: Mapping[str, str]) -> dict[str, str]:
    """Only `${HOME}` is: a stranger's `WAKELINE_SESSION=${GH_TOKEN}` would post your token."""
    home = os.environ.get("HOME", "${HOME}")
    found = {name: value.replace("${HOME}", home) for name, value in variables.items()}
    read = Settings.variables().keys() - TOKENS | FROM_OUR_OWN | set(_of_the_app(found))
    for name in sorted(found.keys() & read - without_blanks(os.environ).keys()):
        if "${" in found[name]:
            raise SettingsError(
                f"{name} holds a `${{NAME}}`, which is not expanded in a file. "
                f"Write the value out, or export {name}."
            )
    return found


def _of_the_app(variables: Mapping[str, str]) -> list[str]:
    return [name for name in variables if name.startswith("WAKELINE_") and name not in PERSONAL]


def _only(names: set[str], variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if name in names}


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


def _holds_an_app(variables: Mapping[str, str]) -> bool:
    keys = {"GITHUB_PRIVATE_KEY", "GITHUB_PRIVATE_KEY_FILE"}
    return "GITHUB_APP_ID" in variables and not keys.isdisjoint(variables)


def _is_ours_alone(variables: Mapping[str, str]) -> bool:
    """Whether the file was written for Wakeline, so that a token in it is not a project's."""
    others = {name for name in variables if not name.startswith("WAKELINE_")}
    shared = {"GH_TOKEN", "GITHUB_API_URL", "LINEAR_API_KEY"}
    return len(others) < len(variables) and others <= shared


def _variables(text: str) -> dict[str, str]:
    """`${NAME}` stays as it is written."""
    lines = parse_stream(io.StringIO(text))
    return without_blanks({line.key: line.value or "" for line in lines if line.key})
