"""The base of every model."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def evolve(self, **changes: Any) -> Self:
        """A changed copy. Unlike `model_copy`, it validates, so a typo cannot reach a card."""
        return self.model_validate(self.__dict__ | changes)


class InputError(ValueError):
    """Text that cannot be read. The message names the cause and the right form."""
