"""Gets one request answered: credentials, turns, pauses and retries."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, nullcontext, suppress
from dataclasses import replace
from typing import Protocol

import stamina
from gidgethub.sansio import RateLimit

from bot.config.settings import Settings
from bot.github.http.budget import Budget, Receipt, for_outsiders
from bot.github.http.errors import BadCredentials, TooSlow, Unavailable, Unclear
from bot.github.http.messages import Reply, Request
from bot.github.http.pacing import Pacer, Priority
from bot.github.http.pause import Pause
from bot.github.http.problems import kind_of
from bot.github.http.transport import NoAnswer, Transport

TRIES = 4
SLOW_TRIES = 2  # GitHub charges extra for each query that times out.
CONCURRENCY = 8  # Of the session's 100 connections.


class Credentials(Protocol):
    advice: str  # What to do when GitHub rejects them.

    async def authorization(self) -> str: ...

    def discard(self, authorization: str) -> bool:
        """Forget a rejected value, and say whether a fresh one can be had."""


class Connection:
    def __init__(
        self,
        transport: Transport,
        credentials: Credentials,
        settings: Settings,
        *,
        patience: float,
        retry_wait: float,
    ) -> None:
        self.clock = transport.clock
        self.settings = settings
        self.limits: dict[str, RateLimit] = {}
        self.before_write: Callable[[], Awaitable[None]] | None = None
        self.unanswered_writes = 0
        self.pause = Pause(self.clock, patience=patience)
        self.budget = Budget(self.clock, settings.writes_per_hour)
        self._transport = transport
        self._credentials = credentials
        self._retry_wait = retry_wait
        self._pacer = Pacer(settings.write_interval)
        self._slots = asyncio.Semaphore(CONCURRENCY)

    async def send(self, request: Request) -> Reply:
        """A successful reply, or a `GitHubError`."""
        if for_outsiders.get() and request.priority not in (None, Priority.RETRACTION):
            request = replace(request, priority=Priority.OUTSIDER)
        failures: list[NoAnswer] = []

        def worth_retrying(error: BaseException) -> bool:
            if not isinstance(error, NoAnswer):
                return False
            failures.append(error)
            return _may_retry(request, failures)

        with suppress(NoAnswer):
            async for attempt in stamina.retry_context(
                on=worth_retrying,
                attempts=TRIES,
                timeout=None,
                wait_initial=self._retry_wait,
                wait_jitter=self._retry_wait,
                name="github",
            ):
                with attempt:
                    return _accept(await self._get_admitted(request))
        raise _give_up(request, failures)

    async def _get_admitted(self, request: Request) -> Reply:
        """Resend what was turned away at the door, which is safe even for a create."""
        renewed = False
        for _ in range(TRIES):
            reply, authorization = await self._send_in_turn(request)
            if reply.unauthenticated:
                if not self._credentials.discard(authorization) or renewed:
                    raise BadCredentials(f"{reply}. {self._credentials.advice}", reply.status)
                renewed = True
            elif not _turned_away(reply):
                return reply
        raise self.pause.deferral()

    async def _send_in_turn(self, request: Request) -> tuple[Reply, str]:
        priority = request.priority
        if request.creates and priority is not None:
            self.budget.check(priority)  # Fail now rather than after queueing.
        async with AsyncExitStack() as until_answered:
            async with nullcontext() if priority is None else self._pacer.turn(priority):
                await until_answered.enter_async_context(self._slots)
                await self.pause.wait()
                authorization = await self._credentials.authorization()
                receipt = await self._clear_write(request)
            return await self._exchange(request, authorization, receipt), authorization

    async def _clear_write(self, request: Request) -> Receipt | None:
        if request.priority is None:
            return None
        if self.before_write:
            await self.before_write()
        return self.budget.spend(request.priority) if request.creates else None

    async def _exchange(
        self, request: Request, authorization: str, receipt: Receipt | None
    ) -> Reply:
        try:
            reply = await self._transmit(request, authorization)
        except NoAnswer as failure:
            if receipt and not failure.sent:
                self.budget.refund(receipt)
            raise
        if receipt and _turned_away(reply):
            self.budget.refund(receipt)
        self._observe(reply)
        return reply

    async def _transmit(self, request: Request, authorization: str) -> Reply:
        is_write = request.priority is not None
        self.unanswered_writes += is_write
        self.budget.count_request()
        try:
            return await self._transport.send(request, authorization)
        except asyncio.CancelledError:
            is_write = False  # It stays counted, since GitHub may still be working on it.
            raise
        finally:
            self.unanswered_writes -= is_write

    def _observe(self, reply: Reply) -> None:
        self.pause.observe(reply)
        if reply.rate_limit is not None:
            usual = "graphql" if reply.request.graphql else "core"
            resource = reply.headers.get("x-ratelimit-resource", usual)
            self.limits[resource] = reply.rate_limit


def _turned_away(reply: Reply) -> bool:
    return reply.status == 401 or (reply.limited and not reply.partly_applied)


def _accept(reply: Reply) -> Reply:
    if reply.status >= 500 or reply.status == 408:
        raise NoAnswer(str(reply), reply.status, slow=reply.status in {502, 504})
    if not reply.ok:
        raise reply.refusal()
    if reply.garbled:
        raise NoAnswer(f"The answer to {reply.request} is not GitHub's JSON", reply.status)
    if reply.request.graphql and not reply.fields.get("data"):
        kinds = set(map(kind_of, reply.problems))
        if kinds & {Unavailable, TooSlow}:
            raise NoAnswer(str(reply), reply.status, slow=TooSlow in kinds)
    return reply


def _may_retry(request: Request, failures: list[NoAnswer]) -> bool:
    if not request.repeatable:
        return not failures[-1].sent
    return request.graphql != "query" or sum(each.slow for each in failures) < SLOW_TRIES


def _give_up(request: Request, failures: list[NoAnswer]) -> Unavailable:
    last = failures[-1]
    if request.priority is not None and any(each.sent for each in failures):
        return Unclear(str(last), last.status)
    kind = TooSlow if request.graphql == "query" and last.slow else Unavailable
    return kind(str(last), last.status)
