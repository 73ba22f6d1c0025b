"""Sending a token from a session that takes its proxy from the environment."""

import aiohttp


def authorized(authorization: str) -> aiohttp.ClientMiddlewareType:
    """Set the header last: `trust_env` also reads ~/.netrc, whose login would clash with it."""

    async def middleware(
        request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        request.headers["Authorization"] = authorization
        return await send(request)

    return middleware
