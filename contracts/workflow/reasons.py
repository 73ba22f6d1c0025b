"""Why something happened, or what is to be done, as the record keeps it."""

from pydantic import Field

from contracts.core.base import Model


class Reason(Model):
    """A code and its values, which are plain text. Rewording its sentence changes no record."""

    code: str
    values: dict[str, str] = Field(default_factory=dict)
    also: tuple["Reason", ...] = ()
    """Further reasons, told after this one."""


Words = Reason | str
"""A string is what a user typed, or a sentence in a card of format 1."""


def because(code: str, /, *also: Reason, **values: object) -> Reason:
    return Reason(code=code, values={name: str(it) for name, it in values.items()}, also=also)
