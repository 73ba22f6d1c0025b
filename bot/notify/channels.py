"""Sending through Apprise. An address never leaves this file: a channel goes by its name."""

import asyncio
import logging
import time
from collections import Counter
from datetime import datetime, timedelta
from importlib.util import find_spec
from typing import Any

from cachetools import TTLCache

from bot.engine.queue import Later
from bot.environment import SettingsError
from bot.github import Unavailable
from bot.notify.settings import NotifySettings

TIMEOUT = 20
SLOW = 1.0
"""Seconds. Nothing queues behind a send that takes longer, so a channel ties up one worker."""
REST = timedelta(seconds=30)
"""A channel that has failed is not tried again this soon."""
_LOGGERS_OF_ADDRESSES = ("apprise", "urllib3", "requests", "requests_oauthlib", "oauthlib")


class Undelivered(Unavailable):
    advice = "It is tried again. Check the address in WAKELINE_CHANNELS."


class Channel:
    def __init__(self, actor: str, number: int, apprise: Any) -> None:
        self.actor, self.name = actor, f"{actor}/{number}"
        self._apprise = apprise
        self._lock = asyncio.Lock()
        self._busy_since = 0.0
        self._rests_until: datetime | None = None
        self._sent: TTLCache[str, bool] = TTLCache(1000, 600)

    async def send(self, text: str, id: str, now: datetime) -> None:
        """Raises `Undelivered` or `Later`. An `id` that has just been sent is not sent again."""
        await self._take_turn(now)
        try:
            if id in self._sent:
                return
            if self._rests_until and now < self._rests_until:
                raise Undelivered(f"Channel {self.name} has just failed")
            self._busy_since = time.monotonic()
            if not await self._apprise.async_notify(text, body_format="text", timeout=TIMEOUT):
                self._rests_until = now + REST
                raise Undelivered(f"Channel {self.name} did not take a notification")
            self._sent[id] = True
        finally:
            self._lock.release()

    async def _take_turn(self, now: datetime) -> None:
        patience = self._busy_since + SLOW - time.monotonic() if self._lock.locked() else SLOW
        try:
            await asyncio.wait_for(self._lock.acquire(), max(patience, 0))
        except TimeoutError:
            raise Later(f"channel {self.name} is busy", now + timedelta(seconds=2)) from None


def open_channels(settings: NotifySettings) -> dict[str, Channel]:
    if not settings.addresses:
        return {}
    if find_spec("apprise") is None:
        raise SettingsError(
            "WAKELINE_CHANNELS needs the extra `notify`. Install `wakeline[notify]`."
        )
    for name in _LOGGERS_OF_ADDRESSES:
        logging.getLogger(name).addHandler(logging.NullHandler())
        logging.getLogger(name).propagate = False
    counts, channels = Counter[str](), []
    for actor, address in settings.addresses:
        counts[actor] += 1
        apprise = _apprise(address, f"address {counts[actor]} of {actor}", settings)
        channels.append(Channel(actor, counts[actor], apprise))
    return {channel.name: channel for channel in channels}


def _apprise(address: str, which: str, settings: NotifySettings) -> Any:
    from apprise import Apprise

    service: Any = Apprise.instantiate(address)
    if service is None:
        raise SettingsError(f"WAKELINE_CHANNELS is not valid: Apprise cannot use {which}.")
    if address.lower().startswith("tgram:"):
        service.notify_url = f"{settings.telegram_api_url.rstrip('/')}/bot"
    return Apprise(service)
