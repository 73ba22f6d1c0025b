"""The one way from a request to a `Viewer`."""

from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.config.settings import Settings
from bot.engine.app import Engine
from bot.web.pages import page
from bot.web.signin.browsers import is_this_machine
from bot.web.signin.roles import Roles
from bot.web.signin.viewer import Viewer, may_approve
from contracts.notifications.sign_ins import Grant, Proof

Page = Callable[[web.Request, Viewer], Awaitable[web.StreamResponse]]

SESSION_HEADER = "Wakeline-Session"
"""Only our own script can send it, so no other site or port can forge a request or receive it."""


class SignIn:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.engine, self.settings = engine, settings
        self.roles = Roles(engine)

    def guard(self, handler: Page) -> Handler:
        async def guarded(request: web.Request) -> web.StreamResponse:
            if (grant := await self.session_of(request)) is None:
                is_navigation = request.method == "GET" and SESSION_HEADER not in request.headers
                return sign_in_page(200 if is_navigation else 401)
            roles, lacks = await self.roles.of(grant.login)
            return await handler(request, Viewer(grant.login, may_approve(grant), roles, lacks))

        return guarded

    async def session_of(self, request: web.Request, *, revoke: bool = False) -> Grant | None:
        secret = request.headers.get(SESSION_HEADER, "")
        return await self.engine.sign_ins.look_up("session", secret, revoke=revoke)

    def link(self, address: str, login: str, proof: Proof = "machine") -> str:
        """The secret is in the fragment, which no server, proxy or link preview is sent."""
        secret = self.engine.sign_ins.issue("link", Grant(login=login.lower(), proof=proof))
        return f"{address}/signin#{secret}"

    def link_for_phone(self, login: str) -> str | None:
        """Only for a person's own Telegram chat. None if a phone could not reach the App."""
        address = self.settings.url
        if address is None or is_this_machine(address):
            return None
        return self.link(address, login, "Telegram")


SIGN_IN = web.AppKey("sign_in", SignIn)


def sign_in_page(status: int = 200) -> web.Response:
    return page("signin/signin.html", status)
