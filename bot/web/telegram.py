"""Replies by Telegram's long polling, which needs no public address."""

import asyncio
import re
from contextlib import suppress
from typing import Any

import aiohttp
import structlog

from bot.engine.app import Engine
from bot.notify.settings import NotifySettings
from bot.web.replies import in_words, take_message
from contracts.core.base import InputError
from contracts.requests.answer_codes import CODE
from contracts.requests.answer_parser import read_replies

POLL_SECONDS = 25
PAUSE = 5.0
MOST_TRIES = 120
"""After these a message is handed back to its sender, so that it cannot block the others."""
_QUESTION = re.compile(rf"({CODE}): .*\(\1\)", re.DOTALL)
_ADVICE = {
    401: "Check WAKELINE_TELEGRAM_TOKEN.",
    404: "Check WAKELINE_TELEGRAM_TOKEN.",
    409: "The bot has a webhook, or another program polls it.",
}

log = structlog.get_logger()


class _Unanswered(Exception):
    """Says nothing of the address, which holds the token."""


async def follow_telegram(engine: Engine, settings: NotifySettings) -> None:
    if settings.telegram_token is None:
        return
    token = settings.telegram_token.get_secret_value()
    timeout = aiohttp.ClientTimeout(total=2 * POLL_SECONDS)
    async with aiohttp.ClientSession(timeout=timeout, trust_env=True) as session:
        api = f"{settings.telegram_api_url.rstrip('/')}/bot{token}"
        await _Bot(engine, session, api, settings.chats).run()


class _Bot:
    def __init__(
        self, engine: Engine, session: aiohttp.ClientSession, api: str, chats: dict[int, str]
    ) -> None:
        self._engine, self._session, self._api, self._chats = engine, session, api, chats
        self._offset, self._tries = 0, 0

    async def run(self) -> None:
        while True:
            try:
                if self._is_my_job and await self._poll():
                    continue
            except _Unanswered as error:
                log.warning("Telegram did not answer", reason=str(error))
            except Exception:
                log.exception("a poll of Telegram failed")
            await asyncio.sleep(PAUSE)

    @property
    def _is_my_job(self) -> bool:
        """Telegram serves one poller, so among replicas it is the first installation's writer."""
        return min(self._engine.listed, default=None) in self._engine.installations

    async def _poll(self) -> bool:
        """Telegram keeps a message until the offset passes it, and that waits for GitHub."""
        wanted = {"offset": self._offset, "timeout": POLL_SECONDS, "allowed_updates": ["message"]}
        for update in await self._call("getUpdates", wanted):
            if not await self._handle(update.get("message") or {}):
                return False
            self._offset, self._tries = update["update_id"] + 1, 0
        return True

    async def _handle(self, message: dict[str, Any]) -> bool:
        chat = message.get("chat", {}).get("id")
        is_own = message.get("from", {}).get("id") == chat and "forward_origin" not in message
        if not (chat in self._chats and is_own and "text" in message):
            log.info("ignored a Telegram message", listed_chat=chat in self._chats)
            return True
        try:
            text = _with_its_code(message)
            receipts = await take_message(self._engine, self._chats[chat], text, "Telegram")
            self._tries += 1
            if self._tries < MOST_TRIES and any(it.outcome == "later" for it in receipts):
                return False
            response = in_words(receipts)
        except InputError as error:
            response = str(error)
        with suppress(_Unanswered):  # The record is on GitHub, whether or not this arrives.
            await self._call("sendMessage", {"chat_id": chat, "text": response})
        return True

    async def _call(self, method: str, body: dict[str, Any]) -> Any:
        try:
            async with self._session.post(f"{self._api}/{method}", json=body) as response:
                if response.status != 200:
                    advice = _ADVICE.get(response.status, "")
                    raise _Unanswered(f"Status {response.status}. {advice}".strip())
                return (await response.json())["result"]
        except (aiohttp.ClientError, TimeoutError, ValueError, KeyError) as error:
            raise _Unanswered(type(error).__name__) from None


def _with_its_code(message: dict[str, Any]) -> str:
    """A reply to the question's own message need not repeat the code."""
    text: str = message["text"]
    question = _QUESTION.fullmatch(message.get("reply_to_message", {}).get("text", "").strip())
    has_code = any(reply.code for reply in read_replies(text)[:1])
    return f"{question[1]} {text}" if question and not has_code else text
