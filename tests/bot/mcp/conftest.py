import os
from contextlib import asynccontextmanager

import pytest
from mcp import Client

from bot.mcp.caller import Caller
from bot.mcp.server import new_server
from tests.bot.client.conftest import Desk


class Refused(Exception):
    pass


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """None of the developer's own git settings or state."""
    for name in [it for it in os.environ if it.startswith(("GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def server(team, tmp_path):
    """The SDK's client, on a server in this process. It yields a function that calls a tool."""

    @asynccontextmanager
    async def connect(directory=tmp_path, token="codex[bot]", actor=None, session="", item=None):
        settings = Desk(team, token).settings
        caller = await Caller.at_start(settings, actor, session, item and str(item), (), directory)
        async with Client(new_server(caller)) as client:

            async def call(tool, meta=None, **arguments):
                await team.settle()
                result = await client.call_tool(tool, arguments, meta=meta)
                if result.is_error:
                    raise Refused(result.content[0].text)
                return result.content[0].text

            yield call

    return connect
