"""The inbox's unused links, and the sessions that were signed out."""

import secrets
from collections.abc import Callable

from cachetools import TLRUCache, TTLCache

from contracts.notifications.sign_ins import Grant

LINK_SECONDS = 300
LINK_SECRET = r"link\.[0-9a-f]{16}\.[0-9a-f]{48}"


class SignIns:
    """Only its maker knows a link, and forgets it on use. So no restart can revive one."""

    def __init__(self, now: Callable[[], float]) -> None:
        self.maker = secrets.token_hex(8)
        self._links: TTLCache[str, Grant] = TTLCache(1000, LINK_SECONDS, now)
        self._ended: TLRUCache[str, int] = TLRUCache(100_000, lambda _, ends, __: ends, now)

    def issue(self, grant: Grant) -> str:
        secret = f"link.{self.maker}.{secrets.token_hex(24)}"
        self._links[secret] = grant
        return secret

    async def redeem(self, secret: str) -> Grant | None:
        return self._links.pop(secret, None)

    async def end(self, session: str, ends: int) -> None:
        """It is remembered until it would have ended anyway."""
        self._ended[session] = ends

    def has_ended(self, session: str) -> bool:
        return session in self._ended
