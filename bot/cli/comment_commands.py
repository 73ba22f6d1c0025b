"""Every comment command as a subcommand, made from the table that the App itself runs."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from bot.cli.answers import show
from bot.cli.arguments import ItemArgument, JsonOption
from bot.client.connection import run_as_person
from bot.client.lines import command_line
from bot.client.names import read_item
from bot.client.poster import TIMEOUT, Poster
from bot.config.env_files import load_settings
from bot.reading.cache import Cache
from bot.terminal.exits import EXIT_CODES
from handlers.core.rule import Command
from handlers.fold.commands import command_table

ActorOption = Annotated[
    str | None,
    typer.Option("--as", metavar="ACTOR", help="Who is speaking. Default: WAKELINE_ACTOR."),
]
SessionOption = Annotated[
    str | None,
    typer.Option(metavar="ID", help="Which run of that actor. Default: WAKELINE_SESSION."),
]
TimeoutOption = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for the answer.")
]
AgainOption = Annotated[
    bool, typer.Option("--again", help="Post even if the same command still awaits its answer.")
]
EXITS = "Exits with 0 if accepted, 1 if refused, and 3 if posted but not yet answered."


def add_comment_commands(app: typer.Typer, *, taken: Sequence[str] = ()) -> None:
    for name, command in command_table().items():
        if name not in taken:
            app.command(name, help=f"{command.summary}\n\n{EXITS}")(_subcommand(command))


def _subcommand(command: Command) -> Callable[..., None]:
    def run(
        item: ItemArgument,
        *,
        actor: ActorOption = None,
        session: SessionOption = None,
        timeout: TimeoutOption = TIMEOUT,
        again: AgainOption = False,
        as_json: JsonOption = False,
        **own: Any,
    ) -> None:
        ref, settings, words = read_item(item), load_settings(), own.pop("words") or ()
        line = command_line(command.name, words, {"as": actor, "session": session} | own, settings)

        async def give(cache: Cache) -> int:
            poster = await Poster.on(cache, ref, settings.list_lag)
            answer = await poster.give(line, timeout, again=again)
            show(answer, as_json=as_json)
            await poster.received(answer)
            return EXIT_CODES[answer.outcome]

        raise typer.Exit(run_as_person(settings, give))

    # Typer reads a command's arguments from its signature.
    item, *shared, _ = inspect.signature(run).parameters.values()
    run.__signature__ = inspect.Signature([item, *_own_parameters(command), *shared])  # type: ignore[attr-defined]
    return run


def _own_parameters(command: Command) -> list[inspect.Parameter]:
    words = typer.Argument(metavar=command.arguments or " ", hidden=True)
    kinds: dict[str, Any] = {"words": Annotated[list[str] | None, words]}
    for name in command.options:
        kinds[name] = Annotated[str | None, typer.Option(help=f"The same as the word {name}=TEXT.")]
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in kinds.items()
    ]
