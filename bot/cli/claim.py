"""`wakeline claim`, which can also pick its task, and prints the prompt."""

import json
from typing import Annotated

import typer

from bot.cli.answers import show
from bot.cli.arguments import JsonOption
from bot.cli.comment_commands import (
    ActorOption,
    AgainOption,
    SessionOption,
    TimeoutOption,
)
from bot.cli.warnings import say_unread
from bot.client.client import Client
from bot.client.connection import run_as_person
from bot.client.lines import command_line
from bot.client.names import read_item, read_repo, read_repos
from bot.client.next_task import Picker
from bot.client.poster import TIMEOUT, Answer, Poster
from bot.client.prompt import prompt_after
from bot.config.env_files import load_settings
from bot.reading.cache import Cache
from bot.terminal.exits import EXIT_CODES, FOUND_OR_REFUSED, WRONG_USAGE
from contracts.core.base import InputError
from contracts.workflow.brief_parser import read_brief


def claim(
    item: Annotated[
        str | None,
        typer.Argument(metavar="[ITEM]", help="owner/name#12, a URL, or 12 inside a clone."),
    ] = None,
    words: Annotated[list[str] | None, typer.Argument(metavar=" ", hidden=True)] = None,
    pick: Annotated[
        bool, typer.Option("--next", help="Take the best ready task in your lanes.")
    ] = False,
    repos: Annotated[
        list[str] | None,
        typer.Option("--repo", help="Where --next looks. Default: WAKELINE_REPOS, or this clone."),
    ] = None,
    actor: ActorOption = None,
    session: SessionOption = None,
    timeout: TimeoutOption = TIMEOUT,
    again: AgainOption = False,
    as_json: JsonOption = False,
) -> None:
    """Take a ready task under a lease, and print all that is needed to go on with it.

    Exits with 0 if it is yours, 1 if refused or if no task is free, 2 if a card cannot be read,
    and 3 if posted but not yet answered.
    """
    if pick == bool(item) or (repos and not pick) or (again and pick):
        raise InputError("Use `claim ITEM [--again]` or `claim --next [--repo REPO]`.")
    settings = load_settings()
    line = command_line("claim", words or (), {"as": actor, "session": session}, settings)

    async def take_one(cache: Cache) -> int:
        poster = await Poster.on(cache, read_item(item or ""), settings.list_lag)
        answer = await poster.give(line, timeout, again=again)
        return await _tell(Client(cache, line.options.get("as")), poster, answer, as_json)

    async def take_next(cache: Cache) -> int:
        client = Client(cache, line.options.get("as"))
        picker = Picker(client, line, settings.list_lag)
        names = read_repos(repos or settings.repos) or [read_repo(None)]
        failures = await picker.load(names)
        try:
            found = await picker.claim(timeout)
        finally:
            unread = say_unread(cache, failures)
        if found:
            return await _tell(client, *found, as_json)
        return _tell_none([str(it.ref) for it in picker.held()], list(map(str, unread)), as_json)

    raise typer.Exit(run_as_person(settings, take_next if pick else take_one))


async def _tell(client: Client, poster: Poster, answer: Answer, as_json: bool) -> int:
    if answer.outcome == "accepted":
        prompt = await prompt_after(client, answer)
        brief = read_brief(prompt.body).model_dump(exclude_defaults=True)
        task = {"title": prompt.title, "url": prompt.url, "body": prompt.body, "brief": brief}
        show(answer, as_json=as_json, more=task | {"prompt": prompt.text})
        if not as_json:
            typer.echo(f"\n{prompt.text}", nl=False)
    else:
        show(answer, as_json=as_json)
    await poster.received(answer)
    return EXIT_CODES[answer.outcome]


def _tell_none(held: list[str], unread: list[str], as_json: bool) -> int:
    reason = "No task is free for you to claim."
    if unread:
        reason = "No task that could be read is free. The others may be free, or yours already."
    if held:
        reason += f" You hold {', '.join(held)}: resume with `wakeline claim ITEM`, or hand off."
    fields = {"item": None, "command": "claim", "outcome": "none", "reason": reason, "held": held}
    typer.echo(json.dumps(fields | {"unread": unread}) if as_json else reason)
    return WRONG_USAGE if unread else FOUND_OR_REFUSED
