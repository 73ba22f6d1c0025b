"""Reading stored cards, ledger pages and reports."""

from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import from_json

from contracts.core.base import InputError
from contracts.ledger.card import FORMAT, Card, Page
from contracts.report.model import ReportState

Stored = TypeVar("Stored", Card, Page, ReportState)


class NewerFormat(InputError):
    """A later release wrote this. Writing over it would lose what that release knows."""


def read_stored(model: type[Stored], json: str) -> Stored:
    try:
        data = from_json(json)
    except ValueError as error:
        raise InputError(f"The record is not JSON: {error}.") from None
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise NewerFormat(
            f"The record has format {version} and this release reads {FORMAT}. Upgrade Wakeline."
        )
    try:
        return model.model_validate(data)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"The record cannot be read at `{field or 'its top'}`.") from None
