"""`open-work watch`: one line, or one command, for each item that becomes due or claimable."""

import asyncio
import os
from contextlib import suppress

import typer

from bot.client.connection import run_with_github
from bot.client.sources import NO_REPOSITORY
from bot.client.watch import Watch
from bot.config.env_files import load_settings
from bot.config.settings import Settings
from bot.github import GitHub
from bot.openwork.session import client_for, lister_for, repos_in
from bot.openwork.state import Scope
from bot.terminal.exits import FOUND_OR_REFUSED
from contracts.core.base import InputError
from contracts.openwork.model import OpenItem, OpenWork
from handlers.openwork.news import News
from handlers.openwork.view import item_line


def watch_list(scope: Scope, *, once: bool, as_json: bool, command: str | None) -> int:
    settings = load_settings()
    if command is not None and not command.strip():
        raise InputError("Give --exec a command.")
    announcer = Announcer(once=once, as_json=as_json, command=command)
    return run_with_github(
        settings, lambda github: announcer.follow(watch_of(scope, settings, github))
    )


def watch_of(scope: Scope, settings: Settings, github: GitHub) -> Watch:
    """Of all that `open-work` lists."""
    if not (repos := repos_in(scope, settings)):
        raise InputError(f"There is no repository to watch. {NO_REPOSITORY}")
    return Watch(
        github,
        settings,
        repos,
        lambda: lister_for(scope, settings, client_for(scope, settings, github)),
    )


class Announcer:
    def __init__(self, *, once: bool, as_json: bool, command: str | None) -> None:
        self._once, self._as_json, self._command = once, as_json, command
        self._news = News()
        self._unread: set[str] = set()
        self._code = 0

    async def follow(self, watch: Watch) -> int:
        """With `once`, it ends when the first items to come are told, and returns the exit code."""
        first: set[object] = set()
        async for agenda in watch:
            work = agenda.work
            self._warn(work)
            items = self._news.untold(work)
            if self._once:
                first = first or {(item.item, item.since) for item in items}
                items = [item for item in items if (item.item, item.since) in first]
            # A command can take hours, so the rest are looked at again before their turn.
            batch = items[:1] if self._command else items
            for item in batch:
                await self._tell(item, work.actor)
            if len(batch) < len(items):
                watch.look_again()
            elif first:
                break
        return self._code

    async def _tell(self, item: OpenItem, actor: str | None) -> None:
        self._news.told(item)
        typer.echo(item.model_dump_json() if self._as_json else item_line(item))
        if self._command and (code := await _run(self._command, item, actor)):
            _say(f"The command ended with {code} for {item.item}.")
            self._code = FOUND_OR_REFUSED

    def _warn(self, work: OpenWork) -> None:
        for each in work.unreachable:
            if each.source not in self._unread:
                _say(f"Could not read {each.source}, and will try again. {each.why}")
        if self._unread and not work.unreachable:
            _say("All can be read again.")
        self._unread = {each.source for each in work.unreachable}


async def _run(command: str, item: OpenItem, actor: str | None) -> int:
    """What others wrote goes only to its stdin, and never into the shell's line."""
    names = {"WAKELINE_ITEM": item.item} | ({"WAKELINE_ACTOR": actor} if actor else {})
    process = await asyncio.create_subprocess_shell(
        command, stdin=asyncio.subprocess.PIPE, env=os.environ | names
    )
    try:
        await process.communicate(f"{item.model_dump_json()}\n".encode())
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
    return await process.wait()


def _say(text: str) -> None:
    typer.echo(f"open-work: {text}", err=True)
