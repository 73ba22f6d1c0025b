"""Delivering the outbox's letters to the App."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import aiohttp
import stamina
from stamina.exceptions import TryAgain

from bot.cli.signals.outbox import Letter, Outbox
from bot.config.signal_tokens import SignalToken
from bot.github.http.authorization import authorized
from contracts.core.text import one_line

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 15.0
INSTANT = 0.001
"""A letter whose time is up still gets one try. stamina warns of a timeout of 0."""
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
    def __init__(self, reason: str) -> None:
        super().__init__(one_line(reason, 300))


class _Refused(_Failed):
    """Sending it unchanged would fail again."""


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
        try:
            async for attempt in stamina.retry_context(
                on=(),
                attempts=None,
                timeout=max(deadline - time.monotonic(), INSTANT),
                wait_initial=FIRST_PAUSE,
                wait_jitter=FIRST_PAUSE,
                wait_max=LONGEST_PAUSE,
                name="signal",
            ):
                with attempt:
                    item = await self._post(session, letter)
        except _Failed as failure:
            return self._keep(letter, str(failure), isinstance(failure, _Refused))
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
            raise TryAgain from _Failed(f"No answer from {self._url}. {error}")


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
        raise _Refused(reason)
    asked = reply.headers.get("Retry-After", "")
    raise TryAgain(after=float(asked) if asked.isdecimal() else 0) from _Failed(reason)
