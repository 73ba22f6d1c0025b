import asyncio
import io
import json

import pytest

from bot.openwork import hooks
from bot.openwork.state import Scope
from tests.bot.client.conftest import as_dev, home, linear, program, scratch_home  # noqa: F401


@pytest.fixture
def hook(world, as_dev, monkeypatch):  # noqa: F811
    """Runs a hook for the account `dev`, as its process would."""

    async def run(name, **given):
        await world.settle()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(given).encode())))
        output = await asyncio.to_thread(hooks.HOOKS[name], Scope()) or {}
        return output.get("reason") or said(output)

    return run


def said(output):
    context = output.get("hookSpecificOutput", {}).get("additionalContext")
    return context or output.get("systemMessage")
