"""The App's routes, and listening on a port."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from yarl import URL

from bot.config.environment import SettingsError
from bot.config.settings import Settings
from bot.engine.app import Engine
from bot.web.answers import take_answers
from bot.web.health import health_routes, metrics_route
from bot.web.inbox.routes import add_inbox
from bot.web.pages import STATIC
from bot.web.setup.afterwards import after_setup_routes
from bot.web.signals import SignalRoutes
from bot.web.signin.guard import SignIn
from bot.web.signin.routes import add_sign_in
from bot.web.webhook import Webhook

SHUTDOWN_SECONDS = 2


def build_app(engine: Engine, settings: Settings) -> web.Application:
    app = web.Application()
    webhook = Webhook(engine, settings.webhook_secret)
    app.router.add_post("/webhook", webhook.receive)
    app.on_cleanup.append(webhook.flush_log)
    app.add_routes(health_routes(lambda: engine.ready))
    app.add_routes([metrics_route(engine)])
    app.add_routes(SignalRoutes(engine, settings).routes())
    add_sign_in(app, sign_in := SignIn(engine, settings))
    add_inbox(app, sign_in)
    app.router.add_static("/static", STATIC)
    app.add_routes(after_setup_routes(engine))
    take_answers(app, engine, settings)
    return app


@asynccontextmanager
async def serving(
    app: web.Application, host: str = "127.0.0.1", port: int = 0
) -> AsyncIterator[str]:
    """Yields the address that `app` answers on. Port 0 takes a free one."""
    # No access log: it is slow, and the setup page's address holds a token.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=SHUTDOWN_SECONDS)
    await runner.setup()
    try:
        await _listen(runner, host, port)
        reachable = "127.0.0.1" if host in ("0.0.0.0", "") else host
        yield str(URL.build(scheme="http", host=reachable, port=runner.addresses[0][1]))
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise SettingsError(
            f"Cannot listen on {host}:{port} ({reason or error}). Choose another --host or --port."
        ) from None
