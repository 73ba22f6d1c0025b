"""Probes for whatever supervises the process, and its metrics."""

from collections.abc import Callable

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from bot.engine.app import Engine
from bot.engine.metrics import registry_for

NOT_READY = "The first sweep is not through yet, or this replica is out of touch with NATS.\n"


def health_routes(is_ready: Callable[[], bool]) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(_: web.Request) -> web.Response:
        if is_ready():
            return web.Response(text="ready\n")
        return web.Response(status=503, text=NOT_READY)

    return [web.get("/healthz", alive), web.get("/readyz", ready)]


def metrics_route(engine: Engine) -> web.RouteDef:
    registry = registry_for(engine.installations, lambda: len(engine.listed))
    return web.get("/metrics", make_aiohttp_handler(registry))
