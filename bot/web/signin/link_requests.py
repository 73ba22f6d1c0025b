"""How `wakeline inbox` shows the running App that it holds the App's key."""

import hmac
import re
import time
from contextlib import suppress

import jwt

from bot.config.settings import Settings

ROUTE = "/signin/links"
GOOD_FOR = 60
ALGORITHM = "HS256"
LOGIN = re.compile(r"[A-Za-z0-9][\w-]{0,38}", re.ASCII)


def request_for(login: str, settings: Settings) -> str:
    claims = {"sub": login, "exp": int(time.time()) + GOOD_FOR}
    return jwt.encode(claims, _key(settings), ALGORITHM)


def login_in(request: str, settings: Settings) -> str | None:
    with suppress(jwt.PyJWTError, UnicodeError):
        claims = jwt.decode(request, _key(settings), [ALGORITHM], {"require": ["exp"]})
        return str(claims["sub"]).lower()
    return None


def _key(settings: Settings) -> bytes:
    """Derived from the App's key, so that a request is worth nothing on GitHub."""
    secret = settings.app_credentials().private_key.private_numbers().d
    return hmac.digest(f"{secret:x}".encode(), b"inbox link", "sha256")
