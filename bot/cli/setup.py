"""The terminal's side of the setup page."""

import os
from dataclasses import replace

import typer
from yarl import URL

from bot.cli.starter.token import refuse_a_clone
from bot.config.env_files import app_file
from bot.config.environment import SettingsError
from bot.config.settings import Settings
from bot.web.server import serving
from bot.web.setup.credentials import require_writable
from bot.web.setup.launch import Launch
from bot.web.setup.pages import Registered, Setup


async def set_up(settings: Settings, launch: Launch) -> Launch:
    """Returns how the App is to run: on the page's own port, so that its links keep working."""
    require_writable(app_file())
    refuse_a_clone(app_file())
    if os.environ.get("GITHUB_WEBHOOK_SECRET"):
        raise SettingsError(
            "GITHUB_WEBHOOK_SECRET is set, but GITHUB_APP_ID and GITHUB_PRIVATE_KEY are not. "
            "Set those too, or unset it to register a new App, for which GitHub makes the secret."
        )
    setup = Setup(settings, app_file(), launch, typer.echo)
    async with serving(setup.app(), launch.host, launch.port) as url:
        link = f"{settings.url or url}/setup?token={setup.token}"
        typer.echo(f"Wakeline has no GitHub App yet. To register one, open\n\n  {link}\n")
        try:
            registered = await setup.saved
        except BaseException:
            for warning in setup.left_behind():
                typer.echo(warning)
            raise
    launch = launch.after(registered.choices)
    typer.echo(_next_steps(registered, launch))
    return replace(launch, port=URL(url).port or 0)


def _next_steps(registered: Registered, launch: Launch) -> str:
    lines = [
        f"\n{registered.app.name} is registered. Its credentials are in {app_file()}.",
        *(f"Warning: {warning}" for warning in registered.warnings),
        "Leave this running.\n",
        f"  1. Install it:  {registered.app.html_url}/installations/new",
        f"  2. In a clone:  {launch.command('init')}",
        f"  Next time:      {launch.again}\n",
    ]
    return "\n".join(lines)
