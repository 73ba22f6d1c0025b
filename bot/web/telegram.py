"""Replies and presses of buttons, by Telegram's long polling, which needs no public address."""

import asyncio
import re
from contextlib import suppress
from typing import Any

import structlog

from bot.engine.app import Engine
from bot.notify.settings import NotifySettings
from bot.notify.telegram import Node, Telegram, Unanswered
from bot.web.replies import in_words, take_message, what_needs
from bot.web.signin.guard import SignIn
from contracts.core.base import InputError
from contracts.notifications.acts import MORE, PhoneMessage
from contracts.requests.answer_codes import CODE
from contracts.requests.answer_parser import read_replies
from handlers.phone.message import only_code_in
from handlers.phone.replies import asks_to_sign_in, asks_what_needs_them

POLL_SECONDS = 25
PAUSE = 5.0
MOST_TRIES = 120
"""After these a message is handed back to its sender, so that it cannot block the others."""
GO_ON = "Reply to this message with the rest."
MENU = {"needs": "What needs me?", "inbox": "Sign in to the inbox"}
SIGN_IN_HERE = "This link signs you in once, for a few minutes. Keep it from your agents."
NO_ADDRESS = "A phone cannot reach the inbox. Set WAKELINE_URL to an address that it can reach."
_BEGUN = re.compile(rf"({CODE}(?: no,)?) {MORE}(?:\n{re.escape(GO_ON)})?")

log = structlog.get_logger()


async def follow_telegram(engine: Engine, sign_in: SignIn, settings: NotifySettings) -> None:
    if settings.telegram_token is not None:
        api = Telegram(settings.telegram_api_url, settings.telegram_token.get_secret_value())
        await _Bot(engine, sign_in, api, settings.chats).run()


class _Bot:
    def __init__(
        self, engine: Engine, sign_in: SignIn, api: Telegram, chats: dict[int, str]
    ) -> None:
        self._engine, self._sign_in, self._api, self._chats = engine, sign_in, api, chats
        self._offset, self._tries = 0, 0

    async def run(self) -> None:
        with suppress(Unanswered):  # The commands can be typed without it.
            await self._api.set_menu(MENU)
        while True:
            try:
                if self._is_my_job and await self._poll():
                    continue
            except Unanswered as error:
                log.warning("Telegram did not answer", reason=str(error))
            except Exception:
                log.exception("a poll of Telegram failed")
            await asyncio.sleep(PAUSE)

    @property
    def _is_my_job(self) -> bool:
        """Telegram serves one poller, so among replicas it is the first installation's writer."""
        return min(self._engine.listed, default=None) in self._engine.installations

    async def _poll(self) -> bool:
        """Telegram keeps an update until the offset passes it, and that waits for GitHub."""
        kinds = ["message", "callback_query"]
        wanted = {"offset": self._offset, "timeout": POLL_SECONDS, "allowed_updates": kinds}
        for update in await self._api.call("getUpdates", wanted, 2 * POLL_SECONDS):
            if not await self._handle(update):
                return False
            self._offset, self._tries = update["update_id"] + 1, 0
        return True

    async def _handle(self, update: Node) -> bool:
        press = update.get("callback_query")
        message = _as_typed(press) if press else update.get("message") or {}
        chat = message.get("chat", {}).get("id")
        is_own = message.get("from", {}).get("id") == chat and "forward_origin" not in message
        if not (chat in self._chats and is_own and "text" in message):
            log.info("ignored a Telegram message", listed_chat=chat in self._chats)
            return True
        if press and not self._tries:
            with suppress(Unanswered):  # It only ends the button's spinner.
                await self._api.call("answerCallbackQuery", {"callback_query_id": press["id"]})
        if press and _BEGUN.fullmatch(message["text"]):
            prompt = PhoneMessage(text=f"{message['text']}\n{GO_ON}")
            await self._say(chat, prompt, reply_markup={"force_reply": True})
            return True
        responses = await self._responses(self._chats[chat], message, press)
        for response in responses:
            await self._say(chat, response)
        return bool(responses)

    async def _responses(
        self, account: str, message: Node, press: Node | None
    ) -> list[PhoneMessage]:
        """With none, the message is to be tried again."""
        text = _with_its_code(message)
        if asks_to_sign_in(text):
            link = self._sign_in.link_for_phone(account)
            return [PhoneMessage(text=f"{SIGN_IN_HERE}\n{link}" if link else NO_ADDRESS)]
        if asks_what_needs_them(text):
            return await what_needs(self._engine, account)
        try:
            receipts = await take_message(self._engine, account, text, "Telegram")
        except InputError as error:
            return [PhoneMessage(text=str(error))]
        self._tries += 1
        if self._tries < MOST_TRIES and any(it.outcome == "later" for it in receipts):
            return []
        if press and any(it.outcome == "taken" or it.buttons for it in receipts):
            with suppress(Unanswered):
                await self._api.remove_row(press)
        buttons = tuple(it.buttons for it in receipts if it.buttons)
        return [PhoneMessage(text=in_words(receipts), buttons=buttons)]

    async def _say(self, chat: int, message: PhoneMessage, **options: Any) -> None:
        with suppress(Unanswered):  # The record is on GitHub, whether or not this arrives.
            await self._api.send(chat, message, **options)


def _as_typed(press: Node) -> Node:
    chat = press.get("message", {}).get("chat", {})
    return {"chat": chat, "from": press.get("from", {}), "text": press.get("data", "")}


def _with_its_code(message: Node) -> str:
    """A reply to a message about one need does not have to repeat the code."""
    text: str = message["text"]
    if text.startswith("/"):  # From the menu, which sends it as a reply while one is open.
        return text
    quoted = message.get("reply_to_message", {}).get("text", "").strip()
    if begun := _BEGUN.fullmatch(quoted):
        return f"{begun[1]} {text}"
    code = only_code_in(quoted)
    has_code = any(reply.code for reply in read_replies(text)[:1])
    return f"{code} {text}" if code and not has_code else text
