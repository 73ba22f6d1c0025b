"""`wakeline inbox`."""

import asyncio
import webbrowser
from typing import Annotated

import aiohttp
import typer

from bot.config.env_files import load_app_settings
from bot.config.environment import SettingsError
from bot.config.settings import Settings
from bot.engine.state.sign_ins import LINK_SECONDS
from bot.web.signin import link_requests
from contracts.core.base import InputError

PATIENCE = aiohttp.ClientTimeout(10)
ADVICE = "Start `wakeline serve`, or give the address that it printed with --url."


def inbox(
    login: Annotated[str, typer.Argument(help="Your GitHub login.")],
    only_print: Annotated[
        bool, typer.Option("--print", help="Print the link, and open no browser.")
    ] = False,
    url: Annotated[
        str | None, typer.Option(help="The running App. Default: WAKELINE_URL, or PORT here.")
    ] = None,
) -> None:
    """Open the inbox by a one-time link. That session can do everything but approve."""
    settings, login = load_app_settings(), login.strip().removeprefix("@")
    if not link_requests.LOGIN.fullmatch(login):
        raise InputError("Give a person's GitHub login, as it stands in their profile's address.")
    link = asyncio.run(_ask_for_link(_address(settings, url), login, settings))
    if only_print or not webbrowser.open(link):
        typer.echo(link)
    typer.echo(f"The link works once, within {LINK_SECONDS // 60} minutes.", err=True)


def _address(settings: Settings, given: str | None) -> str:
    if given:
        return (given if "://" in given else f"http://{given}").rstrip("/")
    settings.require_trusted("url", "GITHUB_PRIVATE_KEY", "GITHUB_PRIVATE_KEY_FILE")
    return settings.own_address


async def _ask_for_link(address: str, login: str, settings: Settings) -> str:
    headers = {"Authorization": f"Bearer {link_requests.request_for(login, settings)}"}
    try:
        async with aiohttp.ClientSession(headers=headers, timeout=PATIENCE) as http:
            reply = await http.post(address + link_requests.ROUTE, allow_redirects=False)
            answer = await reply.json()
        if reply.status == 401:
            raise SettingsError(f"{address} refused the App's key. {answer['error']}")
        return f"{address}{answer['path']}"
    except (aiohttp.ClientError, TimeoutError, ValueError, KeyError, TypeError):
        raise SettingsError(f"No inbox answers at {address}. {ADVICE}") from None
