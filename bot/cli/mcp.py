"""`wakeline mcp`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.comment_commands import ActorOption, SessionOption
from bot.config.env_files import load_settings
from bot.config.extras import missing_extra
from bot.config.logs import configure_logging
from contracts.core.base import InputError


def mcp(
    actor: ActorOption = None,
    session: SessionOption = None,
    item: Annotated[
        str | None,
        typer.Option(
            envvar="WAKELINE_ITEM",
            help="What a tool acts on by default, and all that is published.",
        ),
    ] = None,
    repos: Annotated[
        list[str] | None,
        typer.Option("--repo", help="Where to look. Default: WAKELINE_REPOS, or this clone."),
    ] = None,
    worktree: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="Where the agent works.")
    ] = Path(),
) -> None:
    """Serve an agent's tools over MCP, on stdio. The tools that write act only as an agent."""
    if missing := missing_extra("mcp", "The MCP server"):
        raise InputError(missing)
    from bot.mcp.caller import Caller
    from bot.mcp.server import new_server

    settings = load_settings()
    configure_logging(settings, retries=False)

    async def serve() -> None:
        caller = await Caller.at_start(settings, actor, session, item, repos or (), worktree)
        await new_server(caller).run_stdio_async()

    asyncio.run(serve())
