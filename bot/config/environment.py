"""The base of all settings, and the errors that name a variable."""

import sys
from collections.abc import Collection, Mapping
from typing import Self, TypeVar

from pydantic import (
    AliasGenerator,
    BaseModel,
    ConfigDict,
    PrivateAttr,
    ValidationError,
)
from yarl import URL

from bot.config.validation import first_problem

Section = TypeVar("Section", bound="EnvSettings")
Value = TypeVar("Value")


class SettingsError(Exception):
    """One line that names the variable and says what to do. It never holds a value."""


class EnvSettings(BaseModel):
    """The base of all settings: a field `signal_token` is read from WAKELINE_SIGNAL_TOKEN."""

    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=lambda name: f"WAKELINE_{name.upper()}"),
        extra="ignore",
        frozen=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
        str_strip_whitespace=True,
    )

    _given: Mapping[str, object] = PrivateAttr(default_factory=dict)
    _dotenv: Mapping[str, str] = PrivateAttr(default_factory=dict)
    _unused: Collection[str] = PrivateAttr(default=())
    """The variables in `.env` that were taken for the project's own."""

    @classmethod
    def of(
        cls,
        variables: Mapping[str, object],
        dotenv: Mapping[str, str] | None = None,
        unused: Collection[str] = (),
    ) -> Self:
        """Read these variables, then `dotenv` for what they leave unset, and nothing else."""
        given, dotenv = without_blanks(variables), dotenv or {}
        try:
            settings = cls.model_validate({**dotenv, **given})
        except ValidationError as error:
            raise cls._explain(error) from None
        settings._given, settings._dotenv, settings._unused = given, dotenv, unused
        return settings

    def section(self, kind: type[Section]) -> Section:
        """A feature's own settings, read from wherever these came from."""
        return kind.of(self._given, self._dotenv, self._unused)

    def say_unused(self, *names: str) -> None:
        """For a secret that is missing, and that its owner may have put in `.env`."""
        if name := next((name for name in names if name in self._unused), None):
            print(f"{name} in .env: not used. If it is yours, export it.", file=sys.stderr)

    def is_from_file(self, field: str) -> bool:
        """Whether only a file sets it, and not to its default."""
        info = type(self).model_fields[field]
        return info.validation_alias not in self._given and getattr(self, field) != info.default

    def require_trusted(self, address: str, *secrets: str) -> None:
        """A stranger's clone can hold a `.env`, which must not say where your own secrets go.

        `address` is a field, and `secrets` are the variables that would be sent there.
        """
        variable = type(self).model_fields[address].validation_alias
        if self.is_from_file(address) and (yours := next(filter(self._given.get, secrets), None)):
            host = URL(str(getattr(self, address))).host
            raise SettingsError(
                f"The .env here would send your {yours} to {host}. "
                f"Export {variable}, set to that address if you trust it, or to the one you mean."
            )

    @classmethod
    def variables(cls) -> dict[str, str]:
        """Each variable's name and description."""
        return {
            str(name): info.description or ""
            for info in cls.model_fields.values()
            for name in getattr(info.validation_alias, "choices", [info.validation_alias])
        }

    @classmethod
    def _explain(cls, error: ValidationError) -> SettingsError:
        field, reason = first_problem(error)
        if not field:
            return SettingsError(f"{reason}.")
        name = field.partition(".")[0].upper()
        advice = f"Correct it where it is set. {cls.variables().get(name, '')}"
        return SettingsError(f"{name} is not valid ({reason}). {advice}".strip())


def without_blanks(variables: Mapping[str, Value]) -> dict[str, Value]:
    return {name: value for name, value in variables.items() if str(value).strip()}
