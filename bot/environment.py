"""The base of all settings, and the errors that name a variable."""

from collections.abc import Mapping
from typing import Self, TypeVar

from pydantic import (
    AliasGenerator,
    BaseModel,
    ConfigDict,
    PrivateAttr,
    ValidationError,
)
from yarl import URL

from bot.validation import first_problem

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

    @classmethod
    def of(cls, variables: Mapping[str, object], dotenv: Mapping[str, str] | None = None) -> Self:
        """Read these variables, then `dotenv` for what they leave unset, and nothing else."""
        given, dotenv = without_blanks(variables), dotenv or {}
        try:
            settings = cls.model_validate({**dotenv, **given})
        except ValidationError as error:
            raise cls._explain(error) from None
        settings._given, settings._dotenv = given, dotenv
        return settings

    def section(self, kind: type[Section]) -> Section:
        """A feature's own settings, read from wherever these came from."""
        return kind.of(self._given, self._dotenv)

    def require_trusted(self, address: str, *secrets: str) -> None:
        """A stranger's clone can hold a `.env`, which must not say where your own secrets go.

        `address` is a field, and `secrets` are the variables that would be sent there.
        """
        info, url = type(self).model_fields[address], getattr(self, address)
        variable = str(info.validation_alias)
        yours = next(filter(self._given.get, secrets), None)
        if yours and variable not in self._given and url != info.default:
            raise SettingsError(
                f"The .env here would send your {yours} to {URL(str(url)).host}. "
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
