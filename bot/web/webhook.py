"""`POST /webhook`: verify a delivery, hand its hints to the engine, and answer at once."""

import asyncio
import hmac
from typing import Protocol

import structlog
from aiohttp import web
from pydantic import SecretStr

from bot.engine.state.hints import Hint, ItemHint
from bot.web.payload import Payload, read_payload
from bot.web.routing import ROUTES, hints_for
from contracts.core.base import InputError

MAX_BODY = 25 * 1024 * 1024  # GitHub sends nothing larger.
NOT_QUEUED = "The queue is full, or this replica is out of touch with NATS. A sweep will catch up."

log = structlog.get_logger(__name__)


class Intake(Protocol):
    """What the route needs of the engine."""

    @property
    def login(self) -> str: ...
    @property
    def app_id(self) -> int: ...
    def accept(self, hint: Hint, delivery: str | None = None) -> bool: ...


class Webhook:
    def __init__(self, engine: Intake, secret: SecretStr | None) -> None:
        self._engine = engine
        key = secret.get_secret_value().encode() if secret else b""
        self._keyed = hmac.new(key, digestmod="sha256") if key else None
        self._accepted = _AcceptedLog()

    async def receive(self, request: web.Request) -> web.Response:
        delivery = request.headers.get("X-GitHub-Delivery", "")[:64]
        try:
            event, payload, hints = await self._read(request)
            # Every hint is offered, whatever became of the one before it.
            if [self._engine.accept(hint, delivery) for hint in hints].count(False):
                raise web.HTTPServiceUnavailable(text=NOT_QUEUED)
        except web.HTTPException as refusal:
            log.warning("webhook refused", delivery=delivery, reason=refusal.text)
            raise
        if hints:
            self._accepted.note(delivery, event, payload, hints)
        return web.Response(status=202)

    async def flush_log(self, _app: web.Application) -> None:
        self._accepted.flush()

    async def _read(self, request: web.Request) -> tuple[str, Payload, list[Hint]]:
        body = await self._verified_body(request)
        try:
            if not (event := request.headers.get("X-GitHub-Event")):
                raise InputError("The X-GitHub-Event header is missing.")
            payload = read_payload(body, request.headers.get("Content-Type", ""), event in ROUTES)
            hints = hints_for(event, payload, self._engine.login, self._engine.app_id)
        except InputError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        return event, payload, hints

    async def _verified_body(self, request: web.Request) -> bytes:
        _refuse_if_too_large(request.content_length or 0)
        if self._keyed is None:
            raise web.HTTPUnauthorized(text="Webhooks are off: GITHUB_WEBHOOK_SECRET is not set.")
        if not (signature := request.headers.get("X-Hub-Signature-256")):
            raise web.HTTPUnauthorized(text="The X-Hub-Signature-256 header is missing.")
        body, mac = await _body(request), self._keyed.copy()
        mac.update(body)
        expected = f"sha256={mac.hexdigest()}"
        if not (signature.isascii() and hmac.compare_digest(signature, expected)):
            raise web.HTTPUnauthorized(text="The signature does not match GITHUB_WEBHOOK_SECRET.")
        return body


async def _body(request: web.Request) -> bytes:
    """Read here, not by `request.read()`, so that other routes keep aiohttp's small limit."""
    content, chunks, size = request.content, [], 0
    try:
        while not content.at_eof():
            chunks.append(await content.readany())
            size += len(chunks[-1])
            _refuse_if_too_large(size)
    except (web.RequestPayloadError, ConnectionError):
        raise web.HTTPBadRequest(text="The body could not be read to its end.") from None
    return b"".join(chunks)


def _refuse_if_too_large(size: int) -> None:
    if size > MAX_BODY:
        raise web.HTTPRequestEntityTooLarge(MAX_BODY, size, text="The body is over 25 MB.")


def _subject(payload: Payload, hints: list[Hint]) -> str:
    """The item that a delivery is about, or else its repository."""
    repository = payload.get("repository") or {}
    name = repository.get("full_name", "")
    for hint in hints:
        if isinstance(hint, ItemHint) and hint.repo_id == repository.get("id"):
            return f"{name}#{hint.number}"
    return name


class _AcceptedLog:
    """A line per delivery, but one for a whole burst: a line costs more than a delivery."""

    WINDOW = 0.5  # Seconds.
    SINGLE_LINES = 5  # In one window.

    def __init__(self) -> None:
        self._window: list[str] = []

    def note(self, delivery: str, event: str, payload: Payload, hints: list[Hint]) -> None:
        if not self._window:
            asyncio.get_running_loop().call_later(self.WINDOW, self.flush)
        self._window.append(delivery)
        if len(self._window) <= self.SINGLE_LINES:
            item = _subject(payload, hints)
            log.info("webhook accepted", delivery=delivery, kind=event, item=item)

    def flush(self) -> None:
        held, self._window = self._window[self.SINGLE_LINES :], []
        if held:
            log.info("webhooks accepted", deliveries=",".join(held))
