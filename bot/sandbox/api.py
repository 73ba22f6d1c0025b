"""The way of every API request: log it, identify it, limit it, maybe fail it, answer it."""

import hashlib
import json
import re
from collections import deque
from collections.abc import Callable
from typing import Any

from aiohttp import web

from bot.sandbox import auth, graph, rest
from bot.sandbox.access import Caller
from bot.sandbox.actions import auto_merge
from bot.sandbox.errors import Json, Refusal, found
from bot.sandbox.faults import Request, Rule
from bot.sandbox.limits import PrimaryLimit, SecondaryLimit, quota_headers
from bot.sandbox.model import Repository
from bot.sandbox.routing import Call, Reply, Route
from bot.sandbox.world import World

GRAPHQL_PATHS = ("/graphql", "/api/graphql")
ENTERPRISE_PREFIX = "/api/v3"
API_VERSIONS = ("2022-11-28", "2026-03-10")
LOG_LENGTH = 50_000


class Api:
    def __init__(self, world: World) -> None:
        self.world = world
        self.log: deque[Request] = deque(maxlen=LOG_LENGTH)

    async def handle(self, request: web.Request) -> web.Response:
        content = await request.read()
        is_graphql = request.method == "POST" and request.path in GRAPHQL_PATHS
        path = "/graphql" if is_graphql else request.rel_url.raw_path
        path = path.removeprefix(ENTERPRISE_PREFIX)
        entry = Request(request.method, route=path, path=path)
        self.log.append(entry)
        try:
            caller = auth.identify(self.world, request.headers.get("Authorization", ""))
            entry.who, entry.by_app = caller.account.login or None, bool(caller.token or caller.app)
            reply = (self._graphql if is_graphql else self._rest)(request, content, caller, entry)
        except Refusal as refusal:
            reply = refused(refusal)
        entry.status = reply.status
        entry.cost *= reply.status != 304
        return respond(reply)

    def _graphql(self, _: web.Request, content: bytes, caller: Caller, entry: Request) -> Reply:
        operation = graph.Operation(read_json(content))
        entry.operation, entry.fields = operation.name, operation.fields
        entry.is_write = operation.is_mutation
        if caller.app or caller.account.kind == "Anonymous":
            raise Refusal(401, "This endpoint requires you to be authenticated.")
        switches = self.world.faults.settings
        if switches.graphql_blocked:
            raise Refusal(403, "GraphQL is not available in this session")
        most = switches.most_pulls_with_checks
        if most is not None and operation.reads.get("statusCheckRollup", 0) > most:
            return _failure(502)
        try:
            return self._guard(caller, entry, operation.cost, lambda: Reply(operation.run(caller)))
        except PrimaryLimit as limit:
            error = {"type": "RATE_LIMITED", "message": str(limit)}
            return Reply({"errors": [error]}, headers=limit.headers)
        except SecondaryLimit as limit:
            if limit.status != 200:
                raise
            return Reply({"errors": [{"message": str(limit)}]}, headers=limit.headers)

    def _rest(self, request: web.Request, content: bytes, caller: Caller, entry: Request) -> Reply:
        route, path = rest.routes.match(request.method, self._by_name(entry.path))
        entry.route = route.template
        entry.is_write = request.method != "GET" and route.audience != "jwt"
        _check_audience(route, caller)
        _check_version(request.headers.get("X-GitHub-Api-Version"))
        prefix = ENTERPRISE_PREFIX if request.path.startswith(ENTERPRISE_PREFIX) else ""
        call = Call(caller, request.method, request.url, self.world.site.url + prefix, path)
        call.accept = request.headers.get("Accept", "")
        call.given = dict(request.query) | _rest_body(content) | path

        def answer() -> Reply:
            reply = _run(route, call)
            return self._conditional(request, caller, reply) if request.method == "GET" else reply

        return self._guard(caller, entry, int(route.template != "/rate_limit"), answer)

    def _guard(self, caller: Caller, entry: Request, cost: int, work: Callable[[], Reply]) -> Reply:
        resource = "graphql" if entry.route == "/graphql" else "core"
        limits = self.world.limits
        if caller.token:
            auth.admit(self.world, caller.token)
        fault = self.world.faults.take(entry)
        if fault and fault.fault != "lost_reply":
            return self._fail(fault, resource)
        if cost:
            endpoint = f"{entry.method} {entry.route}"
            limits.spend(caller.payer, resource, cost, endpoint, entry.is_write)
        try:
            reply = work()
        except Refusal as refusal:
            reply = refused(refusal)
        entry.cost, entry.creates = cost, caller.has_created
        if entry.is_write:
            auto_merge.advance(self.world)
        reply.headers |= quota_headers(resource, limits.quota(caller.payer, resource))
        return _failure(fault.status or 502) if fault else reply

    def _fail(self, rule: Rule, resource: str) -> Reply:
        if rule.fault == "primary_limit":
            reset = int(self.world.clock.seconds()) + (rule.retry_after or 0)
            raise PrimaryLimit(resource, reset, rule.status or 403)
        if rule.fault == "secondary_limit":
            raise SecondaryLimit(rule.retry_after, rule.status or 403)
        return _failure(rule.status or 500)

    def _conditional(self, request: web.Request, caller: Caller, reply: Reply) -> Reply:
        """An ETag holds only for the token that it was given to."""
        basis = f"{request.headers.get('Authorization')} {reply.body!r}"
        reply.headers["ETag"] = f'W/"{hashlib.sha256(basis.encode()).hexdigest()}"'
        if request.headers.get("If-None-Match") != reply.headers["ETag"]:
            return reply
        self.world.limits.refund(caller.payer)
        return Reply(None, 304, headers=reply.headers)

    def _by_name(self, path: str) -> str:
        """Redirects name a repository by its id."""
        match = re.fullmatch(r"/repositories/(\d{1,18})(/.*)?", path)
        if match is None:
            return path
        repo = found(self.world.by_id(Repository, int(match[1])))
        return f"/repos/{repo.name_with_owner}{match[2] or ''}"


