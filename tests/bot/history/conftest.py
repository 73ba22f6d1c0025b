import asyncio
import json

import pytest

from tests.bot.cli.conftest import empty_home, wakeline

__all__ = ["empty_home", "wakeline"]


@pytest.fixture
def run(github, wakeline, monkeypatch):
    """The program, with a personal token and 80 columns."""

    async def run(*args, token="lead"):
        await github.settle()
        for name, value in {"GITHUB_API_URL": github.sandbox.url, "GH_TOKEN": token}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("COLUMNS", "80")
        return await asyncio.to_thread(wakeline, *args)

    return run


@pytest.fixture
def data(run):
    async def data(command, *args, **more):
        ran = await run(command, "acme/app", "--json", *args, **more)
        assert ran.code == 0, ran.err
        return json.loads(ran.out)

    return data
