"""The server's channels, and the codes that it sends through them."""

import hmac
from dataclasses import dataclass, field
from typing import Self

from bot.config.settings import Settings
from bot.notify.channels import Channel, open_channels
from bot.notify.settings import NotifySettings
from contracts.report.findings import Summary
from handlers.notifications.state import under_review
from handlers.phone.codes import Codes


@dataclass(frozen=True)
class Phone:
    channels: dict[str, Channel] = field(default_factory=dict)
    repliers: frozenset[str] = frozenset()
    key: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        own = settings.section(NotifySettings)
        own.require_trusted("telegram_api_url", "WAKELINE_TELEGRAM_TOKEN", "WAKELINE_CHANNELS")
        needs_key = own.repliers or own.channels
        key = settings.app_credentials().private_key.private_numbers().d if needs_key else 0
        return cls(open_channels(own), frozenset(own.repliers), f"{key:x}".encode())

    def alias_of(self, channel: Channel) -> str:
        """What cards call the channel of a team's member, whom its name would give away."""
        return f"team/{hmac.digest(self.key, channel.name.encode(), 'sha256').hex()[:10]}"

    def channel(self, name: str) -> Channel | None:
        aliased = (each for each in self.channels.values() if self.alias_of(each) == name)
        return self.channels.get(name) or next(aliased, None)

    def codes_of(self, account: str) -> Codes | None:
        """Only for someone who has a way to reply."""
        return Codes(account, self.key) if account in self.repliers else None

    def code_for(self, item: Summary, account: str) -> str | None:
        codes = self.codes_of(account)
        return codes.for_verdict(item) if codes and under_review(item.record) else None
