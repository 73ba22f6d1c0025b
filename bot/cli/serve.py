"""`wakeline serve`."""

from typing import Annotated

import structlog
import typer

from bot.cli.running import forever, run_until_stopped
from bot.engine.app import Engine
from bot.github import GitHub
from bot.logs import configure_logging
from bot.settings import Settings, SettingsError, load_settings
from bot.web.server import build_app, serving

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
    settings = load_settings()
    run_until_stopped(_run_app(settings, host, settings.port if port is None else port, poll))


async def _run_app(settings: Settings, host: str, port: int, poll: bool) -> None:
    settings.app_credentials()
    if not (poll or settings.webhook_secret):
        raise SettingsError(
            "GITHUB_WEBHOOK_SECRET is not set, so no webhook can be accepted. "
            "Set it to the secret on the App's settings page, or run with --poll."
        )
    configure_logging(settings)
    async with GitHub(settings) as github:
        engine = Engine(settings, github)
        # Left in reverse: the port closes before the engine drains.
        async with (
            engine.running(poll=poll),
            serving(build_app(engine, settings), host, port) as url,
        ):
            log.info("serving", url=url, app=engine.login, poll=poll)
            await forever()
