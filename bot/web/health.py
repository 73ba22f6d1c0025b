"""Probes for whatever supervises the process."""

from collections.abc import Callable

from aiohttp import web


def health_routes(is_ready: Callable[[], bool]) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def ready(_: web.Request) -> web.Response:
        if is_ready():
            return web.Response(text="ready\n")
        return web.Response(status=503, text="The first sweep is not through yet.\n")

    return [web.get("/healthz", alive), web.get("/readyz", ready)]
