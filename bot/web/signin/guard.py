"""The one way from a request to a `Viewer`."""

import hmac
from collections.abc import Awaitable, Callable
from functools import cached_property

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.config.settings import Settings
from bot.engine.app import Engine
from bot.web.pages import page
from bot.web.signin.browsers import is_cross_origin, is_this_machine
from bot.web.signin.roles import Roles
from bot.web.signin.sessions import Session, Sessions
from bot.web.signin.viewer import Viewer
from contracts.notifications.sign_ins import Grant, Proof

Page = Callable[[web.Request, Viewer], Awaitable[web.StreamResponse]]

FORGED = "This form is not from your session, so nothing was done. Reload the page."


class SignIn:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.engine, self.settings = engine, settings
        self.roles = Roles(engine)

    @cached_property
    def sessions(self) -> Sessions:
        return Sessions(self.settings)

    def guard(self, handler: Page) -> Handler:
        """Signed out, the reply is 401. Anything but a read needs the session's form token."""

        async def guarded(request: web.Request) -> web.StreamResponse:
            if (session := await self.admit(request)) is None:
                return signed_out()
            roles, lacks = await self.roles.of(session.login)
            token = self.sessions.form_token(session)
            viewer = Viewer(session.login, session.may_approve, token, roles, lacks)
            return await handler(request, viewer)

        return guarded

    def session_of(self, request: web.Request) -> Session | None:
        session = self.sessions.read(request.cookies.get(self.sessions.cookie_name, ""), self.now())
        return None if session and self.engine.sign_ins.has_ended(session.id) else session

    async def admit(self, request: web.Request) -> Session | None:
        if (session := self.session_of(request)) and request.method not in ("GET", "HEAD"):
            given = (await read_form(request)).get("form_token", "").encode(errors="replace")
            if not hmac.compare_digest(given, self.sessions.form_token(session).encode()):
                raise web.HTTPForbidden(text=FORGED)
        return session

    def link(self, address: str, login: str, proof: Proof = "machine") -> str:
        """The secret is in the fragment, which no server, proxy or link preview is sent."""
        secret = self.engine.sign_ins.issue(Grant(login=login.lower(), proof=proof))
        return f"{address}/signin#{secret}"

    def link_for_phone(self, login: str) -> str | None:
        """Only for a person's own Telegram chat. None if a phone could not reach the App."""
        address = self.settings.url
        if address is None or is_this_machine(address):
            return None
        return self.link(address, login, "Telegram")

    def now(self) -> float:
        return self.engine.github.clock.timestamp()


SIGN_IN = web.AppKey("sign_in", SignIn)


def signed_out(status: int = 401, problem: str = "") -> web.Response:
    return page("signin/signin.html", status, problem=problem)


async def read_form(request: web.Request) -> dict[str, str]:
    if is_cross_origin(request):
        raise web.HTTPForbidden(text="This form came from another site, so nothing was done.")
    try:
        return {name: str(value) for name, value in (await request.post()).items()}
    except (ValueError, LookupError):
        raise web.HTTPBadRequest(text="The form cannot be read.") from None
