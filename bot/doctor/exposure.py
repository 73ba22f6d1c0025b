"""The App's secrets, and where an agent that runs under this account could read them.

With the key it could approve its own work, and with an answer token it could speak as a person.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from bot.config.env_files import DOTENV, PERSONAL, app_file, read_own
from bot.config.environment import SettingsError, without_blanks
from bot.config.settings import Settings
from bot.doctor.result import Result, ok, warning
from bot.notify.settings import NotifySettings

KEY_FILE = "GITHUB_PRIVATE_KEY_FILE"
SECRETS = {
    info.validation_alias
    for settings in (Settings, NotifySettings)
    for info in settings.model_fields.values()
    if info.annotation == SecretStr | None and isinstance(info.validation_alias, str)
} - PERSONAL
ADVICE = "Run the App and the agents under different accounts, or on different machines."


def check_secrets(clone: Path = Path()) -> Result:
    if found := list(dict.fromkeys(_readable(clone))):
        return warning(f"An agent under this account could read {'; '.join(found)}.", ADVICE)
    return ok("No file that Wakeline reads here holds the App's key or an answer token.")


def _readable(clone: Path) -> Iterator[str]:
    yield from _key_file(os.environ, Path())
    for path in (app_file(), (clone / DOTENV).absolute(), DOTENV.absolute()):
        with suppress(SettingsError, OSError):  # What we cannot read, an agent cannot.
            variables = read_own(path) if path.is_file() else {}
            if names := secrets_in(variables):
                yield f"{', '.join(names)} in {path}"
            yield from _key_file(variables, path.parent)


def secrets_in(variables: Mapping[str, str]) -> list[str]:
    return sorted(SECRETS & without_blanks(variables).keys())


def _key_file(variables: Mapping[str, str], folder: Path) -> Iterator[str]:
    named = variables.get(KEY_FILE, "").strip().replace("${HOME}", "~")
    with suppress(OSError, RuntimeError):
        path = folder / Path(named).expanduser()
        if path.is_file() and os.access(path, os.R_OK):
            yield f"the App's key in {path.absolute()}"
