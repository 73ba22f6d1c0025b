"""The base of every model."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """Reading keeps the fields that a later release has added, and writing puts them back.

    Building and evolving refuse an unknown field, so a typo cannot reach a card. A model of what
    users send sets `extra="forbid"`.
    """

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    if not TYPE_CHECKING:

        def __init__(self, /, **fields: Any) -> None:
            self.__pydantic_validator__.validate_python(fields, self_instance=self, extra="forbid")

        __init__.__pydantic_base_init__ = True  # Or else pydantic would call it when it reads.

    def evolve(self, **changes: Any) -> Self:
        """A changed copy. Unlike `model_copy`, it validates."""
        fields = self.__dict__ | changes
        copy: Self = self.__pydantic_validator__.validate_python(fields, extra="forbid")
        if unknown := self.__pydantic_extra__:
            object.__setattr__(copy, "__pydantic_extra__", unknown)
        return copy

    def __eq__(self, other: object) -> bool:
        """By the known fields, so that the others are never a reason to write.

        Rules compare all the time, and pydantic's own comparison is several times slower.
        """
        return self is other or (type(self) is type(other) and self.__dict__ == other.__dict__)


class InputError(ValueError):
    """Text that cannot be read. The message names the cause and the right form."""
