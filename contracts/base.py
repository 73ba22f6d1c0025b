"""The base of every model."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def evolve(self, **changes: Any) -> Self:
        """A changed copy. Unlike `model_copy`, it validates, so a typo cannot reach a card."""
        copy: Self = self.__pydantic_validator__.validate_python(self.__dict__ | changes)
        return copy

    def __eq__(self, other: object) -> bool:
        """Rules compare all the time, and pydantic's own comparison is several times slower."""
        return self is other or (type(self) is type(other) and self.__dict__ == other.__dict__)


class InputError(ValueError):
    """Text that cannot be read. The message names the cause and the right form."""
