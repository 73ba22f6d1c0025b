"""Telegram's Bot API, for what Apprise cannot do: buttons, and reading replies."""

from typing import Any

import aiohttp

from contracts.notifications.acts import PhoneMessage

Node = dict[str, Any]

_ADVICE = {
    401: "Check WAKELINE_TELEGRAM_TOKEN.",
    404: "Check WAKELINE_TELEGRAM_TOKEN.",
    409: "The bot has a webhook, or another program polls it.",
}


class Unanswered(Exception):
    """Says nothing of the address, which holds the token."""


class Telegram:
    def __init__(self, api_url: str, token: str) -> None:
        self._api = f"{api_url.rstrip('/')}/bot{token}"

    async def call(self, method: str, body: Node, seconds: float = 20) -> Any:
        url, timeout = f"{self._api}/{method}", aiohttp.ClientTimeout(total=seconds)
        try:
            async with (
                aiohttp.ClientSession(timeout=timeout, trust_env=True) as session,
                session.post(url, json=body) as response,
            ):
                if response.status != 200:
                    advice = _ADVICE.get(response.status, "")
                    raise Unanswered(f"Status {response.status}. {advice}".strip())
                return (await response.json())["result"]
        except (aiohttp.ClientError, TimeoutError, ValueError, KeyError) as error:
            raise Unanswered(type(error).__name__) from None

    async def send(self, chat: int, message: PhoneMessage, **options: Any) -> None:
        keys = [
            [{"text": button.label, "callback_data": button.reply} for button in row]
            for row in message.buttons
        ]
        markup = {"reply_markup": {"inline_keyboard": keys}} if keys else {}
        body = {
            "chat_id": chat,
            "text": message.text,
            "link_preview_options": {"is_disabled": True},
        }
        await self.call("sendMessage", body | markup | options)

    async def set_menu(self, commands: dict[str, str]) -> None:
        listed = [{"command": name, "description": text} for name, text in commands.items()]
        await self.call("setMyCommands", {"commands": listed})

    async def remove_row(self, press: Node) -> None:
        """That of the pressed button, so that a message shows what is left to do."""
        message = press["message"]
        if rows := message.get("reply_markup", {}).get("inline_keyboard"):
            left = [row for row in rows if all(it["callback_data"] != press["data"] for it in row)]
            where = {"chat_id": message["chat"]["id"], "message_id": message["message_id"]}
            markup = {"reply_markup": {"inline_keyboard": left}}
            await self.call("editMessageReplyMarkup", where | markup)
