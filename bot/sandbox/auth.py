"""From an Authorization header to a caller: a login, an installation token or an App's JWT."""

import time
from functools import cache

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.sandbox.access import Caller
from bot.sandbox.errors import Refusal
from bot.sandbox.model import Account, App, Token
from bot.sandbox.world import World

LONGEST_JWT_LIFE = 600
UNREADABLE_JWT = "A JSON web token could not be decoded"


@cache
def _key(number: int) -> rsa.RSAPrivateKey:
    """Keys are slow to make, so the nth App of every sandbox in a process has the same one."""
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def private_key_pem(app: App) -> str:
    assert app.key_number is not None
    encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    key = _key(app.key_number)
    return key.private_bytes(encoding, layout, serialization.NoEncryption()).decode()


def identify(world: World, authorization: str) -> Caller:
    """Name the caller. `admit` judges afterwards, so that the log knows who was refused."""
    secret = authorization.partition(" ")[2].strip()
    if not authorization:
        return Caller(world, Account(site=world.site, login="", kind="Anonymous"))
    if token := world.tokens.get(secret):
        return Caller(world, token.installation.app.bot, token=token)
    if secret.startswith("eyJ"):
        app = _signer(world, secret)
        return Caller(world, app.bot, app=app)
    account = world.accounts.get(secret.lower())
    if not account or account.kind == "Organization" or _has_key(world.app_of(account)):
        raise Refusal(401, "Bad credentials")
    return Caller(world, account)


def admit(world: World, token: Token) -> None:
    if world.faults.tokens_expire():
        expire_tokens(world)
    if token.expires_at <= world.clock.now() or token.installation not in world.installations:
        raise Refusal(401, "Bad credentials")
    if token.installation.suspended_at:
        raise Refusal(403, "This installation has been suspended")


def expire_tokens(world: World) -> None:
    for token in world.tokens.values():
        token.expires_at = world.clock.now()


def _has_key(app: App | None) -> bool:
    return app is not None and app.key_number is not None


def _signer(world: World, token: str) -> App:
    try:
        issuer = str(jwt.decode(token, options={"verify_signature": False}).get("iss"))
        app = next((app for app in world.apps if issuer in (str(app.id), app.client_id)), None)
        if app is None or app.key_number is None:
            raise Refusal(404, "Integration not found")
        public_key = _key(app.key_number).public_key()
        claims = jwt.decode(token, public_key, ["RS256"], options={"require": ["exp", "iat"]})
    except jwt.ExpiredSignatureError:
        raise Refusal(401, "'Expiration time' claim ('exp') must be in the future") from None
    except jwt.ImmatureSignatureError:
        raise Refusal(401, "'Issued at' claim ('iat') must not be in the future") from None
    except jwt.InvalidTokenError:
        raise Refusal(401, UNREADABLE_JWT) from None
    if int(claims["exp"]) > time.time() + LONGEST_JWT_LIFE:
        raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
    return app
