"""Delivering the outbox's letters to the App."""

import asyncio
import random
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import aiohttp

from bot.cli.signals.outbox import Letter, Outbox
from bot.config.signal_tokens import SignalToken
from bot.github.http.authorization import authorized
from contracts.core.text import one_line

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 15.0
REQUEST_TIMEOUT = aiohttp.ClientTimeout(total=30)
GIVE_UP_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class Delivery:
    letter: Letter
    delivered: bool = False
    item: str | None = None

    @property
    def outcome(self) -> str:
        return "delivered" if self.delivered else self.letter.state


class _Failed(Exception):
    """Without `retry_after`, sending it unchanged would fail again."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(one_line(reason, 300))
        self.retry_after = retry_after


class Sender:
    def __init__(
        self, outbox: Outbox, url: str, tokens: Sequence[SignalToken], timeout: float
    ) -> None:
        self._outbox, self._url, self._tokens, self._timeout = outbox, url, tokens, timeout

    async def deliver(self, letters: Sequence[Letter]) -> list[Delivery]:
        """In order, so that a signal's end never arrives before its start."""
        done: list[Delivery] = []
        deadline = time.monotonic() + self._timeout
        async with aiohttp.ClientSession(timeout=REQUEST_TIMEOUT, trust_env=True) as session:
            for letter in letters:
                ahead = next((it for it in done if _holds_up(it, letter)), None)
                if ahead:
                    done.append(self._keep(letter, ahead.letter.error, ahead.outcome == "dead"))
                else:
                    done.append(await self._deliver(session, letter, deadline))
        return done

    async def _deliver(
        self, session: aiohttp.ClientSession, letter: Letter, deadline: float
    ) -> Delivery:
        pause = FIRST_PAUSE
        while True:
            try:
                item = await self._post(session, letter)
            except _Failed as failure:
                wait = max(failure.retry_after or 0, pause * random.uniform(0.5, 1))
                if failure.retry_after is None or time.monotonic() + wait > deadline:
                    return self._keep(letter, str(failure), failure.retry_after is None)
                await asyncio.sleep(wait)
                pause = min(pause * 2, LONGEST_PAUSE)
            else:
                self._outbox.remove(letter)
                return Delivery(letter, delivered=True, item=item)

    def _keep(self, letter: Letter, error: str, refused: bool) -> Delivery:
        dead = refused or datetime.now(UTC) - letter.queued_at > GIVE_UP_AFTER
        kept = letter.evolve(state="dead" if dead else "waiting", error=error)
        return Delivery(kept if kept == letter else self._outbox.save(kept))

    async def _post(self, session: aiohttp.ClientSession, letter: Letter) -> str | None:
        signal, text = letter.signal, letter.signal.to_send()
        token = next((it for it in self._tokens if it.covers(signal.repo)), self._tokens[0])
        try:
            async with session.post(
                f"{self._url}/signals",
                data=aiohttp.StringPayload(text, content_type="application/json"),
                middlewares=[authorized(f"Bearer {token.secret.get_secret_value()}")],
                allow_redirects=False,
            ) as reply:
                return await _acknowledged(reply)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _Failed(f"No answer from {self._url}. {error}", retry_after=0) from None


def _holds_up(earlier: Delivery, letter: Letter) -> bool:
    if earlier.outcome == "waiting":
        return earlier.letter.signal.repo == letter.signal.repo
    return earlier.outcome == "dead" and earlier.letter.identity == letter.identity


async def _acknowledged(reply: aiohttp.ClientResponse) -> str | None:
    """A 200 without an `item` is some proxy's page, and acknowledges nothing."""
    answer = {}
    with suppress(ValueError, TypeError):
        answer = dict(await reply.json(content_type=None))
    if reply.status in (200, 201) and "item" in answer:
        return str(answer["item"]) if answer["item"] else None
    reason = f"{reply.status}: {answer.get('error', 'Not an answer from Wakeline.')}"
    if reply.status < 500 and reply.status not in (408, 429):
        raise _Failed(reason)
    asked = reply.headers.get("Retry-After", "")
    raise _Failed(reason, retry_after=float(asked) if asked.isdecimal() else 0)
