"""A bare sandbox with plain HTTP clients: no App takes part in these tests."""

import json
import time
from dataclasses import dataclass
from functools import cache

import aiohttp
import jwt
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from bot.sandbox import Sandbox
from bot.sandbox.events import PERMISSION_TO_HEAR

APP = "/repos/acme/app"
MANIFEST = {
    "default_permissions": dict.fromkeys(
        ["checks", "issues", "pull_requests", "organization_projects"], "write"
    )
    | dict.fromkeys(["contents", "merge_queues", "statuses", "actions", "members"], "read"),
    "default_events": [event for event in PERMISSION_TO_HEAR if event != "label"],
}


@dataclass
class Answer:
    status: int
    headers: dict
    body: object


@dataclass
class Hook:
    name: str
    headers: dict
    raw: bytes
    payload: dict


class Client:
    def __init__(self, session, url, token):
        self.session, self.url, self.token = session, url, token

    async def send(self, method, path, body=None, **headers):
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        url = path if path.startswith("http") else self.url + path
        options = {"json": body, "headers": headers, "allow_redirects": False}
        async with self.session.request(method, url, **options) as reply:
            is_json = reply.content_type == "application/json"
            return Answer(
                reply.status, reply.headers, await (reply.json if is_json else reply.text)()
            )

    async def ok(self, method, path, body=None):
        answer = await self.send(method, path, body)
        assert answer.status < 300, answer.body
        return answer.body

    async def status(self, method, path, body=None):
        return (await self.send(method, path, body)).status

    async def get(self, path):
        return await self.ok("GET", path)

    async def post(self, path, **body):
        return await self.ok("POST", path, body)

    async def graphql(self, query, **variables):
        return await self.post("/graphql", query=query, variables=variables)

    async def data(self, query, **variables):
        reply = await self.graphql(query, **variables)
        assert "errors" not in reply, reply["errors"]
        return reply["data"]

    async def repo(self, fields):
        query = f'{{repository(owner: "acme", name: "app") {{{fields}}}}}'
        return (await self.data(query))["repository"]

    async def item(self, number, fields, kind="issue"):
        return (await self.repo(f"{kind}(number: {number}) {{{fields}}}"))[kind]

    async def mutate(self, name, fields="clientMutationId", /, **given):
        kind = name[0].upper() + name[1:]
        query = f"mutation($input: {kind}Input!) {{{name}(input: $input) {{{fields}}}}}"
        return (await self.data(query, input=given))[name]

    async def issue(self, title="Work", **more):
        return await self.post(f"{APP}/issues", title=title, **more)


class Hub:
    def __init__(self, sandbox, session, hooks):
        self.sandbox, self.session, self._hooks = sandbox, session, hooks
        self.lead, self.dev, self.qa, self.visitor = map(self.by, ["lead", "dev", "qa", "visitor"])
        self.codex = self.by("codex[bot]")

    def by(self, token):
        return Client(self.session, self.sandbox.url, token)

    def by_jwt(self, app_id=None, key=None, life=540):
        env, now = self.sandbox.env, int(time.time())
        claims = {"iat": now - 60, "exp": now + life, "iss": str(app_id or env["GITHUB_APP_ID"])}
        return self.by(jwt.encode(claims, _loaded(key or env["GITHUB_PRIVATE_KEY"]), "RS256"))

    async def app(self):
        signed = self.by_jwt()
        installation = (await signed.get("/app/installations"))[0]
        grant = await signed.post(f"/app/installations/{installation['id']}/access_tokens")
        return self.by(grant["token"])

    async def control(self, route, **body):
        return await self.by(None).ok("POST", f"/_sandbox/{route}", body)

    async def push(self, branch="topic", files=None, repo="acme/app", **more):
        files = {f"{branch}.txt": "text"} if files is None else files
        return (await self.control("push", repo=repo, branch=branch, files=files, **more))["sha"]

    async def pull(self, branch="topic", files=None, **more):
        await self.push(branch, files)
        return await self.dev.post(f"{APP}/pulls", title=branch, head=branch, base="main", **more)

    async def hooks(self):
        """The webhooks that have come since the last call."""
        await self.sandbox.delivered()
        taken, self._hooks[:] = list(self._hooks), []
        return taken

    async def heard(self):
        return [hook.name for hook in await self.hooks()]


@cache
def _loaded(pem):
    return load_pem_private_key(pem.encode(), None)


@pytest.fixture
async def hub():
    hooks = []

    async def receive(request):
        raw = await request.read()
        payload = json.loads(raw)
        name = ".".join(filter(None, [request.headers["X-GitHub-Event"], payload.get("action")]))
        hooks.append(Hook(name, request.headers, raw, payload))
        return web.Response(status=202)

    receiver = web.Application()
    receiver.router.add_post("/", receive)
    async with (
        TestServer(receiver) as server,
        Sandbox(MANIFEST, str(server.make_url("/"))).running() as sandbox,
        aiohttp.ClientSession() as session,
    ):
        yield Hub(sandbox, session, hooks)
