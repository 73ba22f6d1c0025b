"""The inbox's unused links, and its sessions."""

import re
import secrets
from collections.abc import Callable
from typing import Literal

from cachetools import TTLCache

from contracts.notifications.sign_ins import Grant

Kind = Literal["link", "session"]

LINK_SECONDS = 300
SESSION_SECONDS = 7 * 24 * 3600
SECRET = re.compile(r"(?P<kind>link|session)\.(?P<maker>[0-9a-f]{16})\.[0-9a-f]{48}")


class SignIns:
    """Only the process that made a secret knows it. So a restart revives none that was used up or
    signed out, and none is of use to a server that takes the port afterwards."""

    def __init__(self, now: Callable[[], float]) -> None:
        self.maker = secrets.token_hex(8)
        self._grants: dict[Kind, TTLCache[str, Grant]] = {
            "link": TTLCache(1000, LINK_SECONDS, now),
            "session": TTLCache(10_000, SESSION_SECONDS, now),
        }

    def issue(self, kind: Kind, grant: Grant) -> str:
        secret = f"{kind}.{self.maker}.{secrets.token_hex(24)}"
        self._grants[kind][secret] = grant
        return secret

    async def look_up(self, kind: Kind, secret: str, *, revoke: bool = False) -> Grant | None:
        grants = self._grants[kind]
        return grants.pop(secret, None) if revoke else grants.get(secret)
