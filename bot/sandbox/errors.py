"""GitHub's refusals, raised once and worded for REST or GraphQL at the edge."""

from collections.abc import Mapping
from typing import Any, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

GRAPHQL_TYPES = {403: "FORBIDDEN", 404: "NOT_FOUND", 410: "NOT_FOUND"}


class Refusal(Exception):
    def __init__(
        self,
        status: int,
        message: str,
        *,
        errors: list[Any] | None = None,
        headers: Mapping[str, str] | None = None,
        graphql_type: str | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.errors = errors
        self.headers = dict(headers or {})
        self.graphql_type = graphql_type or GRAPHQL_TYPES.get(status, "UNPROCESSABLE")

    @property
    def body(self) -> Json:
        details = {"errors": self.errors} if self.errors else {}
        documentation = {"documentation_url": "https://docs.github.com/rest"}
        return {"message": str(self), **details, **documentation, "status": str(self.status)}


class Invalid(Refusal):
    """REST gives the reason under `errors`; GraphQL gives it as the message."""

    def __init__(self, resource: str, field: str, reason: str, code: str = "custom") -> None:
        detail = {"resource": resource, "code": code, "field": field, "message": reason}
        super().__init__(422, reason, errors=[detail])

    @property
    def body(self) -> Json:
        return super().body | {"message": "Validation Failed"}


def found(thing: T | None, message: str = "Not Found") -> T:
    if thing is None:
        raise Refusal(404, message)
    return thing
