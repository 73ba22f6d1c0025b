from contextlib import AsyncExitStack

import pytest

from bot.config.settings import Settings
from bot.github import GitHub
from tests.bot.github.http.scripted import Scripted, private_key


@pytest.fixture
async def server(aiohttp_server):
    scripted = Scripted()
    scripted.url = str((await aiohttp_server(scripted.app)).make_url(""))
    return scripted


@pytest.fixture
async def connect(server):
    """Upper-case keywords are settings, and the rest go to `GitHub`."""
    usual = {
        "GITHUB_API_URL": server.url,
        "GITHUB_APP_ID": "7",
        "GITHUB_PRIVATE_KEY": private_key(),
        "GH_TOKEN": "personal",
        "WAKELINE_WRITE_INTERVAL": "0",
    }

    async def connect(**given):
        options = {name: value for name, value in given.items() if name.islower()}
        github = GitHub(Settings.of(usual | given), **{"retry_wait": 0} | options)
        return await stack.enter_async_context(github)

    async with AsyncExitStack() as stack:
        yield connect


@pytest.fixture
async def gateway(connect):
    return (await connect()).as_person()


@pytest.fixture
async def installation(connect):
    return (await connect()).as_installation(1)
