"""Sessions are signed cookies, so they need no store, and hold on every replica."""

import hmac
import secrets
from contextlib import suppress
from datetime import timedelta
from typing import Literal

import jwt
from pydantic import BaseModel, ValidationError

from bot.config.settings import Settings
from bot.notify.settings import NotifySettings
from contracts.notifications.sign_ins import Grant, Proof

LIFETIME = timedelta(days=7)
ALGORITHM = "HS256"


class Session(BaseModel, frozen=True):
    id: str
    login: str
    proof: Proof
    ends: int
    """On GitHub's clock, like every deadline."""

    @property
    def may_approve(self) -> bool:
        return self.proof != "machine"


def key_for(purpose: Literal["session", "form", "link", "cookie"], settings: Settings) -> bytes:
    """What is signed for one purpose is worth nothing for another, or on GitHub."""
    secret = settings.app_credentials().private_key.private_numbers().d
    return hmac.digest(f"{secret:x}".encode(), f"inbox {purpose}".encode(), "sha256")


class Sessions:
    def __init__(self, settings: Settings) -> None:
        self._own = settings.section(NotifySettings)
        self._key, self._form_key = key_for("session", settings), key_for("form", settings)
        # Browsers keep cookies by host alone, so two Apps on one machine need two names.
        self.cookie_name = f"wakeline-{key_for('cookie', settings).hex()[:8]}"

    def begin(self, grant: Grant, now: float) -> str:
        ends = int(now + LIFETIME.total_seconds())
        session = Session(
            id=secrets.token_urlsafe(16), login=grant.login, proof=grant.proof, ends=ends
        )
        return jwt.encode(session.model_dump(), self._key_of(session), ALGORITHM)

    def read(self, cookie: str, now: float) -> Session | None:
        with suppress(jwt.PyJWTError, ValidationError, UnicodeError):
            claims = jwt.decode(cookie, options={"verify_signature": False})
            session = Session.model_validate(claims)
            jwt.decode(cookie, self._key_of(session), [ALGORITHM])
            is_backed = not session.may_approve or self._secrets_behind(session)
            return session if is_backed and now < session.ends else None
        return None

    def form_token(self, session: Session) -> str:
        return hmac.digest(self._form_key, session.id.encode(), "sha256").hex()

    def _key_of(self, session: Session) -> bytes:
        """The App's key alone cannot sign a session that approves, and a new secret ends one."""
        return hmac.digest(self._key, repr(self._secrets_behind(session)).encode(), "sha256")

    def _secrets_behind(self, session: Session) -> list[str]:
        own, login = self._own, session.login
        if session.proof == "token":
            return sorted(token.get_secret_value() for token, name in own.tokens if name == login)
        if session.proof == "Telegram" and own.telegram_token:
            bot = own.telegram_token.get_secret_value()
            return sorted(f"{bot} {chat}" for chat, name in own.chats.items() if name == login)
        return []
