"""`wakeline serve`."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Annotated

import structlog
import typer

from bot.cli.machine_lock import machine_lock
from bot.cli.running import changes_of, forever, run_until_stopped
from bot.cli.setup import set_up
from bot.config.env_files import app_file, load_app_settings
from bot.config.environment import SettingsError
from bot.config.extras import missing_extra
from bot.config.logs import configure_logging
from bot.config.settings import Settings
from bot.engine.app import Engine
from bot.engine.process.background import in_background
from bot.github import GitHub
from bot.web.server import build_app, serving
from bot.web.setup.launch import LOOPBACK, Launch

log = structlog.get_logger(__name__)


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = LOOPBACK,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: PORT, or 3000.")
    ] = None,
    poll: Annotated[
        bool, typer.Option("--poll", help="Ask GitHub for changes, so no public URL is needed.")
    ] = False,
) -> None:
    """Run the App. With no credentials, first show a page that registers it on GitHub."""
    settings = load_app_settings()
    configure_logging(settings)
    home = {name: it for name, it in os.environ.items() if name == "XDG_CONFIG_HOME" and it}
    launch = Launch(host, settings.port if port is None else port, poll, settings.api_url, home)
    run_until_stopped(_serve(settings, launch))


async def _serve(settings: Settings, launch: Launch) -> None:
    if not settings.has_app:
        launch = await set_up(settings, launch)
        settings = load_app_settings()
    changes = changes_of(app_file())
    while True:
        configure_logging(settings)  # There may be new secrets to mask.
        async with in_background(_run_app(settings, launch)):
            settings = await _new_settings(changes, launch)
        log.info("restarting with new settings", path=str(app_file()))


async def _new_settings(changes: AsyncIterator[None], launch: Launch) -> Settings:
    """Waits until `app.env` has changed, and holds settings that the App can start with."""
    while True:
        await anext(changes)
        try:
            _require_an_app(settings := load_app_settings(), launch)
            async with GitHub(settings) as github:
                build_app(_engine(settings, github), settings)
        except SettingsError as error:
            log.error("keeping the old settings", path=str(app_file()), reason=str(error))
        else:
            return settings


def _require_an_app(settings: Settings, launch: Launch) -> None:
    settings.app_credentials()
    if not (launch.poll or settings.webhook_secret):
        raise SettingsError(
            "GITHUB_WEBHOOK_SECRET is not set, so no webhook can be accepted. "
            "Set it to the secret on the App's settings page, or run with --poll."
        )


async def _run_app(settings: Settings, launch: Launch) -> None:
    _require_an_app(settings, launch)
    with machine_lock(settings, shared=settings.nats_url is not None):
        async with GitHub(settings) as github, AsyncExitStack() as open_port:
            engine = _engine(settings, github)
            server = serving(build_app(engine, settings), launch.host, launch.port)
            url = await open_port.enter_async_context(server)
            # The port is open while the engine waits for GitHub, and closes before it drains.
            async with engine.running(poll=launch.poll), open_port:
                log.info("serving", url=url, app=engine.login, poll=launch.poll)
                _say_what_next(engine, url)
                await forever()


def _say_what_next(engine: Engine, url: str) -> None:
    if not engine.is_installed:
        log.warning("not installed yet", install_at=engine.install_url)
    is_found = engine.settings.url or url == f"http://{LOOPBACK}:{engine.settings.port}"
    log.info("inbox", open_with="wakeline inbox LOGIN" + ("" if is_found else f" --url {url}"))


def _engine(settings: Settings, github: GitHub) -> Engine:
    if settings.nats_url is None:
        return Engine(settings, github)
    if missing := missing_extra("nats", "WAKELINE_NATS_URL"):
        raise SettingsError(missing)
    from bot.cluster.replica import Replica

    return Replica(settings, github)
