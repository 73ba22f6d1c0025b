"""All that replicas need of NATS: leases, messages, and requests with a reply."""

import asyncio
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Self, TypeVar
from uuid import uuid4

import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError
from nats.errors import MaxPayloadError
from nats.js.errors import (
    BucketNotFoundError,
    KeyNotFoundError,
    KeyWrongLastSequenceError,
    NoKeysError,
)
from nats.js.kv import KeyValue
from pydantic import BaseModel

from bot.config.environment import SettingsError
from bot.github import Unavailable

BUCKET = "wakeline"
LEASE_SECONDS = 20.0
"""Of a bucket that we create. One that exists keeps its own time to live."""
PATIENCE = 3.0
PING_SECONDS = 5
"""A server that misses two pings is left for the next, though its socket is open."""

Question = TypeVar("Question", bound=BaseModel)
Answer = TypeVar("Answer", bound=BaseModel)
Listener = Callable[[bytes], Awaitable[bytes | None]]
Unsubscribe = Callable[[], Awaitable[None]]

log = structlog.get_logger()


class NatsUnavailable(Unavailable):
    """NATS did not answer, or no replica did."""

    advice = "Try again shortly. If it lasts, check the NATS server at WAKELINE_NATS_URL."


class TooLarge(NatsUnavailable):
    advice = "Send less at once, or raise `max_payload` in the NATS server's configuration."


class Lease:
    """One hold on one key. Once lost it stays lost, even if this replica takes the key again."""

    def __init__(self, bucket: KeyValue, key: str, seconds: float) -> None:
        self._bucket, self._key, self._seconds = bucket, key, seconds
        self._token = uuid4().hex.encode()
        self._good_until = 0.0
        self._one_at_a_time = asyncio.Lock()

    @property
    def lost(self) -> bool:
        return time.monotonic() >= self._good_until

    async def take(self) -> bool:
        asked_at = time.monotonic()
        with _reaching_nats(), suppress(KeyWrongLastSequenceError):
            await self._bucket.create(self._key, self._token)
            self._good_until = asked_at + self._seconds
        return not self.lost

    async def renew(self) -> None:
        """NATS is asked every time, since a frozen machine's clock may have stood still."""
        async with self._one_at_a_time:
            if not self.lost:
                await self._extend()
        if self.lost:
            raise NatsUnavailable("This replica has lost its lease")

    async def release(self, in_use: Callable[[], bool] = lambda: False) -> None:
        """If it is still `in_use`, or NATS cannot be told, the key runs out by itself."""
        async with self._one_at_a_time:
            self._good_until = 0.0
            if not in_use():
                with suppress(NatsError):
                    await self._bucket.delete(self._key, await self._revision())

    async def _extend(self) -> None:
        asked_at = time.monotonic()
        with _reaching_nats():
            try:
                await self._bucket.update(self._key, self._token, await self._revision())
                self._good_until = asked_at + self._seconds
            except (KeyNotFoundError, KeyWrongLastSequenceError):
                self._good_until = 0.0

    async def _revision(self) -> int:
        entry = await self._bucket.get(self._key)
        if entry.value != self._token or entry.revision is None:
            raise KeyNotFoundError
        return entry.revision


