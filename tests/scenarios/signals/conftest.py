from typing import NamedTuple

import pytest

from bot.demo.people import Item
from contracts.core.refs import ItemRef
from tests.bot.cli.conftest import empty_home, wakeline  # noqa: F401

TOKEN, LIB_TOKEN = "for-everything", "for-lib-alone"


class Reply(NamedTuple):
    status: int
    body: dict
    headers: dict

    @property
    def item(self):
        return Item(*ItemRef.parse(self.body["item"]))


class Monitor:
    def __init__(self, world):
        self.world = world

    async def post(self, path, token=TOKEN, **content):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        url = self.world.app_url + path
        async with self.world.session.post(url, headers=headers, **content) as reply:
            return Reply(reply.status, await reply.json(), reply.headers)

    async def send(self, id="a", token=TOKEN, **fields):
        signal = {"repo": "acme/app", "source": "uptime", "id": id, "title": f"{id} is down"}
        return await self.post("/signals", token, json=signal | fields)

    async def issues(self):
        await self.world.settle()
        path = "/repos/acme/app/issues?state=all&labels=type:signal&direction=asc"
        return await self.world.lead.get_all(path)

    async def states(self):
        return [issue["state"] for issue in await self.issues()]


@pytest.fixture
def github(github):
    github.env["WAKELINE_SIGNAL_TOKEN"] = f"{TOKEN}, {LIB_TOKEN} Acme/Lib other/*"
    return github


@pytest.fixture
def monitor(world):
    return Monitor(world)
