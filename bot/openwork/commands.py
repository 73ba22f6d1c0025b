"""Showing the list and giving dispositions. Each returns its exit code."""

import json
from collections.abc import Collection, Sequence

import typer

from bot.client.coding_agent import agents_session
from bot.client.connection import run_with_github
from bot.client.dispose import Result, dispose
from bot.client.lines import command_line
from bot.client.names import read_repo, read_repos
from bot.client.planner import Disposition
from bot.config.env_files import load_settings
from bot.config.settings import Settings
from bot.github import GitHub
from bot.openwork.arguments import split_items
from bot.openwork.session import actor_in, client_for, fetch, remember
from bot.openwork.state import Scope
from bot.terminal.exits import EXIT_CODES, FOUND_OR_REFUSED, NO_ANSWER, WRONG_USAGE
from contracts.core.base import InputError
from contracts.core.text import as_code
from contracts.openwork.model import UNNAMED
from handlers.openwork.agents import for_an_agent
from handlers.openwork.view import list_text

_CODES = EXIT_CODES | {"not-posted": FOUND_OR_REFUSED}


def show_list(scope: Scope, *, as_json: bool, check: bool) -> int:
    session = load_settings().session or agents_session()
    work = remember(scope, fetch(scope), session, seen=not check)
    work = for_an_agent(work) if agents_session() else work
    pressing = tuple(item for item in work.items if item.pressing)
    if as_json:
        typer.echo(work.model_dump_json())
    elif not check:
        typer.echo(list_text(work))
    elif pressing or work.unreachable:  # Cron mails whatever is printed.
        typer.echo(list_text(work.evolve(items=pressing, gone=())))
    if check and pressing:
        return FOUND_OR_REFUSED
    if [each.source for each in work.unreachable] == [UNNAMED]:
        return WRONG_USAGE
    return NO_ANSWER if work.unreachable else 0


def read_batch(text: str, verbs: Collection[str]) -> list[list[str]]:
    """A line has one item, so that all that follows it is text, and needs no quotes."""
    lines = [line.split(maxsplit=2) for line in text.splitlines() if line.strip()]
    for words in lines:
        words[0] = words[0].lower().removeprefix("/")
        if words[0] not in verbs:
            raise InputError(f"Start each line with {', '.join(verbs)}, not {as_code(words[0])}.")
        words[2:] = [f" {rest}" for rest in words[2:]]
    if not lines:
        raise InputError("Give one disposition a line on stdin, such as `park acme/app#7 2d`.")
    return lines


def give_all(lines: Sequence[Sequence[str]], scope: Scope, as_json: bool, timeout: float) -> int:
    settings = load_settings()
    dispositions = read_dispositions(lines, scope, settings)
    results = run_with_github(
        settings, lambda github: give(dispositions, scope, settings, github, timeout)
    )
    if as_json:
        typer.echo(json.dumps({"items": results}))
    else:
        typer.echo("\n".join(map(_line, results)))
    return max(_CODES[str(result["outcome"])] for result in results)


async def give(
    dispositions: Sequence[Disposition],
    scope: Scope,
    settings: Settings,
    github: GitHub,
    timeout: float,
) -> list[Result]:
    repos = [*read_repos(scope.repos or settings.repos), *map(read_repo, settings.repos)]
    client = client_for(scope, settings, github)
    return await dispose(client, dispositions, repos, settings, timeout)


def _line(result: Result) -> str:
    tracker = f" (on {result['tracker']})" if result.get("tracker") else ""
    return f"{result['item']}: {result['outcome']}{tracker}. {result['reason']}"


def read_dispositions(
    lines: Sequence[Sequence[str]], scope: Scope, settings: Settings
) -> list[Disposition]:
    actor = actor_in(scope, settings)
    dispositions: dict[object, Disposition] = {}
    for verb, *words in lines:
        items, rest = split_items(verb, words, scope.repos)
        for item in items:
            if item in dispositions:
                raise InputError(f"{item} is named twice. Give it one disposition.")
            dispositions[item] = Disposition(
                item, command_line(verb, rest, {"as": actor}, settings)
            )
    return list(dispositions.values())
