"""How settings are read: from the environment, and then a `.env` file."""

import os
from collections.abc import Mapping
from typing import Any, Self, TypeVar

from pydantic import (
    AliasGenerator,
    BaseModel,
    PrivateAttr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict
from yarl import URL

from bot.validation import first_problem

Section = TypeVar("Section", bound="EnvSettings")

LOOPBACK = ("127.0.0.1", "::1", "localhost")


class SettingsError(Exception):
    """One line that names the variable and says what to do. It never holds a value."""


class EnvSettings(BaseSettings):
    """The base of all settings: a field `signal_token` is read from WAKELINE_SIGNAL_TOKEN."""

    model_config = SettingsConfigDict(
        alias_generator=AliasGenerator(validation_alias=lambda name: f"WAKELINE_{name.upper()}"),
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
        str_strip_whitespace=True,
    )

    _given: Mapping[str, object] | None = PrivateAttr(default=None)

    @classmethod
    def load(cls) -> Self:
        """Read the environment, then `.env` for what it leaves unset."""
        try:
            return cls()
        except ValidationError as error:
            raise cls._explain(error) from None
        except (OSError, UnicodeError):
            raise SettingsError("Cannot read .env. Make it a readable UTF-8 file.") from None

    @classmethod
    def of(cls, variables: Mapping[str, object]) -> Self:
        """Read these variables alone, whatever the environment and `.env` say."""
        settings = cls.__new__(cls)
        try:
            BaseModel.__init__(settings, **variables)
        except ValidationError as error:
            raise cls._explain(error) from None
        settings._given = dict(variables)
        return settings

    def section(self, kind: type[Section]) -> Section:
        """A feature's own settings, read from wherever these came from."""
        return kind.load() if self._given is None else kind.of(self._given)

    def require_trusted(self, address: str, *secrets: str) -> None:
        """A stranger's clone can hold a `.env`, which must not say where your own secrets go.

        `address` is a field, and `secrets` are the variables that would be sent there.
        """
        info, url = type(self).model_fields[address], URL(str(getattr(self, address)))
        variable = str(info.validation_alias)
        from_file = self._given is None and not os.environ.get(variable, "").strip()
        is_safe = url.host in (*LOOPBACK, URL(str(info.default or "")).host)
        yours = next(filter(os.environ.get, secrets), None)
        if from_file and yours and not is_safe:
            raise SettingsError(
                f"The .env here would send your {yours} to {url.host}. "
                f"If you trust that host, set {variable} in the environment too."
            )

    @classmethod
    def variables(cls) -> dict[str, str]:
        """Each variable's name and description."""
        return {
            str(name): info.description or ""
            for info in cls.model_fields.values()
            for name in getattr(info.validation_alias, "choices", [info.validation_alias])
        }

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if str(value).strip()}

    @classmethod
    def _explain(cls, error: ValidationError) -> SettingsError:
        field, reason = first_problem(error)
        if not field:
            return SettingsError(f"{reason}.")
        name = field.partition(".")[0].upper()
        advice = f"Correct it in the environment or .env. {cls.variables().get(name, '')}"
        return SettingsError(f"{name} is not valid ({reason}). {advice}".strip())
