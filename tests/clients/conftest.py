import socket
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from tests.clients.programs import Claude, Codex, Droid


@pytest.fixture(autouse=True)
def no_network():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("The clients could reach a network here: run `python -m tests.clients`")


@pytest.fixture
def scratch():
    """Outside /tmp, which Codex's sandbox may write to, and where it will not keep its helpers."""
    with tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@pytest.fixture
async def start_client(scratch):
    async with AsyncExitStack() as stack:

        async def start(kind):
            client = kind(Path(tempfile.mkdtemp(prefix=f"{kind.name}-", dir=scratch)))
            await stack.enter_async_context(client.model.running())
            client.configure()
            return client

        yield start


@pytest.fixture
async def claude(start_client):
    return await start_client(Claude)


@pytest.fixture
async def codex(start_client):
    return await start_client(Codex)


@pytest.fixture
async def droid(start_client):
    return await start_client(Droid)
