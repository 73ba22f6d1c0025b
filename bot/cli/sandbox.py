"""`wakeline sandbox`."""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.running import forever, run_until_stopped
from bot.config.manifest import load_manifest
from bot.sandbox import Sandbox
from contracts.core.base import InputError


def sandbox(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 4000,
    webhook_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Such as http://127.0.0.1:3000/webhook.")
    ] = None,
    env_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the App's settings to this new file."),
    ] = None,
) -> None:
    """Run a local stand-in for GitHub, with the App installed on acme/app and acme/lib.

    Each account's token is its login: lead, dev, qa, visitor, codex[bot] and droid[bot].
    """
    if webhook_url and not webhook_url.startswith(("http://", "https://")):
        raise InputError("Give --webhook-url in full, as in http://127.0.0.1:3000/webhook.")
    run_until_stopped(_run(Sandbox(load_manifest(), webhook_url), port, env_file))


async def _run(github: Sandbox, port: int, env_file: Path | None) -> None:
    async with AsyncExitStack() as stack:
        try:
            await stack.enter_async_context(github.running(port))
        except OSError as error:
            raise InputError(f"{error.strerror}. Choose another --port.") from None
        if env_file:
            _save(github.env, env_file)
            stack.callback(env_file.unlink, missing_ok=True)  # They end with this sandbox.
        typer.echo(f"The sandbox is at {github.url}")
        typer.echo(f"The settings that point the App at it are at {github.url}/_sandbox/env")
        await forever()


def _save(settings: dict[str, str], path: Path) -> None:
    """A file that exists may hold a real App's only key."""
    lines = (f"{name}={value}".replace("\n", "\\n") for name, value in settings.items())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Name a new file.") from None
