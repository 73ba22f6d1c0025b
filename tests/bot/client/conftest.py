import asyncio

import pytest
from aiohttp import web

from bot.config.settings import Settings
from bot.github import GitHub
from bot.openwork import cli
from bot.openwork.commands import give, read_dispositions
from bot.openwork.session import gather
from bot.openwork.state import Scope
from bot.web.server import serving
from tests.world import AGENTS, Ran

HOME = AGENTS + "home: acme/app\n"
KEY = "lin_api_secret"


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test may touch the settings or the state of whoever runs it."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


class Desk:
    """`open-work`, with one account's token."""

    def __init__(self, world, token, actor=None, **env):
        self.world, self.token, self.scope = world, token, Scope(actor)
        self.env = {"WAKELINE_REPOS": "acme/app", "WAKELINE_LIST_LAG": "0"} | env
        self.env["WAKELINE_WRITE_INTERVAL"] = "0"

    @property
    def settings(self):
        url = self.world.sandbox.url
        return Settings.of({"GITHUB_API_URL": url, "GH_TOKEN": self.token} | self.env)

    async def work(self, **options):
        await self.world.settle()
        async with GitHub(self.settings, retry_wait=0.005) as github:
            return await gather(self.scope, self.settings, github, **options)

    async def items(self):
        work = await self.work()
        assert work.unreachable == ()
        return {item.item: item for item in work.items}

    async def statuses(self):
        return {name: item.status for name, item in (await self.items()).items()}

    async def give(self, *words):
        await self.world.settle()
        wanted = read_dispositions([list(map(str, words))], self.scope, self.settings)
        async with GitHub(self.settings, retry_wait=0.005) as github:
            return await give(wanted, self.scope, self.settings, github, 30)

    async def run(self, *args, cwd, stdin=""):
        await self.world.settle()
        env = self.env | ({"WAKELINE_ACTOR": self.scope.actor} if self.scope.actor else {})
        return await self.world.run(
            *args, cwd=cwd, token=self.token, env=env, stdin=stdin, module="bot.openwork"
        )


@pytest.fixture
def as_dev(world, monkeypatch):
    """Gives this process the settings of the account `dev`."""
    env = Desk(world, "dev").env | {"GITHUB_API_URL": world.sandbox.url, "GH_TOKEN": "dev"}
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    for name in ("LINEAR_API_KEY", "WAKELINE_ACTOR", "WAKELINE_SESSION"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def program(world, as_dev, capsys):
    """The command line, in a thread, which is far cheaper than a process."""

    def exit_code(args):
        with pytest.raises(SystemExit) as exit:
            cli.run(args)
        return exit.value.code

    async def run(*args):
        await world.settle()
        capsys.readouterr()
        return Ran(await asyncio.to_thread(exit_code, args), *capsys.readouterr())

    return run


class FakeLinear:
    """Serves one issue a page, and understands only the filters that Linear's types allow."""

    def __init__(self):
        self.issues, self.env = [], {}

    def add(self, title, state="started", mine=True):
        number = len(self.issues) + 1
        issue = {
            "id": f"uuid-{number}",
            "identifier": f"ENG-{number}",
            "title": title,
            "url": f"https://linear.example/issue/ENG-{number}",
            "archivedAt": None,
            "state": {"type": state},
            "assignee": {"isMe": mine},
        }
        self.issues.append(issue)
        return issue

    async def answer(self, request):
        if (key := request.headers.get("Authorization")) != KEY:
            return web.json_response({"errors": [{"message": f"Bad key {key}"}]}, status=401)
        asked = (await request.json())["variables"]
        if "id" in asked:
            for issue in self.issues:
                if issue["identifier"] == asked["id"]:
                    return web.json_response({"data": {"issue": issue}})
            return web.json_response({"errors": [{"message": "Entity not found: Issue"}]})
        found = [issue for issue in self.issues if _passes(issue, asked["filter"])]
        start = int(asked.get("after", 0))
        page = {"hasNextPage": start + 1 < len(found), "endCursor": str(start + 1)}
        issues = {"pageInfo": page, "nodes": found[start : start + 1]}
        return web.json_response({"data": {"issues": issues}})


def _passes(value, wanted):
    tests = {
        "eq": lambda x: value == x,
        "in": lambda x: value in x,
        "nin": lambda x: value not in x,
    }
    return all(tests[k](x) if k in tests else _passes(value[k], x) for k, x in wanted.items())


@pytest.fixture
async def linear():
    fake, app = FakeLinear(), web.Application()
    app.router.add_post("/graphql", fake.answer)
    async with serving(app, "127.0.0.1", 0) as url:
        fake.env = {"LINEAR_API_KEY": KEY, "WAKELINE_LINEAR_URL": f"{url}/graphql"}
        yield fake


@pytest.fixture
async def home(world):
    """The team, with `acme/app` as its home, and `far/away`, where the App is not installed."""
    await world.set_policy(HOME)
    await world.control("repos", repo="far/away", installed=False, private=False)
    return world
