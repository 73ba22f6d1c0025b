"""How `wakeline inbox` shows the running App that it holds the App's key."""

import re
import time
from contextlib import suppress

import jwt

from bot.config.settings import Settings
from bot.web.signin.sessions import ALGORITHM, key_for

ROUTE = "/signin/links"
GOOD_FOR = 60
LOGIN = re.compile(r"[A-Za-z0-9][\w-]{0,38}", re.ASCII)


def request_for(login: str, settings: Settings) -> str:
    claims = {"sub": login, "exp": int(time.time()) + GOOD_FOR}
    return jwt.encode(claims, key_for("link", settings), ALGORITHM)


def login_in(request: str, settings: Settings) -> str | None:
    with suppress(jwt.PyJWTError, UnicodeError):
        claims = jwt.decode(request, key_for("link", settings), [ALGORITHM], {"require": ["exp"]})
        return str(claims["sub"]).lower()
    return None