def read_json(content: bytes) -> Json:
    body = _decode(content)
    if not isinstance(body, dict):
        raise Refusal(400, "Body should be a JSON object")
    return body


def refused(refusal: Refusal) -> Reply:
    return Reply(refusal.body, refusal.status, headers=refusal.headers)


def respond(reply: Reply) -> web.Response:
    if reply.body is None:
        return web.Response(status=reply.status, headers=reply.headers)
    text = json.dumps(reply.body) if reply.content_type == "application/json" else reply.body
    return web.Response(
        text=text, status=reply.status, content_type=reply.content_type, headers=reply.headers
    )


def _decode(content: bytes) -> Any:
    try:
        body = json.loads(content or b"{}")
    except (ValueError, RecursionError):
        raise Refusal(400, "Problems parsing JSON") from None
    return {} if body in (None, "") else body


def _rest_body(content: bytes) -> Json:
    """The label routes also take a bare list."""
    return {"labels": body} if isinstance(body := _decode(content), list) else read_json(content)


def _run(route: Route, call: Call) -> Reply:
    if route.scope:
        call.caller.must_read(call.repo, route.scope)
    known = [key for key in call.given if key in route.parameters]
    result = route(call, {key: call.given[key] for key in known})
    return (
        result if isinstance(result, Reply) else Reply(result, route.status, headers=call.headers)
    )


def _check_audience(route: Route, caller: Caller) -> None:
    if route.audience == "jwt" and not caller.app:
        raise Refusal(401, auth.UNREADABLE_JWT)
    if route.audience == "token" and caller.app:
        raise Refusal(401, "Bad credentials")
    if route.audience == "token" and route.method != "GET" and caller.account.kind == "Anonymous":
        raise Refusal(401, "Requires authentication")


def _check_version(version: str | None) -> None:
    if version not in (None, *API_VERSIONS):
        raise Refusal(400, f"API version {version} is not supported.")


def _failure(status: int) -> Reply:
    """GitHub's proxies answer for it in HTML."""
    if status in (502, 503, 504):
        return Reply(f"<html><body><h1>{status}</h1></body></html>", status, "text/html")
    return refused(Refusal(status, "Server Error" if status >= 500 else "The request failed"))
