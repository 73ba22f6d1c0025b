"""Signing in and out."""

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from bot.engine.state.sign_ins import SECRET
from bot.notify.settings import NotifySettings
from bot.web.json_api import Refusal, granted_by, json_route
from bot.web.signin import link_requests
from bot.web.signin.browsers import add_headers, read_form
from bot.web.signin.guard import SESSION_HEADER, SIGN_IN, SignIn, sign_in_page
from bot.web.signin.guesses import Guesses
from bot.web.signin.viewer import may_approve
from contracts.notifications.sign_ins import Grant

SPENT = "That link has been used, or has run out. Ask for a new one."
WRONG = "That is not an answer token of this App."
TOO_MANY = "Too many wrong tokens. Try again in {} s."

log = structlog.get_logger()


def add_sign_in(app: web.Application, sign_in: SignIn) -> None:
    routes = _Routes(sign_in)
    app[SIGN_IN] = sign_in
    app.router.add_get("/signin", routes.ask)
    app.router.add_post("/signin", json_route(routes.sign_in))
    app.router.add_post(link_requests.ROUTE, json_route(routes.make_link))
    app.router.add_post("/signout", routes.sign_out)
    app.middlewares.append(routes.limit_guesses)
    app.on_response_prepare.append(add_headers)
    app.on_cleanup.append(lambda _: sign_in.roles.close())


class _Routes:
    def __init__(self, sign_in: SignIn) -> None:
        self._sign_in, self._guesses = sign_in, Guesses()
        self._tokens = sign_in.settings.section(NotifySettings).tokens

    async def ask(self, _: web.Request) -> web.Response:
        return sign_in_page()

    async def sign_in(self, request: web.Request) -> web.Response:
        token = (await read_form(request)).get("token", "").strip()
        link = SECRET.fullmatch(token.rpartition("#")[2])
        grant = await self._redeem(link[0]) if link else self._recognise(token, request.remote)
        log.info("signed in", login=grant.login, by=grant.proof)
        return web.json_response({"session": await self._session_for(grant, request)})

    async def sign_out(self, request: web.Request) -> web.Response:
        await self._sign_in.session_of(request, revoke=True)
        return web.Response(status=204)

    async def make_link(self, request: web.Request) -> web.Response:
        signed = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if (login := link_requests.login_in(signed, self._sign_in.settings)) is None:
            raise Refusal(401, "It runs another App, or its clock is over a minute ahead.")
        return web.json_response({"path": self._sign_in.link("", login)})

    @web.middleware
    async def limit_guesses(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # Another site can make a browser post here, but not with this header.
        if request.path != "/answers" or "Authorization" not in request.headers:
            return await handler(request)
        if wait := self._guesses.wait(request.remote):
            return Refusal(429, TOO_MANY.format(wait), retry_after=wait).response()
        if (response := await handler(request)).status == 401:
            self._guesses.note_wrong(request.remote)
        return response

    async def _session_for(self, grant: Grant, request: web.Request) -> str:
        """It replaces the browser's session, unless that would only take approving away."""
        had = await self._sign_in.session_of(request)
        if had and had.login == grant.login and may_approve(had) and not may_approve(grant):
            return request.headers[SESSION_HEADER]
        await self._sign_in.session_of(request, revoke=True)
        return self._sign_in.engine.sign_ins.issue("session", grant)

    async def _redeem(self, secret: str) -> Grant:
        grant = await self._sign_in.engine.sign_ins.look_up("link", secret, revoke=True)
        if grant is None:
            raise Refusal(401, SPENT)
        return grant

    def _recognise(self, token: str, peer: str | None) -> Grant:
        if wait := self._guesses.wait(peer):
            raise Refusal(429, TOO_MANY.format(wait))
        if (login := granted_by(token, self._tokens)) is None:
            self._guesses.note_wrong(peer)
            raise Refusal(401, WRONG)
        return Grant(login=login, proof="token")
