"""Who is reached where, and who may answer. No message here holds a value, as all are secrets."""

import re
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from bot.config.environment import EnvSettings

TELEGRAM_API = "https://api.telegram.org"
_NAME = r"@?([\w.-]+(?:\[bot\])?)\s*=\s*"
# An address may hold commas, so an entry ends only where the next one starts.
_CHANNEL = re.compile(rf"{_NAME}(\w+://\S*?)(?:[\s,]+(?={_NAME}\w+://)|[\s,]*\Z)")
_TOKEN = re.compile(rf"{_NAME}([!-+\--~]+)[\s,]*")
_CHAT = re.compile(rf"{_NAME}([1-9]\d*)(?:[\s,]+|\Z)")


class NotifySettings(EnvSettings):
    channels: SecretStr | None = Field(
        default=None,
        description="Apprise addresses by actor, as in `lead=ntfy://topic codex=json://host/wake`.",
    )
    answer_token: SecretStr | None = Field(
        default=None,
        description="Each person's token for `POST /answers`, as in `lead=TOKEN1 qa=TOKEN2`.",
    )
    telegram_token: SecretStr | None = Field(
        default=None, description="The token of the Telegram bot whose messages are replies."
    )
    telegram_chats: SecretStr | None = Field(
        default=None,
        description="Each person's private chat with that bot, as in `lead=1234567`.",
    )
    telegram_api_url: str = Field(
        default=TELEGRAM_API,
        pattern=r"^https?://\S+$",
        description="The address of Telegram's Bot API.",
    )

    @property
    def addresses(self) -> list[tuple[str, str]]:
        return _entries(_CHANNEL, self.channels)

    @property
    def tokens(self) -> list[tuple[SecretStr, str]]:
        return [(SecretStr(token), name) for name, token in _entries(_TOKEN, self.answer_token)]

    @property
    def chats(self) -> dict[int, str]:
        return {int(chat): name for name, chat in _entries(_CHAT, self.telegram_chats)}

    @property
    def repliers(self) -> set[str]:
        return {name for _, name in self.tokens} | set(self.chats.values())

    @field_validator("channels")
    @classmethod
    def _readable_channels(cls, setting: SecretStr | None) -> SecretStr | None:
        _entries(_CHANNEL, setting)
        return setting

    @field_validator("answer_token")
    @classmethod
    def _readable_tokens(cls, setting: SecretStr | None) -> SecretStr | None:
        _require_one_owner(_entries(_TOKEN, setting))
        return setting

    @field_validator("telegram_chats")
    @classmethod
    def _readable_chats(cls, setting: SecretStr | None) -> SecretStr | None:
        _require_one_owner(_entries(_CHAT, setting))
        return setting

    @model_validator(mode="after")
    def _telegram_is_whole(self) -> Self:
        if bool(self.telegram_token) != bool(self.telegram_chats):
            raise ValueError("Set WAKELINE_TELEGRAM_TOKEN and WAKELINE_TELEGRAM_CHATS together")
        return self


def _entries(entry: re.Pattern[str], setting: SecretStr | None) -> list[tuple[str, str]]:
    rest, found = setting.get_secret_value().strip() if setting else "", list[tuple[str, str]]()
    while rest:
        if (match := entry.match(rest)) is None:
            raise ValueError(f"Entry {len(found) + 1} cannot be read")
        found.append((match[1].lower(), match[2]))
        rest = rest[match.end() :]
    return found


def _require_one_owner(entries: list[tuple[str, str]]) -> None:
    if len({value for _, value in entries}) < len(set(entries)):
        raise ValueError("Two people share one")
