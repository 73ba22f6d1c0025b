"""Signs webhooks and sends them in the background, one at a time and never again."""

import asyncio
import contextlib
import hashlib
import hmac
import itertools
import json
import time
import uuid
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

import aiohttp

from bot.sandbox.clock import Clock
from bot.sandbox.errors import Json
from bot.sandbox.faults import Faults
from bot.sandbox.model import App

TIMEOUT = aiohttp.ClientTimeout(total=10)
SECONDS_TO_BE_OVERTAKEN = 0.05


@dataclass
class Delivery:
    app: App
    event: str
    payload: Json
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))


class WebhookSender:
    def __init__(self, clock: Clock, faults: Faults) -> None:
        self._clock = clock
        self._faults = faults
        self._queue: asyncio.Queue[Delivery] = asyncio.Queue()
        self._ids = itertools.count(1)
        self.attempts: deque[tuple[App, Json]] = deque(maxlen=1000)

    def post(self, delivery: Delivery) -> None:
        settings = self._faults.settings
        if self._faults.happens(settings.webhooks_lost):
            self._record(delivery, 0, 0)
            return
        for _ in range(2 if self._faults.happens(settings.webhooks_doubled) else 1):
            self._queue.put_nowait(delivery)

    async def delivered(self) -> None:
        await self._queue.join()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        # A kept connection would lose the first webhook after the receiver restarts.
        connector = aiohttp.TCPConnector(force_close=True)
        async with aiohttp.ClientSession(connector=connector, timeout=TIMEOUT) as session:
            worker = asyncio.create_task(self._work(session))
            try:
                yield
            finally:
                worker.cancel()
                await asyncio.wait([worker])

    async def _work(self, session: aiohttp.ClientSession) -> None:
        while True:
            for delivery in reversed(await self._next_deliveries()):
                started = time.monotonic()
                status = await _send(session, delivery)
                self._record(delivery, status, time.monotonic() - started)
                self._queue.task_done()

    async def _next_deliveries(self) -> list[Delivery]:
        """One delivery, and after it any that are to overtake it."""
        held = [await self._queue.get()]
        with contextlib.suppress(TimeoutError):
            while self._faults.happens(self._faults.settings.webhooks_reordered):
                async with asyncio.timeout(SECONDS_TO_BE_OVERTAKEN):
                    held.append(await self._queue.get())
        return held

    def _record(self, delivery: Delivery, status: int, duration: float) -> None:
        failure = f"Invalid HTTP Response: {status}" if status else "failed to connect to host"
        attempt = {
            "id": next(self._ids),
            "guid": delivery.guid,
            "delivered_at": self._clock.now(),
            "redelivery": False,
            "duration": round(duration, 2),
            "status": "OK" if 200 <= status < 300 else failure,
            "status_code": status,
            "event": delivery.event,
            "action": delivery.payload.get("action"),
            "installation_id": delivery.payload["installation"]["id"],
            "repository_id": delivery.payload.get("repository", {}).get("id"),
        }
        self.attempts.append((delivery.app, attempt))


async def _send(session: aiohttp.ClientSession, delivery: Delivery) -> int:
    """The receiver's status, or 0 when it gave none."""
    app, body = delivery.app, json.dumps(delivery.payload).encode()
    signature = hmac.new(app.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "GitHub-Hookshot/sandbox",
        "X-GitHub-Event": delivery.event,
        "X-GitHub-Delivery": delivery.guid,
        "X-GitHub-Hook-Installation-Target-ID": str(app.id),
        "X-GitHub-Hook-Installation-Target-Type": "integration",
        "X-Hub-Signature-256": f"sha256={signature}",
    }
    try:
        url = app.webhook_url or ""
        async with session.post(url, data=body, headers=headers, allow_redirects=False) as reply:
            await reply.read()
            return reply.status
    except (aiohttp.ClientError, TimeoutError):
        return 0
