"""A person at the inbox, without a browser."""

from contextlib import asynccontextmanager

import aiohttp

from bot.web.signin.guard import SESSION_HEADER, SignIn


def link_for(world, login, proof="machine"):
    """With `proof="token"` it can approve, if the App has an answer token for that login."""
    return SignIn(world.engine, world.engine.settings).link(world.app_url, login, proof)


async def sign_in(http, token, **headers):
    """Keeps the session, as the page's script does. Returns the status."""
    reply = await http.post("/signin", data={"token": token}, headers=headers)
    if reply.ok:
        http.headers[SESSION_HEADER] = (await reply.json())["session"]
    return reply.status


@asynccontextmanager
async def signed_in(world, login="lead", token=None):
    """By their answer token, or else as `wakeline inbox` does, which cannot approve."""
    async with aiohttp.ClientSession(world.app_url) as http:
        assert await sign_in(http, token or link_for(world, login)) == 200
        yield http
