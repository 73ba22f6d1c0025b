"""Sending through Apprise. An address never leaves this file: a channel goes by its name."""

import asyncio
import logging
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from typing import Any

from cachetools import TTLCache

from bot.config.environment import SettingsError
from bot.config.extras import missing_extra
from bot.github import Unavailable
from bot.notify.settings import NotifySettings
from bot.notify.telegram import Telegram, Unanswered
from contracts.notifications.acts import PhoneMessage

TIMEOUT = 20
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
        # A shared pool would let a few channels that hang hold up all the others.
        self._thread = ThreadPoolExecutor(1, f"channel {self.name}")
        self._rests_until: datetime | None = None
        self._sent: TTLCache[str, bool] = TTLCache(1000, 600)

    async def send(self, text: str | PhoneMessage, id: str, now: datetime) -> None:
        """Raises `Undelivered`. An `id` that has just been sent is not sent again."""
        async with self._lock:
            if id in self._sent:
                return
            if self._rests_until and now < self._rests_until:
                raise Undelivered(f"Channel {self.name} has just failed")
            if not await self._deliver(PhoneMessage(text=text) if isinstance(text, str) else text):
                self._rests_until = now + REST
                raise Undelivered(f"Channel {self.name} did not take a notification")
            self._sent[id] = True

    async def _deliver(self, message: PhoneMessage) -> bool:
        sending = self._thread.submit(self._apprise.notify, message.text, body_format="text")
        try:
            async with asyncio.timeout(TIMEOUT):
                return bool(await asyncio.wrap_future(sending))
        except TimeoutError:
            return False


class Chat(Channel):
    """A person's chat with the bot that takes replies. Apprise cannot send it buttons."""

    def __init__(self, actor: str, number: int, apprise: Any, api: Telegram) -> None:
        super().__init__(actor, number, apprise)
        self._api = api

    async def _deliver(self, message: PhoneMessage) -> bool:
        [service] = self._apprise
        try:
            chat = service.targets[0][0]
            await self._api.send(chat, message, disable_notification=service.silent)
        except Unanswered:
            return False
        return True


def open_channels(settings: NotifySettings) -> dict[str, Channel]:
    if not settings.addresses:
        return {}
    if missing := missing_extra("notify", "WAKELINE_CHANNELS"):
        raise SettingsError(missing)
    for name in _LOGGERS_OF_ADDRESSES:
        logging.getLogger(name).addHandler(logging.NullHandler())
        logging.getLogger(name).propagate = False
    counts, channels = Counter[str](), []
    for actor, address in settings.addresses:
        counts[actor] += 1
        apprise = _apprise(address, f"address {counts[actor]} of {actor}", settings)
        channels.append(_channel(actor, counts[actor], apprise, settings))
    return {channel.name: channel for channel in channels}


def _channel(actor: str, number: int, apprise: Any, settings: NotifySettings) -> Channel:
    [service] = apprise
    token = settings.telegram_token and settings.telegram_token.get_secret_value()
    own_chats = [[(chat, None)] for chat, name in settings.chats.items() if name == actor]
    if token and getattr(service, "bot_token", None) == token and service.targets in own_chats:
        return Chat(actor, number, apprise, Telegram(settings.telegram_api_url, token))
    return Channel(actor, number, apprise)


def _apprise(address: str, which: str, settings: NotifySettings) -> Any:
    from apprise import Apprise, AppriseAsset

    # With a time limit of its own, Apprise would send from its shared pool.
    service: Any = Apprise.instantiate(address, asset=AppriseAsset(service_timeout=0))
    if service is None:
        raise SettingsError(f"WAKELINE_CHANNELS is not valid: Apprise cannot use {which}.")
    if address.lower().startswith("tgram:"):
        service.notify_url = f"{settings.telegram_api_url.rstrip('/')}/bot"
    return Apprise(service)
