"""Probes for whatever supervises the process, and its metrics."""

import re
from collections.abc import Callable

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from bot.engine.app import Engine
from bot.engine.metrics import registry_for

NOT_READY = "It waits for GitHub, for its first sweep or, as a replica, for NATS.\n"
FORWARDED = "Metrics are not served through a proxy. Scrape the App's own port.\n"
_PROXY_HEADER = re.compile(
    r"via|cdn-loop|.*forwarded.*|.*-(real|client|connecting)-ip|x-envoy-external-address",
    re.IGNORECASE,
)


def health_routes(is_ready: Callable[[], bool]) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(_: web.Request) -> web.Response:
        if is_ready():
            return web.Response(text="ready\n")
        return web.Response(status=503, text=NOT_READY)

    return [web.get("/healthz", alive), web.get("/readyz", ready)]


def metrics_route(engine: Engine) -> web.RouteDef:
    def listed() -> int | None:
        return len(engine.listed) + len(engine.suspended) if engine.started else None

    registry = registry_for(engine.installations, listed, lambda: len(engine.outages.current))
    scrape = make_aiohttp_handler(registry)

    async def metrics(request: web.Request) -> web.StreamResponse:
        if any(map(_PROXY_HEADER.fullmatch, request.headers)):
            raise web.HTTPForbidden(text=FORWARDED)
        reply: web.StreamResponse = await scrape(request)
        return reply

    return web.get("/metrics", metrics)
