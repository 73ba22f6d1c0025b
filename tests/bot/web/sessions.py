"""A person at the inbox, without a browser."""

import re
from contextlib import asynccontextmanager

import aiohttp

from bot.web.signin.guard import SignIn


def link_for(world, login, proof="machine"):
    """With `proof="token"` it can approve, if the App has an answer token for that login."""
    return SignIn(world.engine, world.engine.settings).link(world.app_url, login, proof)


def visitor(url):
    return aiohttp.ClientSession(url, cookie_jar=aiohttp.CookieJar(unsafe=True))


@asynccontextmanager
async def signed_in(world, login="lead", token=None):
    """By their answer token, or else as `wakeline inbox` does, which cannot approve."""
    async with visitor(world.app_url) as http:
        form = {"token": token or link_for(world, login)}
        assert (await http.post("/signin", data=form, allow_redirects=False)).status == 303
        yield http


def form_token(html):
    return re.search(r'name="form_token" value="(\w+)"', html)[1]
