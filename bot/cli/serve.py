"""`wakeline serve`."""

import os
from contextlib import AsyncExitStack
from importlib.util import find_spec
from typing import Annotated

import structlog
import typer

from bot.cli.machine_lock import machine_lock
from bot.cli.running import forever, run_until_stopped
from bot.config.env_files import app_file
from bot.config.environment import SettingsError
from bot.config.logs import configure_logging
from bot.config.settings import Settings, load_app_settings
from bot.engine.app import Engine
from bot.github import GitHub
from bot.web.server import build_app, serving
from bot.web.setup.choices import Choices

log = structlog.get_logger(__name__)


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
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
    run_until_stopped(_serve(settings, host, settings.port if port is None else port, poll))


async def _serve(settings: Settings, host: str, port: int, poll: bool) -> None:
    if not settings.has_app:
        choices = await _set_up(settings, host, port)
        settings, poll = load_app_settings(), poll or not choices.public_url
        configure_logging(settings)  # There are new secrets to mask.
    await _run_app(settings, host, port, poll)


async def _set_up(settings: Settings, host: str, port: int) -> Choices:
    # Not at the top: an App that is registered should not hold the pages and Jinja in memory.
    from bot.web.setup.credentials import require_writable
    from bot.web.setup.pages import Setup

    env_file = app_file()
    require_writable(env_file)
    if os.environ.get("GITHUB_WEBHOOK_SECRET"):
        raise SettingsError(
            "GITHUB_WEBHOOK_SECRET is set, but GITHUB_APP_ID and GITHUB_PRIVATE_KEY are not. "
            "Set those too, or unset it to register a new App, for which GitHub makes the secret."
        )
    setup = Setup(settings, env_file)
    async with serving(setup.app(), host, port) as url:
        link = f"{settings.url or url}/setup?token={setup.token}"
        typer.echo(f"Wakeline has no GitHub App yet. To register one, open\n\n  {link}\n")
        choices = await setup.saved
    typer.echo(f"The App is registered. Its credentials are in {env_file}.")
    return choices


async def _run_app(settings: Settings, host: str, port: int, poll: bool) -> None:
    settings.app_credentials()
    if not (poll or settings.webhook_secret):
        raise SettingsError(
            "GITHUB_WEBHOOK_SECRET is not set, so no webhook can be accepted. "
            "Set it to the secret on the App's settings page, or run with --poll."
        )
    with machine_lock(settings, shared=settings.nats_url is not None):
        async with GitHub(settings) as github, AsyncExitStack() as open_port:
            engine = _engine(settings, github)
            server = serving(build_app(engine, settings), host, port)
            url = await open_port.enter_async_context(server)
            # The port is open while the engine waits for GitHub, and closes before it drains.
            async with engine.running(poll=poll), open_port:
                log.info("serving", url=url, app=engine.login, poll=poll)
                await forever()


def _engine(settings: Settings, github: GitHub) -> Engine:
    if settings.nats_url is None:
        return Engine(settings, github)
    if find_spec("nats") is None:
        raise SettingsError("WAKELINE_NATS_URL needs the extra `nats`. Install `wakeline[nats]`.")
    from bot.cluster.replica import Replica

    return Replica(settings, github)
