"""A server that gives the replies that a test lines up, for answers that no sandbox would give."""

from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import cache

from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

ISSUE = "/repos/{owner}/{repo}/issues/{issue_number}"
ISSUES = "/repos/{owner}/{repo}/issues"
START = datetime(2031, 3, 4, 12, tzinfo=UTC)


@cache
def private_key(name="app"):
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    encoding, layout = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(encoding, layout, serialization.NoEncryption()).decode()


def answer(body=None, status=200, **headers):
    named = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return web.json_response({} if body is None else body, status=status, headers=named)


def refusal(status, message="No", **headers):
    return answer({"message": message}, status, **headers)


def page(status):
    return web.Response(status=status, text="<html>Unicorn!</html>", content_type="text/html")


def problem(type, *path, message="It failed"):
    return {"type": type, "message": message} | ({"path": path} if path else {})


async def hang_up(request):
    request.transport.close()
    return web.Response()


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    body: object

    @property
    def token(self):
        return self.headers["Authorization"].removeprefix("Bearer ")


class Scripted:
    """Tokens and /rate_limit are served apart from the script. Once it runs out, all is `{}`."""

    def __init__(self):
        self.now = START
        self.script = deque()
        self.token_script = deque()
        self.seen, self.mints, self.probes = [], [], []
        self.app = web.Application()
        self.app.router.add_route("*", "/{path:.*}", self._handle)

    def will(self, *replies):
        self.script.extend(replies)

    def advance(self, **span):
        self.now += timedelta(**span)

    async def _handle(self, request):
        body = await request.json() if request.can_read_body else None
        reply = self._choose(Seen(request.method, request.raw_path, request.headers, body))
        if not isinstance(reply, web.Response):
            reply = await reply(request)
        reply.headers["Date"] = format_datetime(self.now, usegmt=True)
        return reply

    def _choose(self, seen):
        if seen.path.endswith("/access_tokens"):
            self.mints.append(seen)
            return self.token_script.popleft() if self.token_script else self._grant()
        if seen.path.endswith("/rate_limit"):
            self.probes.append(seen)
            return answer()
        self.seen.append(seen)
        return self.script.popleft() if self.script else answer()

    def _grant(self):
        expiry = f"{self.now + timedelta(hours=1):%Y-%m-%dT%H:%M:%SZ}"
        return answer({"token": f"token-{len(self.mints)}", "expires_at": expiry}, 201)