class Peers:
    """Topics and leases are within `scope`, so that several Apps can use one server."""

    def __init__(self, client: Client, scope: str) -> None:
        self._client, self._scope = client, scope
        self._bucket: KeyValue | None = None
        self._replies: set[asyncio.Task[None]] = set()
        self.lease_seconds = LEASE_SECONDS

    @classmethod
    @asynccontextmanager
    async def joined(cls, urls: str, scope: str) -> AsyncIterator[Self]:
        """A connection that is lost later is tried again for ever."""
        client = Client()
        try:
            await _connect(client, urls)
            peers = cls(client, scope)
            await peers.open_bucket()
            yield peers
        finally:
            with suppress(NatsError, OSError):
                await client.close()

    @property
    def connected(self) -> bool:
        return self._client.is_connected

    def require_open(self) -> None:
        """The client never reconnects after a server has sent it away with an error."""
        if self._client.is_closed:
            raise NatsUnavailable(f"NATS closed the connection ({self._client.last_error})")

    @property
    def reconnections(self) -> int:
        return self._client.stats["reconnects"]

    async def open_bucket(self) -> None:
        """Harmless to repeat, and needed again if NATS comes back with an empty disk."""
        streams = self._client.jetstream(timeout=PATIENCE)
        with _reaching_nats("JetStream did not answer. Start nats-server with --jetstream"):
            try:
                self._bucket = await streams.key_value(BUCKET)
            except BucketNotFoundError:
                self._bucket = await streams.create_key_value(bucket=BUCKET, ttl=self.lease_seconds)
            seconds = (await self._bucket.status()).ttl
        if not seconds:
            raise SettingsError(f"The NATS bucket `{BUCKET}` has no time to live. Give it 20s.")
        self.lease_seconds = seconds

    async def lease(self, name: str) -> Lease | None:
        """None if another replica has it."""
        assert self._bucket
        lease = Lease(self._bucket, f"{self._scope}.{name}", self.lease_seconds)
        return lease if await lease.take() else None

    async def any_lease_is_held(self) -> bool:
        assert self._bucket
        with _reaching_nats(), suppress(NoKeysError):
            return any(key.startswith(f"{self._scope}.") for key in await self._bucket.keys())
        return False

    async def tell(self, topic: str, message: bytes) -> None:
        """At most once."""
        with _reaching_nats():
            await self._client.publish(self._subject(topic), message)

    async def ask(
        self, topic: str, question: BaseModel, expected: type[Answer], timeout: float
    ) -> Answer:
        if not self.connected:
            raise NatsUnavailable("NATS did not answer")
        with _reaching_nats("No replica answered for the installation"):
            reply = await self._client.request(self._subject(topic), _packed(question), timeout)
        return _unpacked(reply.data, expected)

    async def answer(
        self,
        topic: str,
        expected: type[Question],
        respond: Callable[[Question], Awaitable[BaseModel]],
    ) -> Unsubscribe:
        async def listener(message: bytes) -> bytes:
            return _packed(await respond(_unpacked(message, expected)))

        return await self.listen(topic, listener)

    async def listen(self, topic: str, listener: Listener) -> Unsubscribe:
        """What `listener` returns is the reply. A slow request does not hold up the next."""

        async def reply_to(message: Msg) -> None:
            if (reply := await listener(message.data)) is not None:
                with suppress(NatsError):
                    await message.respond(reply)

        async def receive(message: Msg) -> None:
            task = asyncio.create_task(reply_to(message))
            self._replies.add(task)
            task.add_done_callback(self._replies.discard)

        async def unsubscribe() -> None:
            with suppress(NatsError):
                await subscription.unsubscribe()

        with _reaching_nats():
            subscription = await self._client.subscribe(self._subject(topic), cb=receive)
        return unsubscribe

    def _subject(self, topic: str) -> str:
        return f"{BUCKET}.{self._scope}.{topic}"


def _packed(model: BaseModel) -> bytes:
    return zlib.compress(model.model_dump_json().encode())  # NATS carries 1 MB by default.


def _unpacked(message: bytes, expected: type[Answer]) -> Answer:
    return expected.model_validate_json(zlib.decompress(message))


async def _connect(client: Client, urls: str) -> None:
    last_error = "no answer"

    async def note(error: Exception) -> None:
        nonlocal last_error
        last_error = str(error) or type(error).__name__
        log.debug("NATS error", reason=last_error)

    servers = urls.replace(",", " ").split()
    try:
        async with asyncio.timeout(PATIENCE):
            await client.connect(
                servers,
                error_cb=note,
                max_reconnect_attempts=-1,
                reconnect_time_wait=1,
                ping_interval=PING_SECONDS,
            )
    except TimeoutError:
        raise NatsUnavailable(f"Cannot connect to NATS ({last_error})") from None
    except (NatsError, ValueError):
        raise SettingsError("WAKELINE_NATS_URL is not an address like nats://HOST:4222.") from None


@contextmanager
def _reaching_nats(otherwise: str = "NATS did not answer") -> Iterator[None]:
    try:
        yield
    except MaxPayloadError:
        raise TooLarge("It is too large to pass to the replica that writes") from None
    except NatsError:
        raise NatsUnavailable(otherwise) from None
