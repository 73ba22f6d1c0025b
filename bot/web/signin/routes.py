"""Signing in and out."""

import re
from pathlib import Path

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from bot.engine.state.sign_ins import LINK_SECRET
from bot.github import Unavailable
from bot.notify.settings import NotifySettings
from bot.web.json_api import Refusal, granted_by, json_route
from bot.web.signin import link_requests
from bot.web.signin.browsers import add_headers, came_by_https
from bot.web.signin.guard import SIGN_IN, SignIn, read_form, signed_out
from bot.web.signin.guesses import Guesses
from bot.web.signin.sessions import LIFETIME
from contracts.notifications.sign_ins import Grant

SCRIPT = Path(__file__).with_name("signin.js")
SPENT = "That link has been used, or has run out. Ask for a new one."
WRONG = "That is not an answer token of this App."
TOO_MANY = "Too many wrong tokens. Try again in {} s."
_LINK = re.compile(rf"(?:.*#)?({LINK_SECRET})")

log = structlog.get_logger()


def add_sign_in(app: web.Application, sign_in: SignIn) -> None:
    routes = _Routes(sign_in)
    app[SIGN_IN] = sign_in
    app.router.add_get("/signin", routes.ask)
    app.router.add_post("/signin", routes.sign_in)
    app.router.add_get("/signin.js", routes.script)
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
        return signed_out(200)

    async def script(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(SCRIPT, headers={"Content-Type": "text/javascript"})

    async def sign_in(self, request: web.Request) -> web.Response:
        secret = (await read_form(request)).get("token", "").strip()
        try:
            link = _LINK.fullmatch(secret)
            grant = await self._redeem(link[1]) if link else self._recognise(secret, request.remote)
        except Refusal as refusal:
            log.warning("sign-in refused", status=refusal.status, reason=str(refusal))
            return signed_out(refusal.status, str(refusal))
        log.info("signed in", login=grant.login, by=grant.proof)
        had = self._sign_in.session_of(request)
        if had and had.may_approve and (grant.login, grant.proof) == (had.login, "machine"):
            return _to_the_inbox()  # Opening it by the command must not take approving away.
        sessions, response = self._sign_in.sessions, _to_the_inbox()
        response.set_cookie(
            sessions.cookie_name,
            sessions.begin(grant, self._sign_in.now()),
            max_age=int(LIFETIME.total_seconds()),
            httponly=True,
            samesite="Lax",  # With Strict, a link in a notification would open signed out.
            secure=came_by_https(request),
        )
        return response

    async def sign_out(self, request: web.Request) -> web.Response:
        response = _to_the_inbox()
        if session := await self._sign_in.admit(request):
            await self._sign_in.engine.sign_ins.end(session.id, session.ends)
            response.del_cookie(self._sign_in.sessions.cookie_name)
        return response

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

    async def _redeem(self, secret: str) -> Grant:
        try:
            grant = await self._sign_in.engine.sign_ins.redeem(secret)
        except Unavailable:
            raise Refusal(
                503, "The replica that made this link is away. Ask for another."
            ) from None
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


def _to_the_inbox() -> web.Response:
    return web.Response(status=303, headers={"Location": "/"})
