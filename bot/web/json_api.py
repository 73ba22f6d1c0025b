"""What the JSON routes share: bearer tokens, bodies, and refusals as `{"error": ...}`."""

import hashlib
import hmac
import json
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, SecretStr, ValidationError

from bot.config.validation import first_problem
from bot.engine.state.retry_after import RETRY_AFTER
from contracts.core.text import one_line

Body = TypeVar("Body", bound=BaseModel)
Grant = TypeVar("Grant")

MAX_BODY = 64 * 1024

log = structlog.get_logger(__name__)


class Refusal(Exception):
    """Raised in a `json_route`. `field` names the part of the body that is wrong."""

    def __init__(
        self, status: int, reason: str, *, field: str = "", retry_after: int = RETRY_AFTER
    ) -> None:
        super().__init__(reason)
        self.status, self.field, self.retry_after = status, field, retry_after

    def response(self) -> web.Response:
        body = {"error": str(self)} | ({"field": self.field} if self.field else {})
        later = {"Retry-After": str(self.retry_after)}
        headers = {401: {"WWW-Authenticate": "Bearer"}, 429: later, 503: later}
        return web.json_response(body, status=self.status, headers=headers.get(self.status))


def json_route(handler: Callable[[web.Request], Awaitable[web.Response]]) -> Handler:
    async def route(request: web.Request) -> web.Response:
        try:
            return await handler(request)
        except Refusal as refusal:
            log.warning("refused", route=request.path, status=refusal.status, reason=str(refusal))
            return refusal.response()

    return route


def authorise(request: web.Request, grants: Iterable[tuple[SecretStr, Grant]]) -> Grant:
    """What the request's bearer token grants."""
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or (grant := granted_by(token.strip(), grants)) is None:
        raise Refusal(401, "Send a valid token, as `Authorization: Bearer TOKEN`.")
    return grant


def granted_by(token: str, grants: Iterable[tuple[SecretStr, Grant]]) -> Grant | None:
    """The time taken says nothing of any token."""
    offered = _digest(token)
    matches = [
        grant
        for secret, grant in grants
        if hmac.compare_digest(offered, _digest(secret.get_secret_value()))
    ]
    return matches[0] if token and matches else None


async def read_json(request: web.Request, model: type[Body], limit: int = MAX_BODY) -> Body:
    try:
        if (request.content_length or 0) > limit:
            raise web.HTTPRequestEntityTooLarge(limit, 0)
        body = await request.clone(client_max_size=limit).read()
        return model.model_validate(json.loads(body))
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, f"The body is over {limit // 1024} KiB.") from None
    except ValidationError as error:
        raise invalid(error) from None
    except (ValueError, RecursionError, web.RequestPayloadError, ConnectionError):
        raise Refusal(422, "The body is not valid JSON.") from None


def invalid(error: ValidationError) -> Refusal:
    path, reason = first_problem(error)
    if not (field := one_line(path, 100)):
        return Refusal(422, "The body must be a JSON object.")
    return Refusal(422, f"{field}: {one_line(reason)}.", field=field)


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="surrogateescape")).digest()
